package prove

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Gate is what a target's SQL tests: a row passes if it matches any of Clauses and all of Known.
type Gate struct {
	Clauses []compiler.Clause
	// Known lists the admitted values of each domain column that the clauses do not confine by themselves.
	Known []compiler.Predicate
}

// Predicate returns the whole gate as one predicate.
func (g Gate) Predicate() compiler.Predicate {
	return allOf(append([]compiler.Predicate{anyOf(Predicates(g.Clauses)...)}, g.Known...)...)
}

// TargetGate returns a gate that passes the rows that the include half matches and whose domain columns
// are known. Its tests of a domain column are In and IsNull, never negated, and list only values that
// some passing row has, sorted. So excluding a new value leaves the gate as it was.
func TargetGate(feed *compiler.Feed) Gate {
	include := *feed
	include.Exclude, include.AllowedGaps = compiler.Half{}, nil
	s := NewSpace(&include)
	known := s.knownIn(feed, true)
	clauses := s.Each(Predicates(feed.Include.Clauses))
	admitted := map[*compiler.Column]cells{}
	for _, column := range feed.Columns {
		if column.Domain != nil {
			admitted[column] = s.admittedValues(clauses, known, column)
		}
	}
	list := func(column *compiler.Column, p compiler.Predicate) compiler.Predicate {
		set := s.cellsOf(column, p).and(admitted[column])
		if set != nil && set.equal(admitted[column]) {
			return &compiler.Constant{Value: true}
		}
		return s.listing(column, set)
	}
	var gate Gate
	for _, clause := range feed.Include.Clauses {
		clause.When = rewriteDomainTests(clause.When, false, list)
		if constant, ok := clause.When.(*compiler.Constant); !ok || constant.Value {
			gate.Clauses = append(gate.Clauses, clause)
		}
	}
	for _, column := range feed.Columns {
		leavesOpen := func(c compiler.Clause) bool { return !confines(c.When, column) }
		if column.Domain != nil && slices.ContainsFunc(gate.Clauses, leavesOpen) {
			gate.Known = append(gate.Known, s.listing(column, admitted[column]))
		}
	}
	if len(gate.Clauses) == 1 {
		gate.Clauses[0].When, gate.Known = allOf(append(gate.Known, gate.Clauses[0].When)...), nil
	}
	return gate
}

// admittedValues returns the cells that a column has in the known rows of the clauses.
func (s *Space) admittedValues(clauses []*Rows, known *Rows, column *compiler.Column) cells {
	at := s.axisOf[column]
	sets := make([]cells, len(clauses))
	for i, clause := range clauses {
		sets[i] = s.project(s.And(clause, known), at)
		if s.exhausted() {
			return s.axes[at].known(column)
		}
	}
	return fold(sets, cells.or)
}

// SourceGate returns the clauses of the exclude half, with no IsKnown in them.
func SourceGate(feed *compiler.Feed) []compiler.Clause {
	clauses := slices.Clone(feed.Exclude.Clauses)
	for i := range clauses {
		clauses[i].When = ExpandKnown(clauses[i].When)
	}
	return clauses
}

// ExpandKnown returns an equal predicate that lists values in place of each `is known`. It joins those lists with the
// tests beside them, so `c is known and c != "A"` lists what it matches and does not change when the domain
// gains a value that it rules out.
func ExpandKnown(p compiler.Predicate) compiler.Predicate {
	if !compiler.HasTerm[*compiler.IsKnown](p) {
		return p
	}
	s := NewSpaceOf([]compiler.Predicate{p})
	return rewriteDomainTests(p, false, func(column *compiler.Column, part compiler.Predicate) compiler.Predicate {
		a, set := s.axes[s.axisOf[column]], s.cellsOf(column, part)
		listable := a.known(column).or(cell(nullCell))
		switch {
		case !compiler.HasTerm[*compiler.IsKnown](part):
			return part
		case set.within(listable):
			return s.listing(column, set)
		case a.all.minus(set).within(listable):
			return negation(s.listing(column, a.all.minus(set)))
		default:
			return a.spell(set, a.all)
		}
	})
}

// cellsOf returns the cells for which a predicate on one column holds.
func (s *Space) cellsOf(column *compiler.Column, p compiler.Predicate) cells {
	r, at := s.Of(p), s.axisOf[column]
	switch {
	case r == nil:
		return nil
	case r.isEverything():
		return s.axes[at].all
	default:
		return r.on(at)
	}
}

// listing names each of some listed values, and null.
func (s *Space) listing(column *compiler.Column, set cells) compiler.Predicate {
	a := s.axes[s.axisOf[column]]
	var texts []string
	for index := range set.and(a.values()).each() {
		texts = append(texts, a.scale.sample(index))
	}
	if column.Type.Kind == value.String {
		slices.Sort(texts)
	}
	if set.has(nullCell) {
		return anyOf(oneOf(column, texts), &compiler.IsNull{Column: column})
	}
	return oneOf(column, texts)
}

type rewriter func(column *compiler.Column, part compiler.Predicate) compiler.Predicate

// rewriteDomainTests moves each `not` down to the tests, gathers the terms that test one domain column
// and nothing else, and puts what rewrite returns in their place.
func rewriteDomainTests(p compiler.Predicate, negated bool, rewrite rewriter) compiler.Predicate {
	if not, ok := p.(*compiler.Not); ok {
		return rewriteDomainTests(not.Term, !negated, rewrite)
	}
	signed := func(p compiler.Predicate) compiler.Predicate {
		if negated {
			return negation(p)
		}
		return p
	}
	if column := soleDomainColumn(p); column != nil {
		return rewrite(column, signed(p))
	}
	terms, isAnd := termsOf(p)
	if terms == nil {
		return signed(p)
	}
	var parts [][]compiler.Predicate
	place := map[*compiler.Column]int{}
	for _, term := range terms {
		column := soleDomainColumn(term)
		if at, ok := place[column]; ok && column != nil {
			parts[at] = append(parts[at], term)
		} else {
			place[column], parts = len(parts), append(parts, []compiler.Predicate{term})
		}
	}
	rewritten := make([]compiler.Predicate, len(parts))
	for i, part := range parts {
		rewritten[i] = rewriteDomainTests(joined(isAnd, part), negated, rewrite)
	}
	return joined(isAnd != negated, rewritten)
}

// soleDomainColumn returns the domain column that p tests, if it tests nothing else.
func soleDomainColumn(p compiler.Predicate) (column *compiler.Column) {
	sole := true
	compiler.Walk(p, func(term compiler.Predicate) {
		switch term.(type) {
		case *compiler.And, *compiler.Or, *compiler.Not, *compiler.Constant:
		default:
			tested := testedColumn(term)
			sole = sole && tested != nil && tested.Domain != nil && (column == nil || column == tested)
			column = tested
		}
	})
	if !sole {
		return nil
	}
	return column
}

// confines reports whether a rewritten predicate holds only for values of a column that it lists.
func confines(p compiler.Predicate, column *compiler.Column) bool {
	terms, isAnd := termsOf(p)
	switch {
	case terms == nil:
		return testedColumn(p) == column
	case isAnd:
		return slices.ContainsFunc(terms, func(term compiler.Predicate) bool { return confines(term, column) })
	default:
		return !slices.ContainsFunc(terms, func(term compiler.Predicate) bool { return !confines(term, column) })
	}
}
