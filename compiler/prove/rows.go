package prove

import "slices"

// Rows is a set of rows of one Space: those that pass all of some tests and are in none of some other
// sets. That one form gives and, or and not, and it shows at its top where a clause can hold at all.
// Nil is no rows. Rows never change once made.
type Rows struct {
	// tests are in the order of their axes. Each allows some, but not all, of what the box has left.
	tests  []test
	except []*Rows
	// hash is the fingerprint, once that is needed.
	hash uint64
}

type test struct {
	axis  int
	cells cells
}

func (r *Rows) isEverything() bool { return len(r.tests) == 0 && len(r.except) == 0 }

// on returns what the top of r allows on an axis, or nil if it has no test there.
func (r *Rows) on(axis int) cells {
	for _, t := range r.tests {
		if t.axis == axis {
			return t.cells
		}
	}
	return nil
}

func (r *Rows) mentions(axis int) bool { return r.on(axis) != nil || r.mentionsBelow(axis) }

func (r *Rows) mentionsBelow(axis int) bool {
	return slices.ContainsFunc(r.except, func(e *Rows) bool { return e.mentions(axis) })
}

func (s *Space) rows(axis int, set cells) *Rows { return s.conjoin([]test{{axis, set}}, nil) }

// And returns the rows that are in all of the sets.
func (s *Space) And(sets ...*Rows) *Rows {
	count := 0
	for _, r := range sets {
		if r == nil {
			return nil
		}
		count += len(r.tests)
	}
	tests := make([]test, 0, count)
	var except []*Rows
	for _, r := range sets {
		tests, except = append(tests, r.tests...), append(except, r.except...)
	}
	return s.conjoin(tests, except)
}

// Or returns the rows that are in any of the sets.
func (s *Space) Or(sets ...*Rows) *Rows { return s.Not(s.conjoin(nil, slices.Clone(sets))) }

// Not returns the rows that are not in r.
func (s *Space) Not(r *Rows) *Rows { return s.conjoin(nil, []*Rows{r}) }

// Minus returns the rows of r that are in none of the other sets.
func (s *Space) Minus(r *Rows, others ...*Rows) *Rows {
	if r == nil {
		return nil
	}
	return s.conjoin(slices.Clone(r.tests), slices.Concat(r.except, others))
}

// conjoin returns Rows in their simplest form within the box. It takes over both slices.
func (s *Space) conjoin(tests []test, except []*Rows) *Rows {
	s.budget -= len(tests) + len(except)
	kept := except[:0]
	var lifted []*Rows
	for _, e := range except {
		switch {
		case e == nil:
		case e.isEverything():
			return nil
		case len(e.tests) == 1 && len(e.except) == 0:
			t := e.tests[0]
			tests = append(tests, test{t.axis, s.box[t.axis].minus(t.cells)})
			s.budget -= len(tests[len(tests)-1].cells)
		case len(e.tests) == 0 && len(e.except) == 1:
			tests, lifted = append(tests, e.except[0].tests...), append(lifted, e.except[0].except...)
		default:
			kept = append(kept, e)
		}
	}
	tests, possible := s.merge(tests)
	if !possible {
		return nil
	}
	return &Rows{tests: tests, except: append(kept, lifted...)}
}

// merge leaves one test for each axis that any of them narrows.
func (s *Space) merge(tests []test) (merged []test, possible bool) {
	slices.SortFunc(tests, func(a, b test) int { return a.axis - b.axis })
	merged = tests[:0]
	for len(tests) > 0 {
		t, n := tests[0], 1
		for n < len(tests) && tests[n].axis == t.axis {
			n++
		}
		if n > 1 {
			sets := make([]cells, n)
			for i := range sets {
				sets[i] = tests[i].cells
			}
			t.cells = fold(sets, cells.and)
		}
		if t.cells == nil {
			return nil, false
		}
		if !t.cells.equal(s.box[t.axis]) {
			merged = append(merged, t)
		}
		tests = tests[n:]
	}
	return merged, true
}

// restrict simplifies r, which was in its simplest form when the trail had the given length.
func (s *Space) restrict(r *Rows, since int) *Rows {
	s.budget--
	changed := false
	for _, t := range r.tests {
		if s.narrowedAt[t.axis] <= since {
			continue
		}
		box := s.box[t.axis]
		s.budget -= min(len(t.cells), len(box)) / 2
		if !t.cells.meets(box) {
			return nil
		}
		changed = changed || !t.cells.within(box) || t.cells.equal(box)
	}
	var except []*Rows
	copied := false
	for i, e := range r.except {
		left := s.restrict(e, since)
		if left != e && !copied {
			except, copied = slices.Clone(r.except[:i]), true
		}
		if left != nil && copied {
			if left.isEverything() {
				return nil
			}
			except = append(except, left)
		}
	}
	if !changed && !copied {
		return r
	}
	if !copied {
		except = slices.Clone(r.except)
	}
	tests := slices.Clone(r.tests)
	for i, t := range tests {
		if s.narrowedAt[t.axis] > since {
			tests[i].cells = t.cells.and(s.box[t.axis])
		}
	}
	return s.conjoin(tests, except)
}

// moved returns r with its tests of one axis on another.
func (s *Space) moved(r *Rows, from, to int) *Rows {
	if r == nil {
		return nil
	}
	tests, except := slices.Clone(r.tests), make([]*Rows, len(r.except))
	for i := range tests {
		if tests[i].axis == from {
			tests[i].axis = to
		}
	}
	for i, e := range r.except {
		except[i] = s.moved(e, from, to)
	}
	return s.conjoin(tests, except)
}
