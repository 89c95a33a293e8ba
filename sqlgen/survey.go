package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/sqlgen/sql"
)

// The queries here sum up a table in the database.

// surveyed is a query over some columns of the rows on one side of the source's gate, delete markers apart.
func (s *Source) surveyed(columns []*compiler.Column, side gateSide) (sql.Select, row) {
	columns = union(s.feed, columns, markerColumns(s.feed), only(len(columns) == 0, s.feed.Key...))
	q := Selection{source: s, Columns: columns, gate: side}.converted(columns)
	q.Where = s.row().isMarker(true)
	return q, s.row()
}

// valueCounts groups a source's rows by the text of some columns. An invalid value is as it came.
func (s *Source) valueCounts(columns []*compiler.Column) sql.Select {
	q, r := s.surveyed(columns, passed)
	return s.countByText(q, each(columns, func(c *compiler.Column) sql.Value {
		raw := s.d.Show(c.Type, s.raw(c))
		if c.Type.Kind.IsText() {
			return raw
		}
		return sql.Coalesce(s.d.Show(c.Type, s.d.Spell(c.Type, r.value(c))), raw)
	}))
}

// countByText gives each combination of some texts that a query's rows have, and its count, the most common first.
func (s scope) countByText(rows sql.Select, texts []sql.Value) sql.Select {
	const g sql.Alias = "g"
	counts := sql.Select{Having: sql.Compare(sql.CountAll, ">", zero), OrderBy: []sql.Value{sql.Descending(sql.CountAll)}}
	for i, text := range texts {
		name := numbered("text_", i)
		shown := sql.Call("MIN", g.Col(name))
		rows.Columns = append(rows.Columns, s.d.Exact(text).As(name))
		counts.Columns, counts.OrderBy = append(counts.Columns, sql.Column{Value: shown}), append(counts.OrderBy, shown)
		counts.GroupBy = append(counts.GroupBy, s.apart(s.d.Grouping(stringType, g.Col(name)))...)
	}
	if len(texts) == 0 {
		rows.Columns, counts.OrderBy = []sql.Column{one.As("one")}, nil
	}
	counts.Columns, counts.From = append(counts.Columns, sql.Column{Value: sql.CountAll}), sql.Derived(rows).As(g)
	return counts
}

// ValueCounts is a query for each value of a column and its count, the most common first.
// Of a hashed column it gives what is to be hashed.
func (s *Source) ValueCounts(c *compiler.Column) string {
	return s.valueCounts([]*compiler.Column{c}).String()
}

// FirstRepeat is a query that has a row if two rows are alike in all of the columns.
func (s *Source) FirstRepeat(columns []*compiler.Column) string {
	q := s.valueCounts(columns)
	q.Having, q.OrderBy = sql.Compare(sql.CountAll, ">", one), nil
	return s.d.Limit(q, 1).String()
}

// MisfitCounts is a query for one row, with the number of values in each column that do not fit its type.
func (s *Source) MisfitCounts(columns []*compiler.Column) string {
	q, r := s.surveyed(columns, passed)
	q.Columns = each(columns, func(c *compiler.Column) sql.Column {
		return sql.Column{Value: sql.Count(sql.And(sql.Not(r.cell(c).isNull), sql.IsNull(r.value(c))))}
	})
	return q.String()
}

// CountWhere is a query for one row: how many rows the source has, excluded ones too, and how many each predicate holds for.
func (s *Source) CountWhere(predicates []compiler.Predicate) string {
	var read []*compiler.Column
	for _, p := range predicates {
		read = append(read, compiler.ColumnsRead(p)...)
	}
	q, r := s.surveyed(read, eitherSide)
	q.Columns = sql.Unnamed(append([]sql.Value{sql.CountAll}, each(predicates, func(p compiler.Predicate) sql.Value {
		return sql.Count(r.holds(p))
	})...)...)
	return q.String()
}

// RowCount is a query for the number of rows in the source's table, whatever they hold.
func (s *Source) RowCount() string {
	return sql.Select{Columns: sql.Unnamed(sql.CountAll), From: sql.Table(s.table)}.String()
}

// Sample is Query for at most so many rows.
func (s Selection) Sample(most int) string {
	s.hasFault = false
	return s.source.d.Limit(s.query(s.source.asResult), most).String()
}

// GateColumns are those that can make the target's gate stop a row.
func (t *Target) GateColumns() []*compiler.Column {
	return union(t.feed, prove.Columns(prove.Predicates(t.gate().Clauses)...), t.feed.DomainColumns())
}

// Unadmitted is a query for each combination of GateColumns among the live rows that the gate would not pass.
func (t *Target) Unadmitted() string {
	alias := t.as("t")
	r := t.storedRow(alias)
	rows := sql.Select{From: sql.Table(t.all).As(alias), Where: sql.And(isLive(alias), sql.Not(t.admits(r)))}
	return t.countByText(rows, each(t.GateColumns(), func(c *compiler.Column) sql.Value {
		return t.d.Show(c.Type, t.d.Spell(c.Type, r.value(c)))
	})).String()
}
