package prove

import (
	"gatec/compiler"
)

// describe returns the shortest predicate that it knows for a set of cells. It may hold or not outside given,
// but it claims no unknown value of a domain that is not in the set.
func (a *axis) describe(set, given cells) compiler.Predicate {
	column := a.column()
	best := a.spell(set, given)
	// A list of a few values says more than `is known` does, and so does a longer one if versions disagree on what is known.
	const shortList, longerList = 4, 12
	if column.Domain == nil || !a.usual.equal(a.familiar) && size(best) <= longerList {
		return best
	}
	known, isKnown := a.known(column), &compiler.IsKnown{Column: column}
	var other compiler.Predicate
	unknown := given.or(a.wellFormed).minus(known)
	switch {
	case set.within(known) && (set.count() > shortList || set.equal(known) && set.count() > 1):
		other = allOf(isKnown, negation(a.spell(known.minus(set), known)))
	case unknown != nil && unknown.within(set):
		other = anyOf(a.spell(set.and(known), a.all), negation(isKnown))
	default:
		return best
	}
	if size(other) <= size(best) {
		return other
	}
	return best
}

// spell describes a set by its values. Null is left to fall on either side unless it is in given.
func (a *axis) spell(set, given cells) compiler.Predicate {
	column, values := a.column(), a.values()
	isNull := &compiler.IsNull{Column: column}
	if !a.scale.isOpen(set) && !set.has(misfitCell) {
		p := a.scale.describe(column, set.and(values))
		if set.has(nullCell) {
			return anyOf(p, isNull)
		}
		return p
	}
	lacking := values.minus(set)
	var p compiler.Predicate
	if a.scale.isOpen(lacking) {
		// Only misfits, which no test matches, can lead here.
		p = negation(allOf(a.anyValue(), negation(a.scale.describe(column, set.and(values)))))
	} else {
		p = negation(a.scale.describe(column, lacking))
	}
	if given.has(misfitCell) && !set.has(misfitCell) {
		p = allOf(p, anyOf(a.anyValue(), isNull))
	}
	if given.has(nullCell) && !set.has(nullCell) {
		return allOf(p, negation(isNull))
	}
	return p
}

// anyValue holds for every proper value.
func (a *axis) anyValue() compiler.Predicate {
	if s, ok := a.scale.(*orderedScale); ok {
		return s.describe(a.column(), a.values())
	}
	return &compiler.Prefix{Column: a.column()}
}

// size counts the tests and constants of a predicate.
func size(p compiler.Predicate) (total int) {
	compiler.Walk(p, func(term compiler.Predicate) {
		if in, ok := term.(*compiler.In); ok {
			total += len(in.Values)
		} else if testedColumn(term) != nil {
			total++
		}
	})
	return total
}

func oneOf(column *compiler.Column, texts []string) compiler.Predicate {
	if len(texts) == 0 {
		return &compiler.Constant{}
	}
	in := &compiler.In{Column: column, Values: make([]compiler.Literal, len(texts))}
	for i, text := range texts {
		in.Values[i].Text = text
	}
	return in
}

func negation(p compiler.Predicate) compiler.Predicate {
	switch p := p.(type) {
	case *compiler.Constant:
		return &compiler.Constant{Value: !p.Value}
	case *compiler.Not:
		return p.Term
	default:
		return &compiler.Not{Term: p}
	}
}

func allOf(terms ...compiler.Predicate) compiler.Predicate { return joined(true, terms) }

func anyOf(terms ...compiler.Predicate) compiler.Predicate { return joined(false, terms) }

// joined returns the `and` or the `or` of terms, flat and without constants.
func joined(isAnd bool, terms []compiler.Predicate) compiler.Predicate {
	var flat []compiler.Predicate
	for _, term := range terms {
		constant, isConstant := term.(*compiler.Constant)
		inner, innerIsAnd := termsOf(term)
		switch {
		case isConstant && constant.Value != isAnd:
			return constant
		case isConstant:
		case inner != nil && innerIsAnd == isAnd:
			flat = append(flat, inner...)
		default:
			flat = append(flat, term)
		}
	}
	switch {
	case len(flat) == 0:
		return &compiler.Constant{Value: isAnd}
	case len(flat) == 1:
		return flat[0]
	case isAnd:
		return &compiler.And{Terms: flat}
	default:
		return &compiler.Or{Terms: flat}
	}
}

// termsOf returns the terms of an `and` or an `or`, and nil for anything else.
func termsOf(p compiler.Predicate) (terms []compiler.Predicate, isAnd bool) {
	switch p := p.(type) {
	case *compiler.And:
		return p.Terms, true
	case *compiler.Or:
		return p.Terms, false
	default:
		return nil, false
	}
}
