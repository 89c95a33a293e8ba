package lint

import (
	"maps"
	"slices"

	"gatec/compiler/finding"
	"gatec/compiler/prove"
)

// checkRedundant finds clauses that the rest of their half covers. It goes from last to first and
// leaves out what it has found, so all that it reports can be removed together.
func checkRedundant(p *pass) {
	count := 0
	for _, h := range p.writtenHalves() {
		judged, open := p.judged(h), p.openClauses(h)
		removable := maps.Clone(p.deadClauses(h))
		for _, c := range slices.Backward(h.clauses) {
			others := slices.DeleteFunc(c.neighboursIn(h), func(other *clause) bool { return removable[other] })
			if removable[c] || open.has[c] || len(others) == 0 {
				continue
			}
			rows := p.space.And(c.rows, judged)
			if !p.isEmpty(p.space.Minus(rows, rowsOf(others)...)) {
				continue
			}
			if count++; count > mostFindings {
				p.noteMore()
				return
			}
			removable[c] = true
			p.report(finding.Finding{
				Range: c.Range, Related: p.cover(rows, others),
				Message: "other clauses of the " + h.keyword + " half already match every row that this one does",
				Help:    "remove it, or correct it if it was meant to match more",
			})
		}
	}
}

// cover points at one clause that has all of the rows, or else at a few that have some.
func (p *pass) cover(rows *prove.Rows, others []*clause) (related []finding.Related) {
	const mostTried, mostShown = 20, 3
	for _, other := range others[:min(len(others), mostTried)] {
		if p.isEmpty(p.space.Minus(rows, other.rows)) {
			return []finding.Related{{Range: other.Range, Message: "this clause matches them all"}}
		}
		if len(related) < mostShown && p.hasRow(p.space.And(rows, other.rows)) {
			related = append(related, finding.Related{Range: other.Range, Message: "this clause matches some of them"})
		}
	}
	return related
}
