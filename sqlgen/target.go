package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// FormatVersion numbers the layout of the tables that gatec keeps.
const FormatVersion = 1

// Target writes the statements about a feed's stored tables. They hold the include half and nothing of the exclude half.
type Target struct {
	d    Dialect
	feed *compiler.Feed

	// These are quoted.
	columns, key                             []string
	view, all, stage, keys, trap, quarantine string
	registry, log, overrides                 string
	// thisTarget picks the target's rows in the three shared tables.
	thisTarget string

	// These are worked out on first use.
	gate        *prove.Gate
	fingerprint string
}

// The suffixes of a target's stored tables, and the tables that all targets in a schema share.
const (
	allSuffix        = "__all"
	stageSuffix      = "__stage"
	keysSuffix       = "__keys"
	trapSuffix       = "__trap"
	quarantineSuffix = "__quarantine"

	registryTable  = "gatec_feeds"
	logTable       = "gatec_batches"
	overridesTable = "gatec_overrides"
)

// NewTarget names a feed's tables in a dialect.
func NewTarget(feed *compiler.Feed, d Dialect) *Target {
	t := &Target{d: d, feed: feed, columns: columnNames(d, feed.Columns), key: columnNames(d, feed.Key)}
	own := func(suffix string) string { return tableName(d, t.table(suffix)) }
	shared := func(name string) string { return tableName(d, beside(feed.Target.Table, name)) }
	t.view, t.all, t.stage, t.keys = own(""), own(allSuffix), own(stageSuffix), own(keysSuffix)
	t.trap, t.quarantine = own(trapSuffix), own(quarantineSuffix)
	t.registry, t.log, t.overrides = shared(registryTable), shared(logTable), shared(overridesTable)
	t.thisTarget = "target = " + d.text(t.name())
	return t
}

func (t *Target) table(suffix string) compiler.Table {
	return suffixed(t.d, t.feed.Target.Table, suffix)
}

// name is how the shared tables know the target.
func (t *Target) name() string { return t.feed.Target.Table[len(t.feed.Target.Table)-1] }

// KeyNames is the key as the registry records it.
func (t *Target) KeyNames() string {
	return strings.Join(each(t.feed.Key, func(c *compiler.Column) string { return c.Name }), ", ")
}

func (t *Target) typeOf(kind value.Kind) string { return t.d.columnType(value.Type{Kind: kind}, false) }

func (t *Target) define(name string, kind value.Kind) string { return name + " " + t.typeOf(kind) }

func (t *Target) typedDefinition(c *compiler.Column) string {
	return t.d.quote(c.Name) + " " + t.columnType(c)
}

func (t *Target) columnType(c *compiler.Column) string {
	columnType := t.d.columnType(c.Type, slices.Contains(t.feed.Key, c))
	if limit := KeyLimit(t.d, t.feed, c); limit > 0 {
		return t.d.bounded(columnType, limit)
	}
	return columnType
}

func (t *Target) rawDefinition(c *compiler.Column) string {
	return spaced(t.d.quote(c.Name), t.d.rawType(c.Type))
}

func (t *Target) isLive(alias string) string { return isNull(alias + "." + deletedAtColumn) }

// storedRow reads a table whose columns have their types and hold no misfits.
func (t *Target) storedRow(alias string) row {
	column := func(c *compiler.Column) string { return alias + "." + t.d.quote(c.Name) }
	return row{d: t.d, value: column, raw: column}
}

// typedRow reads a scratch table that has the raw text of misfits.
func (t *Target) typedRow(alias string) row {
	r := t.storedRow(alias)
	r.raw = func(c *compiler.Column) string { return t.spelled(alias, c) }
	return r
}

// spelled is a scratch table's column as a raw value: canonical where it fits its type, and otherwise as it came.
func (t *Target) spelled(alias string, c *compiler.Column) string {
	text := t.d.spell(c.Type, alias+"."+t.d.quote(c.Name))
	if (converter{feed: t.feed}).isLocal(c) {
		// Without the offset it would be taken for local time when it is judged again.
		text = t.d.concat(text, "'+00'")
	}
	if !hasRaw(t.d, t.feed, c) {
		return text
	}
	return "COALESCE(" + text + ", " + alias + "." + derived(t.d, "raw", c) + ")"
}

const longestKeyText = 200

// keyText names a scratch table's row for people, also when its key is null or a misfit.
func (t *Target) keyText(alias string) string {
	var parts []string
	for _, c := range t.feed.Key {
		parts = append(parts, "', '", "COALESCE("+t.d.show(c.Type, t.spelled(alias, c))+", 'null')")
	}
	return "substr(" + t.d.concat(parts[1:]...) + ", 1, " + number(longestKeyText) + ")"
}

// lists holds when a comma-separated list of rules has the name.
func (t *Target) lists(rules, name string) string {
	return t.d.position(t.d.concat("','", rules, "','"), t.d.text(","+name+",")) + " > 0"
}

// isNewer holds when one row's modified columns come after another's.
func (t *Target) isNewer(a, b string) string {
	newer := never
	for _, c := range slices.Backward(t.feed.Modified) {
		first, second := a+"."+t.d.quote(c.Name), b+"."+t.d.quote(c.Name)
		newer = or(t.d.compare(c.Type, first, ">", second), and(first+" = "+second, newer))
	}
	return newer
}

// areSame holds when two rows agree in the columns.
func (t *Target) areSame(a, b string, names []string) string {
	return and(each(names, func(name string) string { return t.d.same(a+"."+name, b+"."+name) })...)
}

func (t *Target) differ(a, b string, names []string) string {
	if len(names) == 1 {
		return not(parens(t.areSame(a, b, names)))
	}
	return not(t.areSame(a, b, names))
}

// others is the quoted columns that are not in the key.
func (t *Target) others() []string {
	return filter(t.columns, func(name string) bool { return !slices.Contains(t.key, name) })
}
