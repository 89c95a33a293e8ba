package sqlimport

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/internal/review/deployed"
	"gatec/lang"
)

// mostFindings bounds each kind of finding.
const mostFindings = 20

// comparison sets the two queries against each other, and finds lint's gaps and overlaps term by term.
// A finding names only the columns that its term tests, and only those need a known value: a drafted domain may
// have no value that the other query lets by.
type comparison struct {
	*draft
	space    *prove.Space
	findings []finding.Finding
}

func (d *draft) disagreements() []finding.Finding {
	if d.isVoid() {
		return nil
	}
	var loadTerms []compiler.Predicate
	for _, part := range d.load.filter.Parts {
		loadTerms = append(loadTerms, part.Keeps.Possibly())
	}
	if len(loadTerms) > mostCompared {
		loadTerms = []compiler.Predicate{d.load.filter.Keeps().Possibly()}
	}
	space := prove.NewSpaceOf(slices.Concat(d.extract.predicates(), loadTerms), d.feed)
	c := &comparison{draft: d, space: space}
	dropped, loaded := space.Each(d.extract.predicates()), space.Each(loadTerms)
	sent, admitted := space.Not(space.Or(dropped...)), space.And(loaded...)
	for i, term := range loadTerms {
		c.describe(space.Minus(sent, loaded[i]), term, func(f *finding.Finding, rows string, columns []string) {
			f.Code, f.Message = finding.Gap, "the extract sends "+rows+", and this load drops them"
			f.Range, f.Help = d.load.query.Term(d.load.filter.Parts[i].Range), "load them, or stop sending them"
			f.Related = related(deployed.Place(d.extract.query, d.extract.filter, columns, f.Example, true),
				"the extract lets them through")
		})
	}
	if space.Search(space.Minus(admitted, sent)) == prove.None {
		return c.findings
	}
	for i, excluded := range d.extract.clauses {
		if d.dropsNullUnsaid(excluded) {
			continue // That has a finding of its own.
		}
		c.describe(space.And(admitted, dropped[i]), excluded.when, func(f *finding.Finding, rows string, columns []string) {
			f.Code, f.Message = finding.Overlap, "this load would admit "+rows+", and only the extract keeps them out"
			f.Range = deployed.Place(d.load.query, d.load.filter, columns, f.Example, true)
			f.Help = "if they are wanted, they are being lost; if not, make the load refuse them too"
			f.Related = related(d.extract.query.Term(excluded.part.Range), "the extract drops them")
		})
	}
	return c.findings
}

func related(at lang.Range, message string) []finding.Related {
	return []finding.Related{{Range: at, Message: message}}
}

// describe adds a finding for each kind of known row among some, as far as one term tells them apart.
func (c *comparison) describe(
	rows *prove.Rows,
	term compiler.Predicate,
	word func(f *finding.Finding, rows string, columns []string),
) {
	if len(c.findings) >= 2*mostFindings {
		return
	}
	tested := prove.Columns(term)
	var names, said []string
	for _, column := range tested {
		names, rows = append(names, column.Name), c.space.And(rows, c.space.KnownIn(column))
	}
	regions, _ := c.space.Cover(rows, c.space.WellFormed(), mostFindings) // Lint says if the budget runs out.
	for _, region := range regions {
		where := prove.ExpandKnown(region.Where())
		own := &compiler.And{Terms: []compiler.Predicate{where}}
		if all, ok := where.(*compiler.And); ok {
			own.Terms = slices.Clone(all.Terms)
		}
		own.Terms = slices.DeleteFunc(own.Terms, func(test compiler.Predicate) bool {
			return !slices.ContainsFunc(prove.Columns(test),
				func(column *compiler.Column) bool { return slices.Contains(tested, column) })
		})
		text := compiler.Format(own)
		if len(own.Terms) == 1 {
			text = compiler.Format(own.Terms[0])
		}
		if slices.Contains(said, text) || len(c.findings) >= 2*mostFindings {
			continue
		}
		f := finding.Finding{
			Severity: finding.Error,
			Feed:     c.feed.Name,
			Where:    compiler.Format(where),
			Example:  region.Example(),
		}
		word(&f, deployed.RowsWhere(text), names)
		said, c.findings = append(said, text), append(c.findings, f)
	}
}
