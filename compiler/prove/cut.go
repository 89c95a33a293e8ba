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
		count, taken := 0, 0
		for ; count < len(groups)-1 && 2*taken < u.clauses; count++ {
			taken += groups[count].size
		}
		half := covered(groups[:count])
		return u.axis, []cells{half, s.box[u.axis].minus(half)}
	}
	return 0, nil
}

// freePart returns the cells that escape every exception that tests an axis, if no other cells could do better.
func (s *Space) freePart(r *Rows, axis int, groups []group) []cells {
	free := s.box[axis].minus(covered(groups))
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
