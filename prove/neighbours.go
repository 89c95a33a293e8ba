package prove

import "slices"

// Neighbours returns for each set, in order, the others that may share a row with it. Those that it
// leaves out share none, so a question about one clause need not look at all the rest.
func (s *Space) Neighbours(sets []*Rows) [][]int {
	j := join{Space: s, hulls: make([]*Rows, len(sets)), neighbours: make([][]int, len(sets))}
	var members []int
	for i, r := range sets {
		if j.hulls[i] = s.hull(r); j.hulls[i] != nil {
			members = append(members, i)
		}
	}
	j.among(members)
	for _, list := range j.neighbours {
		slices.Sort(list)
	}
	return j.neighbours
}

// hull returns a box around r.
func (s *Space) hull(r *Rows) *Rows {
	if r == nil || len(r.except) == 0 {
		return r
	}
	tests := slices.Clone(r.tests)
	for _, choice := range r.except {
		tests = append(tests, s.hullOfTerms(choice)...)
	}
	return s.conjoin(tests, nil)
}

// hullOfTerms returns tests that every row outside choice passes.
func (s *Space) hullOfTerms(choice *Rows) (tests []test) {
	if len(choice.tests) > 0 {
		return nil
	}
	var hulls []*Rows
	for _, term := range choice.except {
		if hull := s.hull(term); hull != nil {
			hulls = append(hulls, hull)
		}
	}
	for _, u := range s.usages(hulls) {
		if u.clauses == len(hulls) {
			sets := make([]cells, len(hulls))
			for i, hull := range hulls {
				sets[i] = hull.on(u.axis)
			}
			tests = append(tests, test{u.axis, fold(sets, cells.or)})
		}
	}
	return tests
}

type join struct {
	*Space
	hulls      []*Rows
	neighbours [][]int
}

// among links the members whose hulls meet, comparing pairs only where no axis keeps groups apart.
func (j *join) among(members []int) {
	const fewEnough = 16
	if len(members) <= fewEnough || !j.divide(members) {
		for n, member := range members {
			j.compare(member, members[:n])
		}
	}
}

func (j *join) divide(members []int) bool {
	hulls := make([]*Rows, len(members))
	for n, member := range members {
		hulls[n] = j.hulls[member]
	}
	for _, u := range j.widelyUsed(hulls) {
		groups := j.groups(hulls, u.axis)
		if len(groups) < 2 || j.Exhausted() {
			continue
		}
		var grouped, loose []int
		for _, g := range groups {
			for n, at := range g.members {
				g.members[n] = members[at]
			}
			grouped = append(grouped, g.members...)
			j.among(g.members)
		}
		for n, member := range members {
			if hulls[n].on(u.axis) == nil {
				loose = append(loose, member)
				j.compare(member, grouped)
			}
		}
		j.among(loose)
		return true
	}
	return false
}

func (j *join) compare(member int, others []int) {
	// A pair that is kept costs memory, and a search later on.
	const pairsPerStep, stepsPerLink = 4, 4
	if j.Exhausted() {
		return
	}
	j.budget -= len(others) / pairsPerStep
	for _, other := range others {
		if boxesMeet(j.hulls[member].tests, j.hulls[other].tests) {
			j.budget -= stepsPerLink
			j.neighbours[member], j.neighbours[other] = append(j.neighbours[member], other), append(j.neighbours[other], member)
		}
	}
}

func boxesMeet(a, b []test) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].axis < b[0].axis:
			a = a[1:]
		case a[0].axis > b[0].axis:
			b = b[1:]
		case !a[0].cells.meets(b[0].cells):
			return false
		default:
			a, b = a[1:], b[1:]
		}
	}
	return true
}
