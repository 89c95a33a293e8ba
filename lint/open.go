package lint

import (
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/lang"
)

// openClauses are those that decide about values which nobody has seen, such as `country != "England"`.
type openClauses struct {
	has map[*clause]bool
	// found has an entry for each such clause and column.
	found []openClause
}

type openClause struct {
	*clause
	column *compiler.Column
	region prove.Region
	// isLastOfMany is set where the list for the column was cut short.
	isLastOfMany bool
}

func checkOpenExclude(p *pass) { p.reportOpen(p.exclude) }

func checkOpenInclude(p *pass) {
	if !p.include.Implied {
		p.reportOpen(p.include)
	}
}

func (p *pass) reportOpen(h *half) {
	for _, open := range p.openClauses(h).found {
		p.report(openFinding(open.clause, open.column, open.region))
		if open.isLastOfMany {
			p.noteMore()
		}
	}
}

func (p *pass) openClauses(h *half) *openClauses {
	if h.open != nil {
		return h.open
	}
	h.open = &openClauses{has: map[*clause]bool{}}
	for _, column := range p.feed.DomainColumns() {
		h.open.found = append(h.open.found, p.openOn(h, column)...)
	}
	for _, open := range h.open.found {
		h.open.has[open.clause] = true
	}
	return h.open
}

func (p *pass) openOn(h *half, column *compiler.Column) (found []openClause) {
	var suspects []*clause
	for _, c := range h.clauses {
		if p.space.MayBeOpen(c.rows, column) {
			suspects = append(suspects, c)
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	open := p.space.Open(h.rows, column)
	if !p.hasRow(p.space.And(open, p.space.Or(rowsOf(suspects)...))) {
		return nil
	}
	for _, c := range suspects {
		region, isOpen := p.regionOf(p.space.And(c.rows, open), p.space.WellFormed())
		if !isOpen {
			continue
		}
		if len(found) == mostFindings {
			found[mostFindings-1].isLastOfMany = true
			break
		}
		found = append(found, openClause{clause: c, column: column, region: region})
	}
	return found
}

func openFinding(c *clause, column *compiler.Column, region prove.Region) finding.Finding {
	name := lang.QuoteName(column.Name)
	f := finding.Finding{
		Range: c.Range, Where: compiler.Format(region.Where()), Example: region.Example(),
		Message: fmt.Sprintf("this clause excludes unknown values of %s, so a new one would be dropped unseen", name),
		Related: []finding.Related{{Range: column.Domain.Range, Message: "the known values are listed here"}},
	}
	if c.half.keyword == "include" {
		f.Message = fmt.Sprintf("this clause matches unknown values of %s, but a value must be known before it is included", name)
	}
	if slices.ContainsFunc(f.Example, func(cell finding.Cell) bool { return cell.Column == column.Name && cell.Value.State == value.Null }) {
		f.Related = []finding.Related{{Range: column.Range, Message: "null is unknown here, as the type has no `?`"}}
		f.Help = fmt.Sprintf("if null is expected, declare the column as `%s?`", column.Domain.Name)
		return f
	}
	// The list is the better advice, unless it is long.
	closed := &compiler.And{Terms: []compiler.Predicate{&compiler.IsKnown{Column: column}, c.When}}
	text := compiler.Format(closed)
	if len(column.Domain.Values) <= mostFindings {
		if listed := compiler.Format(prove.ExpandKnown(closed)); shorten(listed) == listed {
			text = listed
		}
	}
	f.Help = fmt.Sprintf("match only known values: `when %s`", shorten(text))
	f.Fixes = []finding.Fix{{Title: "Match only known values of " + name, Edits: []finding.Edit{{Range: c.When.Span(), Text: text}}}}
	return f
}
