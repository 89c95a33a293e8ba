package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// Some engines pad the shorter of two texts before they compare them. All that joins or groups by a declared
// column goes through this file, so that no two values are taken for one.

// equal compares two values that are stored in the same way.
func (s scope) equal(t value.Type, a, b sql.Value) sql.Cond {
	if t.Kind.IsText() {
		return s.d.Compare(t, a, "=", b)
	}
	return sql.Equal(a, b)
}

// matching equates the named columns of two aliases.
func (s scope) matching(a, b sql.Alias, names []sql.Name) sql.Cond {
	return sql.And(each(names, func(name sql.Name) sql.Cond {
		if i := slices.IndexFunc(s.feed.Columns, func(c *compiler.Column) bool { return s.name(c) == name }); i >= 0 {
			return s.equal(s.feed.Columns[i].Type, a.Col(name), b.Col(name))
		}
		return sql.Equal(a.Col(name), b.Col(name))
	})...)
}

// apart gives the terms of a GROUP BY under which each of the values can be selected.
func (s scope) apart(values ...sql.Value) []sql.Value {
	terms := slices.Clone(values)
	for _, v := range values {
		terms = append(terms, s.d.Tiebreak(v)...)
	}
	return terms
}

// byColumns is apart for declared columns, of which only texts are padded.
func (s scope) byColumns(alias sql.Alias, columns []*compiler.Column) []sql.Value {
	terms := alias.Cols(s.names(columns))
	for _, c := range filter(columns, func(c *compiler.Column) bool { return c.Type.Kind.IsText() }) {
		terms = append(terms, s.d.Tiebreak(alias.Col(s.name(c)))...)
	}
	return terms
}

// distinct keeps one of each set of rows that are alike.
func (s scope) distinct(q sql.Select) sql.Select {
	terms := s.apart(each(q.Columns, func(c sql.Column) sql.Value { return c.Value })...)
	if len(terms) == len(q.Columns) {
		q.Options = sql.Distinct
	} else {
		q.GroupBy = terms
	}
	return q
}

// withTiebreaks readies the columns of a query for EXCEPT or INTERSECT.
func (s scope) withTiebreaks(columns []sql.Column) []sql.Column {
	terms := s.apart(each(columns, func(c sql.Column) sql.Value { return c.Value })...)
	for i, term := range terms[len(columns):] {
		columns = append(slices.Clip(columns), term.As(numbered("_gate_tiebreak_", i)))
	}
	return columns
}
