package decide

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/lang"
)

// narrow takes the subject out of the clauses that match more of its rows than the goal wants.
func narrow(s survey) (edits []lang.Edit, err error) {
	beyond := func(clause compiler.Clause, wanted compiler.Predicate, among *prove.Rows) bool {
		return s.hasRow(s.Minus(s.And(s.Of(clause.When), among), s.Of(wanted)))
	}
	for i, clause := range s.now.Exclude.Clauses {
		// Such a clause may exclude unknown rows too, and must go on doing so. Only `is known` can have changed it.
		was := s.Of(s.before.Exclude.Clauses[i].When)
		if beyond(clause, s.excluded, s.rows) || s.hasRow(s.Minus(was, s.Of(clause.When))) {
			edits = append(edits, s.keepUnknown(clause)...)
		}
	}
	for _, clause := range s.now.Include.Clauses {
		if !s.now.Include.Implied && beyond(clause, s.included, s.known) {
			edits = append(edits, s.withhold(clause)...)
		}
	}
	return edits, nil
}

// keepUnknown makes each `is known` of a clause false for the values that have just become known.
func (s survey) keepUnknown(clause compiler.Clause) (edits []lang.Edit) {
	fresh := s.subject
	if column := s.before.Column(s.subject.column); column.Domain != nil && !fresh.null {
		fresh = fresh.with(slices.DeleteFunc(slices.Clone(fresh.texts), column.Domain.Has))
	}
	joined := conjuncts(clause.When)
	compiler.Walk(clause.When, func(p compiler.Predicate) {
		test, ok := p.(*compiler.IsKnown)
		if !ok || test.Column.Name != s.subject.column {
			return
		}
		tokens := test.Tokens()
		switch {
		case slices.Contains(joined, p):
			edits = append(edits, test.Source.Insert(test.End, " and "+fresh.whereNot(s.now)))
		case tokens[len(tokens)-2].Text == "not":
			edits = append(edits, test.Source.Insert(test.Start, "("), test.Source.Insert(test.End, " or "+fresh.where(s.now)+")"))
		default:
			edits = append(edits, test.Source.Insert(test.Start, "("), test.Source.Insert(test.End, " and "+fresh.whereNot(s.now)+")"))
		}
	})
	return edits
}

// withhold makes an include clause match none of the subject's rows.
func (s survey) withhold(clause compiler.Clause) []lang.Edit {
	rows := s.Of(clause.When)
	if !s.hasRow(s.Minus(s.And(rows, s.Known(s.now)), s.rows)) {
		return []lang.Edit{lang.Remove(clause.Range)}
	}
	for _, test := range s.subject.listTests(clause) {
		listed, unlisted := s.subject.listedIn(test.In)
		edits := test.remove(listed)
		if test.negated {
			edits = test.add(unlisted)
		}
		if edits != nil {
			return edits
		}
	}
	test := s.subject.whereNot(s.now)
	// A clause that singles out values of a domain column must not match unknown ones.
	if column := s.now.Column(s.subject.column); column.Domain != nil && s.hasRow(s.Minus(rows, s.KnownIn(column))) {
		test = lang.QuoteName(column.Name) + " is known and " + test
	}
	return require(clause, test)
}

// widen makes each half match the rest of the subject's rows that the goal wants in it.
func widen(s survey) ([]lang.Edit, error) {
	excluding, err := s.cover(s.now.Exclude, s.Of(s.excluded), s.judged())
	if err != nil || s.now.Include.Implied {
		return excluding, err
	}
	including, err := s.cover(s.now.Include, s.Of(s.included), s.known)
	return append(excluding, including...), err
}

