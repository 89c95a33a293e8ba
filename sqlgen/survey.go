package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/value"
)

// The queries here sum up a table in the database. Each ends its rows with a count.

// surveyed is a query over some columns of the rows that pass the source's gate, delete markers apart.
func (s *Source) surveyed(columns []*compiler.Column) (query, row) {
	v, d := s.converter, s.d
	columns = union(v.feed, columns, markerColumns(v.feed))
	rows := Selection{source: s, Columns: columns}.query(func(_ *compiler.Column, raw string) string { return raw })
	r := row{d: d, raw: func(c *compiler.Column) string { return "s." + d.quote(c.Name) }}
	r.value = func(c *compiler.Column) string {
		if c.Type.Kind == value.String {
			return d.exact(r.raw(c))
		}
		return v.typed(c)
	}
	q := query{from: v.layers(block(rows.String()), columnNames(d, columns), columns)}
	if v.feed.DeletedWhen != nil {
		q.where = []string{r.fails(v.feed.DeletedWhen)}
	}
	return q, r
}

// valueCounts groups a source's rows by the text of some columns. A misfit is as it came.
func (s *Source) valueCounts(columns []*compiler.Column) query {
	q, r := s.surveyed(columns)
	return countByText(s.d, q, each(columns, func(c *compiler.Column) string {
		raw := s.d.show(c.Type, s.asRaw(c, r.raw(c)))
		if isText(c.Type) {
			return raw
		}
		return "COALESCE(" + s.d.show(c.Type, s.d.spell(c.Type, r.value(c))) + ", " + raw + ")"
	}))
}

// countByText gives each combination of some texts that a query's rows have, the most common first.
func countByText(d Dialect, rows query, texts []string) query {
	var counts query
	for i, text := range texts {
		name := "text_" + number(i+1)
		rows.columns = append(rows.columns, d.exact(text)+" AS "+name)
		counts.columns, counts.groupBy = append(counts.columns, "MIN(g."+name+")"), append(counts.groupBy, d.grouping(stringType, "g."+name)...)
	}
	counts.orderBy = append([]string{"COUNT(*) DESC"}, counts.columns...)
	counts.columns, counts.from, counts.having = append(counts.columns, "COUNT(*)"), block(rows.String())+" AS g", "COUNT(*) > 0"
	return counts
}

// ValueCounts is a query for each value of a column, the most common first.
func (s *Source) ValueCounts(c *compiler.Column) string {
	return s.valueCounts([]*compiler.Column{c}).String()
}

// FirstRepeat is a query that has a row if two rows are alike in all of the columns.
func (s *Source) FirstRepeat(columns []*compiler.Column) string {
	q := s.valueCounts(columns)
	q.having, q.orderBy, q.limit = "COUNT(*) > 1", nil, 1
	return q.String()
}

// MisfitCounts is a query for one row, with the number of values in each column that do not fit its type.
func (s *Source) MisfitCounts(columns []*compiler.Column) string {
	q, r := s.surveyed(columns)
	q.columns = each(columns, func(c *compiler.Column) string {
		return countOf(and(not(parens(s.d.lacks(c.Type, r.raw(c)))), isNull(r.value(c))))
	})
	return q.String()
}

// Sample is Query for at most so many rows.
func (s Selection) Sample(most int) string {
	q := s.query(s.source.asRaw)
	q.limit = most
	return q.String()
}

// Unadmitted is a query for each combination of GateColumns among the live rows that the gate would not pass.
func (t *Target) Unadmitted() string {
	r := t.storedRow("t")
	rows := query{from: t.all + " AS t", where: []string{t.isLive("t"), not(definite(t.admits(r)))}}
	if len(t.GateColumns()) == 0 {
		rows.columns, rows.having = []string{"COUNT(*)"}, "COUNT(*) > 0"
		return rows.String()
	}
	return countByText(t.d, rows, each(t.GateColumns(), func(c *compiler.Column) string { return t.d.show(c.Type, t.d.spell(c.Type, r.value(c))) })).String()
}
