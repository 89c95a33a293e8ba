package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// BatchColumn is in every stored table of rows, and so marks one as gatec's.
const BatchColumn = "_gate_batch"

// The other columns that gatec stores beside the declared ones. A spec cannot use the prefix.
const (
	flagsColumn     sql.Name = "_gate_flags"
	deletedAtColumn sql.Name = "_gate_deleted_at"
	sinceColumn     sql.Name = "_gate_since"
	rulesColumn     sql.Name = "_gate_rules"
	keyTextColumn   sql.Name = "_gate_key"
	copyColumn      sql.Name = "_gate_copy"
	escapedColumn   sql.Name = "_gate_escaped"
	// faultColumn names the built-in rule that a row broke at the source, if any.
	faultColumn sql.Name = "_gate_fault"
)

// The built-in rules, and the flag of a live row whose newer version is held.
const (
	TypeRule       = "type"
	RequiredRule   = "required"
	DuplicateRule  = "duplicate-key"
	OverflowRule   = "overflow"
	ShortRowRule   = "short-row"
	LookupRule     = "lookup"
	ExpressionRule = "expression"
	HeldFlag       = "held"
)

// sourceFaults are the built-in rules that only a feed's source can see broken.
func sourceFaults(feed *compiler.Feed) []string {
	return slices.Concat([]string{ShortRowRule}, only(len(feed.Lookups) > 0, LookupRule), only(len(feed.Computed) > 0, ExpressionRule))
}

// What _gate_escaped says of a row whose text the target cannot store as it came, such as a zero byte.
const (
	EscapedKey   = "key"
	EscapedValue = "value"
)

var (
	stringType    = value.Type{Kind: value.String}
	intType       = value.Type{Kind: value.Int}
	boolType      = value.Type{Kind: value.Bool}
	timestampType = value.Type{Kind: value.Timestamp}

	zero, one = sql.Int(0), sql.Int(1)
)

// scope is a feed in a dialect, which is all that most SQL depends on.
type scope struct {
	d    Queries
	feed *compiler.Feed
	// stores, if not nil, says whether the database's encoding has a text.
	stores func(string) bool
}

func (s scope) canStore(text string) bool { return s.stores == nil || s.stores(text) }

// note is a comment that the database can take.
func (s scope) note(text string) string {
	if s.canStore(text) {
		return text
	}
	return strconv.QuoteToASCII(text)
}

// as is an alias that no declared column hides.
func (s scope) as(letter string) sql.Alias {
	hides := func(c *compiler.Column) bool { return strings.EqualFold(c.Name, letter) }
	if s.d.Capabilities().ColumnsHideAliases && slices.ContainsFunc(s.feed.Columns, hides) {
		return sql.Alias(compiler.ReservedPrefix + letter)
	}
	return sql.Alias(letter)
}

func (s scope) name(c *compiler.Column) sql.Name { return s.d.Quote(c.Name) }

func (s scope) names(columns []*compiler.Column) []sql.Name { return each(columns, s.name) }

// derived names a column that gatec computes for a declared one.
func (s scope) derived(role string, c *compiler.Column) sql.Name {
	return s.d.Quote(dialect.Fit(s.d, compiler.ReservedPrefix+role+"_", c.Name, ""))
}

func (s scope) null(t value.Type) sql.Value { return s.d.Cast(t, sql.Null) }

func (s scope) boolValue(c sql.Cond) sql.Value {
	return sql.IfElse(c, s.d.Literal(boolType, "true"), s.d.Literal(boolType, "false"))
}

// commaList joins the parts that are not null.
func (s scope) commaList(parts ...sql.Value) sql.Value {
	parts = filter(parts, func(part sql.Value) bool { return !part.IsNullConstant() })
	switch len(parts) {
	case 0:
		return sql.Null
	case 1:
		return parts[0]
	default:
		return s.d.CommaList(parts...)
	}
}

// text gives a string that may have folded to a constant the type of any other.
func (s scope) text(v sql.Value) sql.Value {
	if v.IsConstant() || s.d.Capabilities().CollatesConstants {
		return s.d.Cast(stringType, v)
	}
	return v
}

// lists holds when a comma-separated list of rules has the name.
func (s scope) lists(rules sql.Value, name string) sql.Cond {
	if rules.IsNullConstant() {
		return sql.False
	}
	comma := sql.Quoted(",")
	return sql.Compare(s.d.Position(s.d.Concat(comma, rules, comma), s.d.Text(","+name+",")), ">", zero)
}

func numbered(stem string, index int) sql.Name { return sql.Name(stem + strconv.Itoa(index+1)) }

func markerColumns(feed *compiler.Feed) []*compiler.Column {
	if feed.DeletedWhen == nil {
		return nil
	}
	return prove.Columns(feed.DeletedWhen)
}

// union lists the columns that are in any of the lists, in the feed's order.
func union(feed *compiler.Feed, lists ...[]*compiler.Column) []*compiler.Column {
	all := slices.Concat(lists...)
	return filter(feed.Declared(), func(c *compiler.Column) bool { return slices.Contains(all, c) })
}

// tombstoneColumns are all that a delete marker brings along.
func tombstoneColumns(feed *compiler.Feed) []*compiler.Column {
	return union(feed, feed.Key, feed.Modified, markerColumns(feed))
}

// NarrowColumns say which rows the source has and whether they have changed: the key, the modified columns, those
// that mark a delete, and those that can change while the row's own time stays.
func NarrowColumns(feed *compiler.Feed) []*compiler.Column {
	return union(feed, tombstoneColumns(feed), filter(feed.Columns, func(c *compiler.Column) bool {
		return c.Lookup != nil || c.Computed != nil
	}))
}

// IsRequired reports whether a null in the column quarantines its row. In a domain column it traps the row instead.
func IsRequired(feed *compiler.Feed, c *compiler.Column) bool {
	return slices.Contains(feed.Key, c) || slices.Contains(feed.Modified, c) || !c.Nullable && c.Domain == nil
}

// KeyLimit is how many bytes a string or bytes column of a key may hold, or 0 for any number.
func KeyLimit(d Queries, feed *compiler.Feed, c *compiler.Column) int {
	if !c.Type.Kind.IsText() || c.Type.Form == value.UUID || !slices.Contains(feed.Key, c) {
		return 0
	}
	return d.Capabilities().MaxKey / len(filter(feed.Key, func(c *compiler.Column) bool { return c.Type.Kind.IsText() }))
}

// KeepsAbsent reports whether some rows stay although the source no longer has their key.
func KeepsAbsent(feed *compiler.Feed) bool {
	return feed.Deletes.Mode == compiler.IgnoreDeletes || feed.Deletes.Of != nil || feed.DeletedWhen != nil
}
