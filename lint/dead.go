package lint

import (
	"gatec/compiler/finding"
	"gatec/compiler/prove"
)

// judged returns the rows on which a half's answer matters. The target gate stops unknown rows anyway, but the source's does not.
func (p *pass) judged(h *half) *prove.Rows {
	if h == p.include {
		return p.known
	}
	return p.space.WellFormed()
}

// checkDead finds clauses that match nothing.
func checkDead(p *pass) {
	for _, h := range p.halves() {
		judged := p.judged(h)
		for _, c := range h.clauses {
			if c.open || p.space.Any(p.space.And(c.rows, judged)) {
				continue
			}
			c.spare = true
			f := finding.Finding{Code: finding.DeadClause, Range: c.Range, Message: "this clause matches no row", Help: "correct it or remove it"}
			if p.space.Any(c.rows) {
				f.Message, f.Help = "this clause matches no known row", "correct it or remove it; if it is about nulls, give the column's type a `?`"
			}
			p.warn(f)
		}
	}
}
