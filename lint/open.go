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

// checkOpen finds clauses that decide about values which nobody has seen, such as `country != "England"`.
func checkOpen(p *pass) {
	for _, h := range p.halves() {
		for _, column := range p.feed.DomainColumns() {
			p.checkOpenColumn(h, column)
		}
	}
}

func (p *pass) checkOpenColumn(h *half, column *compiler.Column) {
	suspects := slices.DeleteFunc(slices.Clone(h.clauses), func(c *clause) bool { return !p.space.MayBeOpen(c.rows, column) })
	if len(suspects) == 0 {
		return
	}
	open := p.space.Open(h.rows, column)
	if !p.space.Any(p.space.And(open, p.space.Or(rowsOf(suspects)...))) {
		return
	}
	count := 0
	for _, c := range suspects {
		region, found := p.space.First(p.space.And(c.rows, open), p.space.WellFormed())
		if !found {
			continue
		}
		if count++; count > mostFindings {
			p.noteMore()
			return
		}
		c.open = true
		p.fail(openFinding(c, column, region))
	}
}

func openFinding(c *clause, column *compiler.Column, region prove.Region) finding.Finding {
	name := lang.QuoteName(column.Name)
	f := finding.Finding{
		Code: finding.OpenExclude, Range: c.Range, Where: prove.Format(region.Where()), Example: region.Example(),
		Message: fmt.Sprintf("this clause excludes unknown values of %s, so a new one would be dropped unseen", name),
		Related: []finding.Related{{Range: column.Domain.Range, Message: "the known values are listed here"}},
	}
	if c.half.keyword == "include" {
		f.Code = finding.OpenInclude
		f.Message = fmt.Sprintf("this clause matches unknown values of %s, but a value must be known before it is included", name)
	}
	if slices.ContainsFunc(f.Example, func(cell finding.Cell) bool { return cell.Column == column.Name && cell.Value.State == value.Null }) {
		f.Related = []finding.Related{{Range: column.Range, Message: "null is unknown here, as the type has no `?`"}}
		f.Help = fmt.Sprintf("if null is expected, declare the column as `%s?`", column.Domain.Name)
		return f
	}
	// The list is the better advice, unless it is long.
	closed := &compiler.And{Terms: []compiler.Predicate{&compiler.IsKnown{Column: column}, c.When}}
	text := prove.Format(closed)
	if len(column.Domain.Values) <= mostFindings {
		if listed := prove.Format(prove.ExpandKnown(closed)); shorten(listed) == listed {
			text = listed
		}
	}
	f.Help = fmt.Sprintf("match only known values: `when %s`", shorten(text))
	f.Fixes = []finding.Fix{{Title: "Match only known values of " + name, Edits: []finding.Edit{{Range: c.When.Span(), Text: text}}}}
	return f
}
