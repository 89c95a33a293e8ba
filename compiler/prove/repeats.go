package prove

import (
	"cmp"
	"slices"
)

// dropRepeats uses each exception of r, which cannot hold, to simplify the others. That settles at once
// the cases where cutting would be slowest: a half that is `not` the other, or two versions that share most clauses.
func (s *Space) dropRepeats(r *Rows) *Rows {
	if !slices.ContainsFunc(r.except, func(e *Rows) bool { return len(e.except) > 0 }) {
		return r
	}
	ruledOut := make(map[uint64]*Rows, len(r.except))
	for _, e := range r.except {
		ruledOut[e.fingerprint()] = e
	}
	repeats := func(term *Rows) bool {
		s.budget--
		twin := ruledOut[term.fingerprint()]
		return twin != nil && twin.same(term)
	}
	s.budget -= len(r.except)
	except := slices.Clone(r.except)
	for i, e := range except {
		if slices.ContainsFunc(e.except, repeats) {
			except[i] = s.conjoin(slices.Clone(e.tests), slices.DeleteFunc(slices.Clone(e.except), repeats))
		}
	}
	if slices.Equal(except, r.except) {
		return r
	}
	return s.conjoin(nil, except)
}

// fingerprint is equal for Rows that are the same. It has no random seed, so that proofs take the same steps each time.
func (r *Rows) fingerprint() uint64 {
	if r.hash == 0 {
		mix := func(n uint64) {
			r.hash = (r.hash ^ n) * 0x9e3779b97f4a7c15
			r.hash ^= r.hash >> 29
		}
		var sum uint64
		for _, e := range r.except {
			sum += e.fingerprint()
		}
		mix(sum + 1)
		for _, t := range r.tests {
			for _, run := range t.cells {
				mix(uint64(t.axis)<<32 | uint64(run.from))
				mix(run.word)
			}
		}
	}
	return r.hash
}

// same reports whether two Rows are written alike, but for the order of their exceptions.
func (r *Rows) same(other *Rows) bool {
	sorted := func(except []*Rows) []*Rows {
		return slices.SortedFunc(slices.Values(except), func(a, b *Rows) int { return cmp.Compare(a.fingerprint(), b.fingerprint()) })
	}
	sameTest := func(a, b test) bool { return a.axis == b.axis && a.cells.equal(b.cells) }
	return r == other || slices.EqualFunc(r.tests, other.tests, sameTest) &&
		slices.EqualFunc(sorted(r.except), sorted(other.except), (*Rows).same)
}
