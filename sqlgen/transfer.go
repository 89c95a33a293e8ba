package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/session"
	"gatec/sqlgen/sql"
)

// What run.sh says itself, between the built files.

// EscapedColumn is the field of a stage that marks a row whose text had to be escaped.
const EscapedColumn = string(escapedColumn)

// ExchangesBinary reports whether the source's rows can be staged in the engine's own encoding.
func (p Plan) ExchangesBinary(target Dialect) bool {
	return target.Capabilities().CopiesBinary && p.source.d.Name() == target.Name()
}

// SourceTables are all that feeds read at one source, apart by whether row-level security may hide rows of them.
type SourceTables struct{ Whole, Filtered []compiler.Table }

// All lists both kinds.
func (s SourceTables) All() []compiler.Table { return slices.Concat(s.Whole, s.Filtered) }

// TablesReadBy lists the tables of the feeds, their lookups and their ancestors.
func TablesReadBy(feeds ...*compiler.Feed) (tables SourceTables) {
	for _, child := range feeds {
		for _, feed := range append([]*compiler.Feed{child}, child.Ancestors()...) {
			list := &tables.Whole
			if feed.Source.AcceptsRowSecurity {
				list = &tables.Filtered
			}
			*list = append(*list, feed.Source.Table)
			for _, lookup := range feed.Lookups {
				*list = append(*list, lookup.Table)
			}
		}
	}
	return tables
}

// HoldSource comes straight after BeginRead, and holds all that a feed reads: see session.Locker.
func HoldSource(feed *compiler.Feed, locks session.Locker) (statements []string) {
	tables := TablesReadBy(feed)
	if len(tables.Whole) > 0 {
		statements = locks.HoldSource(tables.Whole, false)
	}
	if len(tables.Filtered) > 0 {
		statements = append(statements, locks.HoldSource(tables.Filtered, true)...)
	}
	return statements
}

// BuiltOverrides lists what the built files look for in the table of overrides, the mark of a whole stage included.
func BuiltOverrides() []Override {
	return []Override{AllowDeletes, AllowHeld, AcceptStale, AcceptSource, stageIsWhole}
}

// GrantToSession is Grant for the load that this session is about to do, and no later one. It goes into the load's
// transaction or, where making a table would commit that, into a variable of the session.
func (t *Target) GrantToSession(name Override) string {
	if t.grantsByVariable() && name != stageIsWhole {
		return session.MySQL{}.SetFlag(string(name))
	}
	return t.Grant(name)
}

// isAllowed holds after Grant or GrantToSession.
func (t *Target) isAllowed(name Override) sql.Cond {
	if t.grantsByVariable() {
		return sql.Or(t.hasOverride(name), sql.NotNull(sql.Literal(session.MySQL{}.Flag(string(name)))))
	}
	return t.hasOverride(name)
}

func (t *Target) grantsByVariable() bool {
	return t.d.Capabilities().Transactions == dialect.CommitsDDL
}

// LastCounts is a query for the last batch's number, the rows that it extracted, and the counts that are named.
func (t *Target) LastCounts() (query string, names []string) {
	names = []string{"inserted", "updated", "unchanged", "stale", "trapped", "quarantined", "flagged", "released", "deleted"}
	columns := each(slices.Concat([]string{string(batchColumn), "extracted"}, names), func(name string) sql.Value {
		return sql.Name(name).Value()
	})
	last := sql.Select{
		Columns: sql.Unnamed(columns...), From: sql.Table(t.log), Where: t.isMine,
		OrderBy: []sql.Value{sql.Descending(batchColumn.Value())},
	}
	return t.d.Limit(last, 1).String(), names
}
