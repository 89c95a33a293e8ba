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
			load.clauses = append(load.clauses,
				clause{when: simplified(part.Keeps.Possibly()), because: load.comment(part), part: part})
		}
	} else {
		load.clauses = []clause{{when: simplified(load.filter.Keeps().Possibly()), because: load.comment(parts...)}}
	}
	extract.dropSpareClauses()
	load.dropSpareClauses()
}

// simplified respells the knots that nulls, CASE and COALESCE leave in the tests of a few columns.
func simplified(p compiler.Predicate) compiler.Predicate {
	const fewColumns, fewCases, longestKnot = 3, 4, 2000
	if compiler.HasTerm[*compiler.And](p) && compiler.HasTerm[*compiler.Or](p) && len(compiler.Format(p)) <= longestKnot &&
		len(prove.Columns(p)) <= fewColumns {
		space := prove.NewSpaceOf([]compiler.Predicate{p})
		regions, rest := space.Cover(space.Of(p), space.WellFormed(), fewCases)
		cases := &compiler.Or{}
		for _, region := range regions {
			cases.Terms = append(cases.Terms, alternatives(region.Where())...)
		}
		if rest == prove.None && !compiler.HasTerm[*compiler.IsKnown](cases) &&
			len(compiler.Format(cases)) < len(compiler.Format(p)) {
			if len(cases.Terms) == 1 {
				return cases.Terms[0]
			}
			return cases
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
		if text := h.query.Comment(part.Range); part.Expr != nil && text != "" {
			comments = append(comments, text)
		}
	}
	return strings.Join(slices.Compact(comments), "; ")
}

func (h *half) predicates() []compiler.Predicate {
	predicates := make([]compiler.Predicate, len(h.clauses))
	for i, c := range h.clauses {
		predicates[i] = c.when
	}
	return predicates
}

// mostCompared bounds the clauses or terms that are set against each other, as that work is quadratic.
const mostCompared = 200

// dropSpareClauses takes out the clauses that add no row to the others, the last first. Of many, it takes out only repeats.
func (h *half) dropSpareClauses() {
	seen := map[string]bool{"false": true}
	h.clauses = slices.DeleteFunc(h.clauses, func(c clause) bool {
		text := compiler.Format(c.when)
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
	if len(h.clauses) > mostCompared {
		return
	}
	space := prove.NewSpaceOf(h.predicates())
	rows := space.Each(h.predicates())
	for i := len(rows) - 1; i >= 0; i-- {
		if space.Search(space.Minus(rows[i], slices.Concat(rows[:i], rows[i+1:])...)) == prove.None {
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
