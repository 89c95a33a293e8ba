package prove

import (
	"cmp"
	"slices"
)

// usage is how much the clauses test one axis.
type usage struct {
	axis, clauses int
	// weight favours short clauses, which are the nearest to deciding something.
	weight int
}

// usages returns the axes that the clauses test at their tops, in order.
func (s *Space) usages(clauses []*Rows) []usage {
	const longest = 20
	usages := make([]usage, len(s.axes))
	s.budget -= len(usages) / 8
	for _, clause := range clauses {
		s.budget -= len(clause.tests)
		for _, t := range clause.tests {
			u := &usages[t.axis]
			u.axis, u.clauses, u.weight = t.axis, u.clauses+1, u.weight+1<<(longest-min(longest, clause.length()))
		}
	}
	return slices.DeleteFunc(usages, func(u usage) bool { return u.clauses == 0 })
}

func (r *Rows) length() int { return len(r.tests) + len(r.except) }

// widelyUsed returns the axes that at least half of the clauses test, the most used first.
func (s *Space) widelyUsed(clauses []*Rows) []usage {
	usages := slices.DeleteFunc(s.usages(clauses), func(u usage) bool { return 2*u.clauses < len(clauses) })
	slices.SortStableFunc(usages, func(a, b usage) int { return b.clauses - a.clauses })
	return usages
}

// cleanCut looks for a way to cut an axis in two that no clause's test straddles. Gates that people
// write, a case at a time, nearly always have one, and it halves the work.
func (s *Space) cleanCut(r *Rows, clauses []*Rows) (axis int, parts []cells) {
	for _, u := range s.widelyUsed(clauses) {
		groups := s.groups(clauses, u.axis)
		if parts := s.freePart(r, u.axis, groups); parts != nil {
			return u.axis, parts
		}
		if len(groups) < 2 {
			continue
		}
		var spans []span
		taken := 0
		for _, g := range groups[:len(groups)-1] {
			spans, taken = append(spans, g.spans...), taken+len(g.members)
			if 2*taken >= u.clauses {
				break
			}
		}
		half := cellsOf(spans...)
		return u.axis, []cells{half, s.box[u.axis].minus(half)}
	}
	return 0, nil
}

// freePart returns the cells that escape every exception that tests an axis, if no other cells could do better.
func (s *Space) freePart(r *Rows, axis int, groups []group) []cells {
	var spans []span
	for _, g := range groups {
		spans = append(spans, g.spans...)
	}
	free := s.box[axis].minus(cellsOf(spans...))
	if free == nil || slices.ContainsFunc(r.except, func(e *Rows) bool { return e.on(axis) == nil && e.mentionsBelow(axis) }) {
		return nil
	}
	return []cells{free}
}

// heaviestCut cuts along the shortest clause that tests the axis with the most weight.
func (s *Space) heaviestCut(clauses []*Rows) (axis int, parts []cells) {
	axis = slices.MaxFunc(s.usages(clauses), func(a, b usage) int { return cmp.Compare(a.weight, b.weight) }).axis
	var shortest *Rows
	for _, clause := range clauses {
		if (shortest == nil || clause.length() < shortest.length()) && clause.on(axis) != nil {
			shortest = clause
		}
	}
	return axis, []cells{s.box[axis].minus(shortest.on(axis)), shortest.on(axis)}
}

// group is clauses that are linked by sharing cells of one axis, and the cells that they cover.
type group struct {
	members []int
	spans   []span
}

// groups sorts the clauses that test an axis into as many groups as have no cell in common.
func (s *Space) groups(clauses []*Rows, axis int) []group {
	type owned struct {
		span
		clause int
	}
	var pieces []owned
	var spans []span
	leader := make([]int, len(clauses))
	for i, clause := range clauses {
		leader[i], spans = i, clause.on(axis).appendSpans(spans[:0])
		for _, span := range spans {
			pieces = append(pieces, owned{span, i})
		}
	}
	s.budget -= len(pieces)
	slices.SortFunc(pieces, func(a, b owned) int { return a.low - b.low })
	find := func(i int) int {
		for leader[i] != i {
			i, leader[i] = leader[i], leader[leader[i]]
		}
		return i
	}
	// Overlapping pieces join into stretches, and their clauses under one leader.
	joined := pieces[:0]
	for _, piece := range pieces {
		if last := len(joined) - 1; last >= 0 && piece.low < joined[last].high {
			joined[last].high = max(joined[last].high, piece.high)
			leader[find(piece.clause)] = find(joined[last].clause)
		} else {
			joined = append(joined, piece)
		}
	}
	var groups []group
	number := make([]int, len(clauses))
	for _, piece := range joined {
		first := find(piece.clause)
		if number[first] == 0 {
			groups = append(groups, group{})
			number[first] = len(groups)
		}
		groups[number[first]-1].spans = append(groups[number[first]-1].spans, piece.span)
	}
	for i := range clauses {
		if n := number[find(i)]; n > 0 {
			groups[n-1].members = append(groups[n-1].members, i)
		}
	}
	return groups
}
