package prove

import "slices"

// Neighbours returns for each set, in order, the others that may share a row with it. Those that it
// leaves out share none, so a question about one clause need not look at all the rest.
// That holds only if the lists are complete, which they are not once the budget has run out.
func (s *Space) Neighbours(sets []*Rows) (neighbours [][]int, complete bool) {
	j := join{Space: s, neighbours: make([][]int, len(sets))}
	var members []int
	for i, r := range sets {
		for _, hull := range s.hulls(r) {
			members, j.hulls, j.owners = append(members, len(members)), append(j.hulls, hull), append(j.owners, i)
		}
	}
	j.among(members)
	for i, list := range j.neighbours {
		slices.Sort(list)
		j.neighbours[i] = slices.Compact(list)
	}
	return j.neighbours, !s.exhausted()
}

// hulls returns Rows whose tests, taken as boxes, cover r: one for each side of an `or`, if r has one.
func (s *Space) hulls(r *Rows) (hulls []*Rows) {
	if r == nil {
		return nil
	}
	at := slices.IndexFunc(r.except, func(e *Rows) bool { return len(e.except) > 0 })
	if at < 0 {
		return []*Rows{r}
	}
	top := &Rows{tests: r.tests}
	for _, t := range r.except[at].tests {
		hulls = append(hulls, s.Minus(top, &Rows{tests: []test{t}}))
	}
	for _, term := range r.except[at].except {
		hulls = append(hulls, s.And(top, &Rows{tests: term.tests}))
	}
	return slices.DeleteFunc(hulls, func(hull *Rows) bool { return hull == nil })
}

type join struct {
	*Space
	hulls []*Rows
	// owners has the set that each hull came from.
	owners     []int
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
		if len(groups) < 2 || j.exhausted() {
			continue
		}
		var loose []int
		inGroup, groupOf := make([][]int, len(groups)), groupAt(groups)
		for i, g := range groups {
			inGroup[i] = make([]int, 0, g.size)
		}
		for n, member := range members {
			if set := hulls[n].on(u.axis); set != nil {
				at := groupOf(set)
				inGroup[at] = append(inGroup[at], member)
			} else {
				loose = append(loose, member)
			}
		}
		for _, group := range inGroup {
			j.among(group)
		}
		grouped := slices.Concat(inGroup...)
		for _, member := range loose {
			j.compare(member, grouped)
		}
		j.among(loose)
		return true
	}
	return false
}

func (j *join) compare(member int, others []int) {
	// A pair that is kept costs memory, and a search later on.
	const pairsPerStep, stepsPerLink = 4, 4
	if j.exhausted() {
		return
	}
	j.budget -= len(others) / pairsPerStep
	for _, other := range others {
		if a, b := j.owners[member], j.owners[other]; a != b && boxesMeet(j.hulls[member].tests, j.hulls[other].tests) {
			j.budget -= stepsPerLink
			j.neighbours[a], j.neighbours[b] = append(j.neighbours[a], b), append(j.neighbours[b], a)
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
