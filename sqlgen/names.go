package sqlgen

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
)

// The columns that gatec adds to the declared ones. A spec cannot use the prefix.
const (
	// BatchColumn is in every stored table of rows, and so marks one as gatec's.
	BatchColumn     = "_gate_batch"
	flagsColumn     = "_gate_flags"
	deletedAtColumn = "_gate_deleted_at"
	sinceColumn     = "_gate_since"
	rulesColumn     = "_gate_rules"
	keyTextColumn   = "_gate_key"
	copyColumn      = "_gate_copy"
	escapedColumn   = "_gate_escaped"
	carriedColumn   = "_gate_carried"
	outcomeColumn   = "_gate_outcome"
)

// The built-in rules, and the flag of a live row whose newer version is held.
const (
	TypeRule      = "type"
	RequiredRule  = "required"
	DuplicateRule = "duplicate-key"
	HeldFlag      = "held"
)

// What _gate_escaped says of a row whose text the target cannot store as it came, such as a zero byte.
const (
	EscapedKey   = "key"
	EscapedValue = "value"
)

// fit joins the parts of a name. If that is too long, a hash of the middle stands in for the middle's end.
func fit(d Dialect, prefix, middle, suffix string) string {
	const hashBytes = 5
	room := d.Traits().MaxName - len(prefix) - len(suffix)
	if len(middle) > room {
		sum := sha256.Sum256([]byte(middle))
		middle = strings.ToValidUTF8(middle[:room-2*hashBytes-1], "") + "_" + hex.EncodeToString(sum[:hashBytes])
	}
	return prefix + middle + suffix
}

// derived names a column that gatec computes for a declared one.
func derived(d Dialect, role string, c *compiler.Column) string {
	return d.quote(fit(d, "_gate_"+role+"_", c.Name, ""))
}

func tableName(d Dialect, table compiler.Table) string {
	if table = d.qualify(table); len(table) == 1 {
		return d.quote(table[0])
	}
	return strings.Join(each(table, d.quote), ".")
}

// beside names a table in the schema of another.
func beside(table compiler.Table, name string) compiler.Table {
	return append(slices.Clip(table[:len(table)-1]), name)
}

// suffixed names one of the tables that belong to a target.
func suffixed(d Dialect, target compiler.Table, suffix string) compiler.Table {
	return d.qualify(beside(target, fit(d, "", target[len(target)-1], suffix)))
}

func columnNames(d Dialect, columns []*compiler.Column) []string {
	return each(columns, func(c *compiler.Column) string { return d.quote(c.Name) })
}

// of puts an alias before each quoted name.
func of(alias string, names []string) []string {
	return each(names, func(name string) string { return alias + "." + name })
}

// matching equates the named columns of two aliases.
func matching(a, b string, names []string) []string {
	return each(names, func(name string) string { return a + "." + name + " = " + b + "." + name })
}

// copied assigns each named column its value under an alias.
func copied(alias string, names []string) []assignment {
	return each(names, func(name string) assignment { return assignment{name, alias + "." + name} })
}

func markerColumns(feed *compiler.Feed) []*compiler.Column {
	if feed.DeletedWhen == nil {
		return nil
	}
	return prove.Columns(feed.DeletedWhen)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// union lists the columns that are in any of the lists, in the feed's order.
func union(feed *compiler.Feed, lists ...[]*compiler.Column) []*compiler.Column {
	all := slices.Concat(lists...)
	return filter(feed.Columns, func(c *compiler.Column) bool { return slices.Contains(all, c) })
}

// NarrowColumns say which rows the source has and how new they are: the key, the modified
// columns, and those that mark a delete.
func NarrowColumns(feed *compiler.Feed) []*compiler.Column {
	return union(feed, feed.Key, feed.Modified, markerColumns(feed))
}
