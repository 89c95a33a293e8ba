package sqlimport

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/internal/review/sqlrows"
)

// clause is a `when` of the draft, and the part of the SQL that it comes from.
type clause struct {
	when     compiler.Predicate
	because  string
	excludes bool
	part     sqlrows.Part
}

// translate writes each half with the terms that can be modelled. The others are taken to keep every row.
func (d *draft) translate() {
	extract, load := d.extract, d.load
	extract.filter, load.filter = extract.query.Filter(), load.query.Filter()
	extract.clauses, load.clauses = nil, nil
	for _, part := range extract.filter.Parts {
		for _, when := range alternatives(simplified(part.Keeps.Not().Certainly())) {
			c := clause{when: when, excludes: true, part: part}
			if !d.dropsNullUnsaid(c) {
				c.because = extract.comment(part)
			}
			extract.clauses = append(extract.clauses, c)
		}
	}
	if parts := load.filter.Parts; len(parts) == 1 && len(parts[0].Alternatives) > 1 {
		for _, part := range parts[0].Alternatives {
			load.clauses = append(load.clauses, clause{when: simplified(part.Keeps.Possibly()), because: load.comment(part), part: part})
		}
	} else {
		load.clauses = []clause{{when: simplified(load.filter.Keeps().Possibly()), because: load.comment(parts...)}}
	}
	extract.dropSpareClauses()
	load.dropSpareClauses()
}

// simplified respells the knots that CASE and COALESCE leave in the tests of one column.
func simplified(p compiler.Predicate) compiler.Predicate {
	if len(prove.Columns(p)) == 1 && compiler.HasTerm[*compiler.And](p) && compiler.HasTerm[*compiler.Or](p) {
		space := prove.NewSpaceOf([]compiler.Predicate{p})
		regions, rest := space.Cover(space.Of(p), space.WellFormed(), 1)
		if len(regions) == 1 && rest == prove.None && !compiler.HasTerm[*compiler.IsKnown](regions[0].Where()) {
			return regions[0].Where()
		}
	}
	each := func(terms []compiler.Predicate) (simple []compiler.Predicate) {
		for _, term := range terms {
			simple = append(simple, simplified(term))
		}
		return simple
	}
	switch p := p.(type) {
	case *compiler.And:
		return &compiler.And{Terms: each(p.Terms)}
	case *compiler.Or:
		return &compiler.Or{Terms: each(p.Terms)}
	}
	return p
}

func alternatives(p compiler.Predicate) []compiler.Predicate {
	if or, ok := p.(*compiler.Or); ok {
		return or.Terms
	}
	return []compiler.Predicate{p}
}

func (h *half) comment(parts ...sqlrows.Part) string {
	var comments []string
	for _, part := range parts {
		if text := h.query.Comment(part.Range); part.Expr != nil && text != "" && !slices.Contains(comments, text) {
			comments = append(comments, text)
		}
	}
	return strings.Join(comments, "; ")
}

func (h *half) predicates() []compiler.Predicate {
	predicates := make([]compiler.Predicate, len(h.clauses))
	for i, c := range h.clauses {
		predicates[i] = c.when
	}
	return predicates
}

// dropSpareClauses takes out the clauses that add no row to the others, the last first.
func (h *half) dropSpareClauses() {
	const mostCompared = 200 // The work is quadratic, and lint finds the rest.
	space := prove.NewSpaceOf(h.predicates())
	rows := space.Each(h.predicates())
	for i := len(rows) - 1; i >= 0; i-- {
		var others []*prove.Rows
		if len(rows) <= mostCompared {
			others = slices.Concat(rows[:i], rows[i+1:])
		}
		if space.Search(space.Minus(rows[i], others...)) == prove.None {
			rows, h.clauses = slices.Delete(rows, i, i+1), slices.Delete(h.clauses, i, i+1)
		}
	}
}

// keepsNull reports whether a load tests a column, and admits a null in it.
func (h *half) keepsNull(column *compiler.Column) bool {
	predicates := h.predicates()
	if !slices.Contains(prove.Columns(predicates...), column) {
		return false
	}
	space := prove.NewSpaceOf(predicates)
	return space.Search(space.And(space.Or(space.Each(predicates)...), space.Null(column))) != prove.None
}
