package prove

import (
	"math/big"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// orderedScale cuts a discrete type wherever some test changes its answer. No cell is empty, which is
// how `<= 4.99` and `>= 5` come to leave no gap.
type orderedScale struct {
	ordinals
	// cuts holds the least ordinal of each cell, and then the one after the last.
	cuts   []*big.Int
	listed map[*compiler.Domain]cells
}

// stretch is the ordinals from low up to, but not including, high.
type stretch struct{ low, high *big.Int }

func newOrderedScale(columns []*compiler.Column, domains []*compiler.Domain, tests []compiler.Predicate) *orderedScale {
	s := &orderedScale{ordinals: ordinalsOf(columns[0].Type), listed: map[*compiler.Domain]cells{}}
	for _, column := range columns[1:] {
		s.ordinals = s.shared(ordinalsOf(column.Type))
	}
	stretches := []stretch{{s.least, plus(s.most, 1)}}
	if s.Kind == value.Bool {
		stretches = append(stretches, stretch{s.least, s.most})
	}
	for _, domain := range domains {
		stretches = append(stretches, s.points(domain.Values)...)
	}
	for _, test := range tests {
		stretches = append(stretches, s.stretches(test)...)
	}
	for _, stretch := range stretches {
		s.cuts = append(s.cuts, stretch.low, stretch.high)
	}
	slices.SortFunc(s.cuts, (*big.Int).Cmp)
	s.cuts = slices.CompactFunc(s.cuts, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
	return s
}

// between adds the ordinals from low to high that the type has, if any.
func (s *orderedScale) between(stretches []stretch, low, high *big.Int) []stretch {
	if low.Cmp(high) > 0 || low.Cmp(s.most) > 0 || high.Cmp(s.least) < 0 {
		return stretches
	}
	return append(stretches, stretch{s.clamp(low), plus(s.clamp(high), 1)})
}

func (s *orderedScale) points(literals []compiler.Literal) (stretches []stretch) {
	for _, literal := range literals {
		floor, ceiling := s.around(literal.Text)
		stretches = s.between(stretches, ceiling, floor)
	}
	return stretches
}

func (s *orderedScale) stretches(test compiler.Predicate) []stretch {
	switch test := test.(type) {
	case *compiler.In:
		return s.points(test.Values)
	case *compiler.Interval:
		low, high := s.ends(test)
		return s.between(nil, low, high)
	default:
		return nil
	}
}

// ends returns the least and the greatest ordinal that an interval allows.
func (o ordinals) ends(interval *compiler.Interval) (low, high *big.Int) {
	low, high = o.least, o.most
	if bound := interval.Low; bound != nil {
		floor, ceiling := o.around(bound.Text)
		low = ceiling
		if bound.Open {
			low = plus(floor, 1)
		}
	}
	if bound := interval.High; bound != nil {
		floor, ceiling := o.around(bound.Text)
		high = floor
		if bound.Open {
			high = plus(ceiling, -1)
		}
	}
	return low, high
}

func (s *orderedScale) end() int { return firstValueCell + len(s.cuts) - 1 }

func (s *orderedScale) covering(stretches []stretch) cells {
	spans := make([]span, len(stretches))
	for i, stretch := range stretches {
		low, _ := slices.BinarySearchFunc(s.cuts, stretch.low, (*big.Int).Cmp)
		high, _ := slices.BinarySearchFunc(s.cuts, stretch.high, (*big.Int).Cmp)
		spans[i] = span{firstValueCell + low, firstValueCell + high}
	}
	return cellsOf(spans...)
}

func (s *orderedScale) matching(test compiler.Predicate) cells { return s.covering(s.stretches(test)) }

func (s *orderedScale) listedIn(domain *compiler.Domain) cells {
	if _, ok := s.listed[domain]; !ok {
		s.listed[domain] = s.covering(s.points(domain.Values))
	}
	return s.listed[domain]
}

// limits returns the least and the greatest ordinal of a span.
func (s *orderedScale) limits(of span) (low, high *big.Int) {
	return s.cuts[of.low-firstValueCell], plus(s.cuts[of.high-firstValueCell], -1)
}

func (s *orderedScale) sample(index int) string {
	low, high := s.limits(span{index, index + 1})
	return s.text(ordinals{least: low, most: high}.clamp(s.plain()))
}

func (s *orderedScale) isOpen(set cells) bool {
	return s.Kind != value.Bool && set.has(firstValueCell) && set.has(s.end()-1)
}

func (s *orderedScale) describe(column *compiler.Column, set cells) compiler.Predicate {
	const longestList = 3
	var texts []string
	var intervals []compiler.Predicate
	for _, span := range set.appendSpans(nil) {
		low, high := s.limits(span)
		if plus(low, longestList).Cmp(high) > 0 {
			for n := low; n.Cmp(high) <= 0; n = plus(n, 1) {
				texts = append(texts, s.text(n))
			}
			continue
		}
		interval := &compiler.Interval{Column: column}
		if span.low > firstValueCell || span.high == s.end() {
			interval.Low = s.bound(low, -1)
		}
		if span.high < s.end() {
			interval.High = s.bound(high, 1)
		}
		intervals = append(intervals, interval)
	}
	return anyOf(append([]compiler.Predicate{oneOf(column, texts)}, intervals...)...)
}

// bound writes one end of an interval in its rounder form: `< 5.00` and not `<= 4.99`.
func (s *orderedScale) bound(last *big.Int, outward int64) *compiler.Bound {
	const radix = 10
	beyond := plus(last, outward)
	if s.Kind != value.Date && s.clamp(beyond) == beyond && new(big.Int).Rem(beyond, big.NewInt(radix)).Sign() == 0 {
		return &compiler.Bound{Text: s.text(beyond), Open: true}
	}
	return &compiler.Bound{Text: s.text(last)}
}
