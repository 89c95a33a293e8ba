package lint

import (
	"fmt"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/lang"
)

// checkOverlap finds each pair of clauses, one from each half, that match the same known row.
func checkOverlap(p *pass) {
	count := 0
	for _, included := range p.include.clauses {
		suspects := included.neighboursIn(p.exclude)
		if len(suspects) == 0 || !p.hasRow(p.space.And(included.rows, p.known, p.space.Or(rowsOf(suspects)...))) {
			continue
		}
		for _, excluded := range suspects {
			region, found := p.regionOf(p.space.And(included.rows, excluded.rows), p.known)
			if !found {
				continue
			}
			if count++; count > mostFindings {
				p.noteMore()
				return
			}
			where := compiler.Format(region.Where())
			p.report(finding.Finding{
				Range: included.Range, Where: where, Example: region.Example(),
				Message: fmt.Sprintf("feed %s both excludes and includes %s", lang.QuoteName(p.feed.Name), rowsWhere(where)),
				Related: []finding.Related{{Range: excluded.Range, Message: "this clause excludes them"}},
				Help:    "take these rows out of one of the two clauses; as it is, only the source keeps them out of the target",
			})
		}
	}
}
