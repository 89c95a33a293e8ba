package prove

import (
	"iter"

	"gatec/compiler"
	"gatec/compiler/value"
)

// DomainColumns returns the columns that have a domain in some version of the feed, each in its newest version.
func (s *Space) DomainColumns() (columns []*compiler.Column) {
	for _, a := range s.axes {
		if a.hasDomain {
			columns = append(columns, a.column())
		}
	}
	return columns
}

// KnownToSome returns the rows in which each value is known to some version of the feed.
func (s *Space) KnownToSome() *Rows { return s.boxOf(func(a *axis) cells { return a.familiar }) }

// ValuesIn returns the values that rows of r have in a domain column, with null last. One sample stands for all that no version lists.
func (s *Space) ValuesIn(r *Rows, column *compiler.Column) iter.Seq[value.Value] {
	at := s.axisOf[column]
	set := s.project(r, at)
	return func(yield func(value.Value) bool) {
		for index := range set.and(s.axes[at].values()).each() {
			if !yield(s.axes[at].sample(index)) {
				return
			}
		}
		if set.has(nullCell) {
			yield(value.Value{})
		}
	}
}

// ValuesOnlyIn returns the values of a domain column for which all rows of within are in r.
func (s *Space) ValuesOnlyIn(r, within *Rows, column *compiler.Column) (values []value.Value) {
	elsewhere := map[value.Value]bool{}
	for v := range s.ValuesIn(s.Minus(within, r), column) {
		elsewhere[v] = true
	}
	for v := range s.ValuesIn(within, column) {
		if !elsewhere[v] {
			values = append(values, v)
		}
	}
	return values
}
