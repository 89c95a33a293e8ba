package sqlgen

import (
	"gatec/compiler"
	"gatec/sqlgen/logsql"
	"gatec/sqlgen/sql"
)

// The topics of a feed that reads its source's log, or is watched.
const (
	// PositionTopic is how much of the log the target has.
	PositionTopic Topic = "log position"
	// CheckedTopic is when a run last found nothing to do, and so left no entry in the batch log.
	CheckedTopic Topic = "checked at"
)

// LogOf gives the SQL about the change log of a feed's source.
func LogOf(feed *compiler.Feed) *logsql.Log { return logsql.New(feed, NamesOf(MustLookup("postgres"))) }

// Unlog removes the entry of a batch that changed nothing.
func (t *Target) Unlog(batch int64) Step {
	return step("", sql.Delete(t.log, t.isMine, isBatch(batch)))
}

// ArrivedKeys is a query for the keys of the rows that the source has sent. A part that is invalid is null.
func (l *Load) ArrivedKeys() string { return l.keysOf(l.arrivals.from, sql.True) }

// QuarantinedKeys is the same for the quarantine.
func (l *Load) QuarantinedKeys() string {
	typed := converter{scope: l.scope}.rows(l.stored[QuarantineRole], l.held(), []sql.Name{escapedColumn})
	return l.keysOf(sql.Derived(typed), sql.True)
}

// Span is the values of a key's first column from Low to High, both included.
type Span struct{ Low, High string }

// StoredKeys gives queries for the live and the trapped keys in some spans or, with none, for all of them.
func (l *Load) StoredKeys(spans []Span) []string {
	k, first := l.as("k"), l.feed.Key[0]
	isWanted := sql.Or(sql.Bool(len(spans) == 0), sql.Or(each(spans, func(span Span) sql.Cond {
		return sql.Between(k.Col(l.key[0]), l.d.Literal(first.Type, span.Low), l.d.Literal(first.Type, span.High))
	})...))
	return []string{l.keysOf(l.stored[RowsRole], sql.And(isLive(k), isWanted)), l.keysOf(l.stored[TrapRole], isWanted)}
}

func (l *Load) keysOf(rows sql.Relation, where sql.Cond) string {
	k := l.as("k")
	return sql.Select{Columns: sql.Unnamed(l.results(l.storedRow(k), l.feed.Key)...), From: rows.As(k), Where: where}.String()
}
