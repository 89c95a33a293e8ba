package prove

import (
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

// Values returns the values that rows of r have in a domain column, with null last. One sample stands for all that
// no version lists. If the answer is Unknown there are none, since the list could not be finished.
func (s *Space) Values(r *Rows, column *compiler.Column) ([]value.Value, Answer) {
	at := s.axisOf[column]
	return s.valuesOf(at, s.project(r, at))
}

// ValuesOnlyIn is Values for those that rows of within have only in r.
func (s *Space) ValuesOnlyIn(r, within *Rows, column *compiler.Column) ([]value.Value, Answer) {
	at := s.axisOf[column]
	return s.valuesOf(at, s.project(within, at).minus(s.project(s.Minus(within, r), at)))
}

func (s *Space) valuesOf(axis int, set cells) (values []value.Value, answer Answer) {
	if s.exhausted() {
		return nil, Unknown
	}
	for index := range set.and(s.axes[axis].values()).each() {
		values = append(values, s.axes[axis].sample(index))
	}
	if set.has(nullCell) {
		values = append(values, value.Value{})
	}
	return values, s.answer(values != nil)
}
