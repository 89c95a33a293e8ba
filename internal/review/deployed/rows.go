package deployed

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/review/sqlrows"
)

// universe is the rows that a half's query may meet, for some predicates.
type universe struct {
	*prove.Space
	// columns are those that the predicates or the half test, or that have a domain.
	columns []*compiler.Column
	// given has a test for each column. Possible also relates them, as a computed column to its inputs.
	given, possible *prove.Rows
	// wanted are the rows that the half says to keep.
	wanted *prove.Rows
}

func (h Half) universe(neverNull []*compiler.Column, predicates ...compiler.Predicate) *universe {
	u := &universe{columns: prove.Columns(slices.Concat(predicates, prove.Predicates(h.Spec().Clauses))...)}
	facts := relations(u.columns)
	u.columns = prove.Columns(slices.Concat(predicates, prove.Predicates(h.Spec().Clauses), facts)...)
	for _, column := range h.Feed.Columns {
		if column.Domain != nil && !slices.Contains(u.columns, column) {
			u.columns = append(u.columns, column)
		}
	}
	// The space is that of a feed with only this half, and the predicates for its other clauses.
	feed := &compiler.Feed{Columns: h.Feed.Columns, Include: *h.Spec()}
	for _, p := range slices.Concat(predicates, facts) {
		feed.AllowedGaps = append(feed.AllowedGaps, compiler.Clause{When: p})
	}
	u.Space = prove.NewSpace(feed)
	each := make([]*prove.Rows, len(u.columns))
	for i, column := range u.columns {
		each[i] = u.Of(anyValue(column))
		if h.meetsNull(column) && !slices.Contains(neverNull, column) {
			each[i] = u.Or(each[i], u.Null(column))
		}
	}
	u.given = u.And(each...)
	u.possible = u.And(u.given, u.And(u.Each(facts)...))
	if h.Side == sqlrows.Source {
		u.wanted = u.Not(u.Matching(h.Spec().Clauses))
	} else {
		u.wanted = u.Admitted(feed)
	}
	return u
}

// meetsNull leaves out, at the target, a null that is quarantined before the gate sees it.
func (h Half) meetsNull(column *compiler.Column) bool {
	_, isTest := column.Computed.(*compiler.Truth)
	return !isTest && (h.Side == sqlrows.Source || column.Nullable || column.Domain != nil)
}

func anyValue(column *compiler.Column) compiler.Predicate {
	if kind := column.Type.Kind; kind.IsText() || kind == value.Float {
		return &compiler.Prefix{Column: column}
	}
	return &compiler.Interval{Column: column}
}

// relations says how nulls pass between some columns: from an input to what is computed from it, and from a
// lookup without a match to all that it gives.
func relations(columns []*compiler.Column) (facts []compiler.Predicate) {
	implies := func(a, b compiler.Predicate) {
		facts = append(facts, &compiler.Or{Terms: []compiler.Predicate{&compiler.Not{Term: a}, b}})
	}
	for _, column := range columns {
		isNull := &compiler.IsNull{Column: column}
		if lookup := column.Lookup; lookup != nil && column.From == lookup.On[0].Column {
			for _, other := range columns {
				if other.Lookup == lookup && other != column {
					implies(isNull, &compiler.IsNull{Column: other})
				}
			}
		}
		if column.Computed == nil ||
			!slices.ContainsFunc(column.Inputs(), func(c *compiler.Column) bool { return slices.Contains(columns, c) }) {
			continue
		}
		lacksInput := &compiler.Or{}
		for _, input := range column.Inputs() {
			lacksInput.Terms = append(lacksInput.Terms, &compiler.IsNull{Column: input})
		}
		if sqlrows.IsStrict(column.Computed) {
			implies(isNull, lacksInput)
			implies(lacksInput, isNull)
		} else if isFalseOnNull(column.Computed) {
			implies(lacksInput, &compiler.In{Column: column, Values: []compiler.Literal{{Text: "false"}}})
		}
	}
	return facts
}

func isFalseOnNull(operand compiler.Operand) bool {
	truth, ok := operand.(*compiler.Truth)
	if !ok {
		return false
	}
	switch test := truth.Predicate.(type) {
	case *compiler.Comparison:
		return sqlrows.IsStrict(test.Left) && sqlrows.IsStrict(test.Right)
	case *compiler.Match:
		return sqlrows.IsStrict(test.Subject)
	}
	return false
}

// entangled returns two columns whose values a predicate tests although both come from one, or nil. The prover
// takes them for independent, so the rows that the predicate describes may not exist.
func entangled(where compiler.Predicate) (pair []*compiler.Column) {
	testedBy := map[*compiler.Column]*compiler.Column{}
	var note func(tested, column *compiler.Column)
	note = func(tested, column *compiler.Column) {
		if other := testedBy[column]; other != nil && other != tested {
			pair = []*compiler.Column{other, tested}
		}
		testedBy[column] = tested
		if column.Computed != nil {
			for _, input := range column.Inputs() {
				note(tested, input)
			}
		}
	}
	compiler.Walk(where, func(test compiler.Predicate) {
		switch test := test.(type) {
		case *compiler.In:
			note(test.Column, test.Column)
		case *compiler.Interval:
			note(test.Column, test.Column)
		case *compiler.Prefix:
			note(test.Column, test.Column)
		}
	})
	return pair
}
