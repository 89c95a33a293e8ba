package prove

import (
	"iter"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Exhausted reports whether the budget has run out. New code reads an Answer.
func (s *Space) Exhausted() bool { return s.exhausted() }

// Any is Search, with Unknown as false.
func (s *Space) Any(r *Rows) bool { return s.Search(r) == Found }

// Regions is Cover, with Unknown as false.
func (s *Space) Regions(r, given *Rows, limit int) (regions []Region, more bool) {
	regions, rest := s.Cover(r, given, limit)
	return regions, rest == Found
}

// First is SearchRegion, with Unknown as false.
func (s *Space) First(r, given *Rows) (Region, bool) {
	region, answer := s.SearchRegion(r, given)
	return region, answer == Found
}

// ValuesIn is Values, without its Answer.
func (s *Space) ValuesIn(r *Rows, column *compiler.Column) iter.Seq[value.Value] {
	values, _ := s.Values(r, column)
	return slices.Values(values)
}
