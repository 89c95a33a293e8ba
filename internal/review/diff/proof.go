package diff

import "gatec/compiler/prove"

// proof is a space that remembers whether any search of it ran out of budget. What it then seemed to show is unproved.
type proof struct {
	*prove.Space
	unproved bool
}

// has reports whether some row is found.
func (p *proof) has(rows *prove.Rows) bool {
	answer := p.Search(rows)
	p.unproved = p.unproved || answer == prove.Unknown
	return answer == prove.Found
}

// differ reports whether two sets have different rows among the given ones.
func (p *proof) differ(a, b, given *prove.Rows) bool {
	return p.has(p.Minus(p.And(a, given), b)) || p.has(p.Minus(p.And(b, given), a))
}
