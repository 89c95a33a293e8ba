package prove

import "slices"

// box is a set of cells for each axis, and stands for every row that they make.
type box []cells

// change is what an axis had before it was narrowed.
type change struct {
	test
	narrowedAt int
}

// find returns a box that lies wholly in r, or nil.
func (s *Space) find(r *Rows) box {
	defer s.undo(len(s.trail))
	if !s.search(r) {
		return nil
	}
	return append(box{}, s.box...)
}

// search narrows the box until all of it is in r. If it cannot, it leaves the box as it was.
func (s *Space) search(r *Rows) bool {
	start := len(s.trail)
	r = s.assumeTests(r)
	found := r != nil && !s.exhausted() && (r.isEverything() || s.branch(r))
	if !found {
		s.undo(start)
	}
	return found
}

// assumeTests narrows the box until r has no test at its top, and returns what is left of r.
func (s *Space) assumeTests(r *Rows) *Rows {
	for r != nil && len(r.tests) > 0 && !s.exhausted() {
		r = s.assume(r.tests, &Rows{except: r.except})
	}
	return r
}

// assume narrows the box to pass some tests, and returns what is left of r.
func (s *Space) assume(tests []test, r *Rows) *Rows {
	since := len(s.trail)
	for _, t := range tests {
		s.trail = append(s.trail, change{test{t.axis, s.box[t.axis]}, s.narrowedAt[t.axis]})
		s.box[t.axis], s.narrowedAt[t.axis] = t.cells, len(s.trail)
	}
	return s.restrict(r, since)
}

func (s *Space) undo(length int) {
	for _, c := range slices.Backward(s.trail[length:]) {
		s.box[c.axis], s.narrowedAt[c.axis] = c.cells, c.narrowedAt
	}
	s.trail = s.trail[:length]
}

// branch searches Rows that have no test at their top.
func (s *Space) branch(r *Rows) bool {
	if simpler := s.dropRepeats(r); simpler != r {
		return s.search(simpler)
	}
	clauses := topClauses(nil, r)
	axis, parts := s.cleanCut(r, clauses)
	if parts == nil {
		if choice := soleChoice(r); choice >= 0 {
			return s.tryEachTerm(r, choice)
		}
		axis, parts = s.heaviestCut(clauses)
	}
	return slices.ContainsFunc(parts, func(part cells) bool {
		return s.search(&Rows{tests: []test{{axis, part}}, except: r.except})
	})
}

// topClauses collects the first Rows with tests on each path down from r.
func topClauses(clauses []*Rows, r *Rows) []*Rows {
	for _, e := range r.except {
		if len(e.tests) > 0 {
			clauses = append(clauses, e)
		} else {
			clauses = topClauses(clauses, e)
		}
	}
	return clauses
}

// soleChoice returns the place of the only exception that amounts to an `or` of several clauses, or -1.
func soleChoice(r *Rows) int {
	isChoice := func(e *Rows) bool { return len(e.except) > 1 }
	at := slices.IndexFunc(r.except, isChoice)
	if at < 0 || slices.ContainsFunc(r.except[at+1:], isChoice) {
		return -1
	}
	return at
}

// tryEachTerm searches each side of an `or` in turn. That takes one pass for each clause, where cutting
// columns would meet the same clauses again and again if they have no column in common.
func (s *Space) tryEachTerm(r *Rows, at int) bool {
	choice := r.except[at]
	rest := &Rows{except: slices.Concat(r.except[:at], r.except[at+1:])}
	if len(choice.tests) > 0 && s.search(s.Minus(rest, &Rows{tests: choice.tests})) {
		return true
	}
	return slices.ContainsFunc(choice.except, func(term *Rows) bool { return !s.exhausted() && s.search(s.And(term, rest)) })
}
