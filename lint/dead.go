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

// deadClauses returns those of a half that match no row on which its answer matters.
// An open clause is not among them: it has an error already.
func (p *pass) deadClauses(h *half) map[*clause]bool {
	if h.dead != nil {
		return h.dead
	}
	h.dead = map[*clause]bool{}
	open, judged := p.openClauses(h), p.judged(h)
	for _, c := range h.clauses {
		if !open.has[c] && p.isEmpty(p.space.And(c.rows, judged)) {
			h.dead[c] = true
		}
	}
	return h.dead
}

func checkDead(p *pass) {
	for _, h := range p.writtenHalves() {
		dead := p.deadClauses(h)
		for _, c := range h.clauses {
			if !dead[c] {
				continue
			}
			f := finding.Finding{Range: c.Range, Message: "this clause matches no row", Help: "correct it or remove it"}
			if p.hasRow(c.rows) {
				f.Message = "this clause matches no known row"
				f.Help = "correct it or remove it; if it is about nulls, give the column's type a `?`"
			}
			p.report(f)
		}
	}
}
