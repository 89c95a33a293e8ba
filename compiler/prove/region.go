package prove

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/value"
)

// Region is rows that one `and` of tests describes, a test for each column.
type Region struct {
	space *Space
	box   box
	// given is the box that the reader takes for granted.
	given box
}

// Cover covers the rows of r that pass the tests of given, such as the known rows, with regions that
// are each as large as it can make them. It stops at limit, and then says whether rows are left.
// The regions are true whatever that answer is.
func (s *Space) Cover(r, given *Rows, limit int) (regions []Region, rest Answer) {
	if r == nil || given == nil {
		return nil, s.answer(false)
	}
	defer s.undo(len(s.trail))
	r = s.assume(given.tests, r)
	outside := s.Not(r)
	for {
		found := s.find(r)
		if found == nil || len(regions) == limit {
			return regions, s.answer(found != nil)
		}
		s.grow(found, outside)
		regions = append(regions, Region{s, found, slices.Clone(s.box)})
		r = s.Minus(r, s.rowsOf(found))
	}
}

// SearchRegion is Search within given. If the answer is Found, it returns one region of those rows too.
func (s *Space) SearchRegion(r, given *Rows) (Region, Answer) {
	regions, rest := s.Cover(r, given, 1)
	if len(regions) == 0 {
		return Region{}, rest
	}
	return regions[0], Found
}

func (s *Space) rowsOf(b box) *Rows {
	tests := make([]test, len(b))
	for axis, set := range b {
		tests[axis] = test{axis, set}
	}
	return s.conjoin(tests, nil)
}

// grow widens a box as far as it stays clear of outside: first by whole columns, which shortens
// its description, and then by cells.
func (s *Space) grow(b box, outside *Rows) {
	for _, byCells := range []bool{false, true} {
		for axis, set := range b {
			if set.equal(s.box[axis]) || s.axes[axis].columns == nil || s.exhausted() {
				continue
			}
			b[axis] = s.box[axis]
			intruders := s.And(s.rowsOf(b), outside)
			if byCells {
				b[axis] = s.box[axis].minus(s.project(intruders, axis))
			} else if s.find(intruders) != nil {
				b[axis] = set
			}
			if s.exhausted() {
				b[axis] = set
			}
		}
	}
}

// project returns the cells that rows of r have on an axis. It halves the cells that are still in
// doubt, so that each search has fewer clauses to look at.
func (s *Space) project(r *Rows, axis int) cells {
	defer s.undo(len(s.trail))
	r = s.assumeTests(r)
	found := s.find(r)
	if found == nil {
		return nil
	}
	set, doubtful := found[axis], s.box[axis].minus(found[axis]).appendSpans(nil)
	if len(doubtful) == 0 {
		return set
	}
	low, high := doubtful[0].low, doubtful[len(doubtful)-1].high
	for _, half := range []span{{low, (low + high) / 2}, {(low + high) / 2, high}} {
		if part := cellsOf(half).and(s.box[axis]).minus(set); part != nil {
			set = set.or(s.project(&Rows{tests: []test{{axis, part}}, except: r.except}, axis))
		}
	}
	return set
}

// Rows returns the rows of the region.
func (r Region) Rows() *Rows { return r.space.rowsOf(r.box) }

// Where returns a predicate that, among the given rows, holds for just those of the region. Its
// `is known` speaks of the newest version of the feed.
func (r Region) Where() compiler.Predicate {
	var terms []compiler.Predicate
	for at, set := range r.box {
		if a := r.space.axes[at]; a.columns != nil && !set.equal(r.given[at]) {
			terms = append(terms, a.describe(set, r.given[at]))
		}
	}
	return allOf(terms...)
}

// Example returns one row of the region. It leaves out columns that no predicate names, unless their value is unknown.
func (r Region) Example() []finding.Cell {
	row := []finding.Cell{}
	for at, set := range r.box {
		a := r.space.axes[at]
		if a.columns == nil {
			continue
		}
		if index := a.pick(set); a.mentioned || !a.usual.has(index) {
			row = append(row, a.cellOf(index))
		}
	}
	return row
}

func (a *axis) cellOf(index int) finding.Cell {
	column, sample := a.column(), a.sample(index)
	if sample.State == value.Valid {
		sample = column.Type.Read(sample.Text)
	}
	return column.Cell(sample)
}

// Lead returns the first domain column that the region narrows, and where its domain lists the value in the example.
func (r Region) Lead() (*compiler.Column, compiler.Literal) {
	for at, set := range r.box {
		a := r.space.axes[at]
		if a.columns == nil || a.column().Domain == nil || set.equal(r.given[at]) {
			continue
		}
		sample, domain := a.sample(a.pick(set)), a.column().Domain
		if index, ok := domain.Index(sample.Text); ok && sample.State == value.Valid {
			return a.column(), domain.Values[index]
		}
	}
	return nil, compiler.Literal{}
}