func (s survey) cover(half compiler.Half, wanted, among *prove.Rows) ([]lang.Edit, error) {
	wanted = s.And(wanted, among)
	lacking := s.Minus(wanted, s.Matching(half.Clauses))
	if !s.hasRow(lacking) {
		return nil, nil
	}
	if edits := s.lengthenLists(half, wanted, lacking, among); edits != nil {
		return edits, nil
	}
	clauses, err := s.describe(wanted, lacking, among)
	for i := range clauses {
		clauses[i] = "when " + clauses[i]
	}
	return lang.AddInside(half.Range, clauses...), err
}

// addHalves gives the feed an empty half where the goal needs one that it lacks.
func addHalves(s survey) ([]lang.Edit, error) {
	var halves []string
	if s.now.Exclude.Range == s.now.Range && s.hasRow(s.And(s.Of(s.excluded), s.judged())) {
		halves = append(halves, "exclude {}")
	}
	if s.now.Include.Range == s.now.Range && !s.now.Include.Implied && s.hasRow(s.And(s.Of(s.included), s.known)) {
		halves = append(halves, "include {}")
	}
	if halves == nil {
		return nil, nil
	}
	return lang.AddInside(s.now.Range, halves...), nil
}

// writeOutInclude puts an implied include half in the spec, where it can be kept from taking the subject.
func writeOutInclude(s survey) ([]lang.Edit, error) {
	half := s.now.Include
	if !half.Implied || !s.hasRow(s.And(s.known, s.Matching(half.Clauses))) {
		return nil, nil
	}
	return lang.AddInside(s.now.Range, "include { when "+compiler.Format(half.Clauses[0].When)+" }"), nil
}

// lengthenLists covers what is lacking by adding the subject to lists that the half has, or returns nil.
func (s survey) lengthenLists(half compiler.Half, wanted, lacking, among *prove.Rows) (edits []lang.Edit) {
	for _, clause := range half.Clauses {
		for _, test := range s.subject.listTests(clause) {
			listed, unlisted := s.subject.listedIn(test.In)
			var edit []lang.Edit
			if test.negated {
				edit = test.remove(listed)
			} else if len(unlisted) > 0 && (clause.Because == "" || len(test.rest) > 0) {
				// A reason that is about nothing but the listed values may not be true of a new one.
				edit = test.add(unlisted)
			}
			gained := s.And(s.Of(and(test.rest...)), among)
			if edit == nil || !s.hasRow(s.And(gained, lacking)) || s.hasRow(s.Minus(gained, wanted)) {
				continue
			}
			if !s.hasRow(s.Minus(wanted, gained)) {
				return edit
			}
			edits, lacking = append(edits, edit...), s.Minus(lacking, gained)
			if !s.hasRow(lacking) {
				return edits
			}
			break
		}
	}
	return nil
}

// describe returns predicates that stay within wanted and cover what is lacking, among some of the subject's rows.
func (s survey) describe(wanted, lacking, among *prove.Rows) (wheres []string, err error) {
	const mostClauses = 200
	regions, rest := s.Cover(wanted, among, mostClauses)
	if s.isFound(rest) {
		return nil, byHand("feed %s would need more than %d new clauses", s.now.Name, mostClauses)
	}
	for _, region := range regions {
		needed := s.And(region.Rows(), lacking)
		if !s.hasRow(needed) {
			continue
		}
		own := s.subject
		if !own.null {
			own.texts = slices.DeleteFunc(slices.Clone(own.texts), func(text string) bool {
				return !s.hasRow(s.And(needed, s.Of(own.with([]string{text}).test(s.now))))
			})
		}
		tests := []compiler.Predicate{own.test(s.now)}
		for _, test := range conjuncts(region.Where()) {
			columns := prove.Columns(test)
			if len(columns) == 0 || columns[0].Name == s.subject.column {
				continue
			}
			if column := s.now.Column(columns[0].Name); column.Domain != nil {
				test = spelledOut(and(&compiler.IsKnown{Column: column}, test))
			}
			tests = append(tests, conjuncts(test)...)
		}
		wheres = append(wheres, compiler.Format(and(tests...)))
	}
	return wheres, nil
}
