package prove

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Holds evaluates a gate's predicate on a row, which is indexed by Column.Index. The terms that only
// rules have are evaluated by SQL alone, and are false here.
func Holds(p compiler.Predicate, row []value.Value) bool {
	switch p := p.(type) {
	case *compiler.Constant:
		return p.Value
	case *compiler.And:
		return !slices.ContainsFunc(p.Terms, func(term compiler.Predicate) bool { return !Holds(term, row) })
	case *compiler.Or:
		return slices.ContainsFunc(p.Terms, func(term compiler.Predicate) bool { return Holds(term, row) })
	case *compiler.Not:
		return !Holds(p.Term, row)
	case *compiler.IsNull:
		return row[p.Column.Index].State == value.Null
	case *compiler.IsKnown:
		return IsKnown(p.Column, row[p.Column.Index])
	}
	column := testedColumn(p)
	return column != nil && row[column.Index].State == value.Valid && passes(p, row[column.Index].Text)
}

func passes(test compiler.Predicate, text string) bool {
	switch test := test.(type) {
	case *compiler.In:
		return slices.ContainsFunc(test.Values, func(literal compiler.Literal) bool { return literal.Text == text })
	case *compiler.Interval:
		within := func(bound *compiler.Bound, side int) bool {
			if bound == nil {
				return true
			}
			order := test.Column.Type.Compare(text, bound.Text)
			return order == side || order == 0 && !bound.Open
		}
		return within(test.Low, 1) && within(test.High, -1)
	default:
		return strings.HasPrefix(text, test.(*compiler.Prefix).Text)
	}
}

// IsKnown reports whether a column knows a value.
func IsKnown(column *compiler.Column, v value.Value) bool {
	if v.State != value.Valid || column.Domain == nil {
		return v.State == value.Valid || v.State == value.Null && column.Nullable
	}
	_, listed := column.Domain.Index(v.Text)
	return listed
}

// FirstMatch returns the first of the clauses that matches a row, or nil.
func FirstMatch(clauses []compiler.Clause, row []value.Value) *compiler.Clause {
	for i := range clauses {
		if Holds(clauses[i].When, row) {
			return &clauses[i]
		}
	}
	return nil
}

// UnknownColumns returns the domain columns in which a row has an unknown value.
func UnknownColumns(feed *compiler.Feed, row []value.Value) (columns []*compiler.Column) {
	for _, column := range feed.Columns {
		if column.Domain != nil && !IsKnown(column, row[column.Index]) {
			columns = append(columns, column)
		}
	}
	return columns
}

// Outcome returns what the two gates do with a row: Excluded, Included or Trapped. It leaves out every
// rule, even the built-in ones that quarantine a misfit before the target gate sees it.
func Outcome(feed *compiler.Feed, row []value.Value) compiler.Outcome {
	switch {
	case FirstMatch(feed.Exclude.Clauses, row) != nil:
		return compiler.Excluded
	case FirstMatch(feed.Include.Clauses, row) != nil && UnknownColumns(feed, row) == nil:
		return compiler.Included
	default:
		return compiler.Trapped
	}
}

// PartialEval returns what is left of a gate's predicate once some columns have the values that they have in a row.
func PartialEval(p compiler.Predicate, columns []*compiler.Column, row []value.Value) compiler.Predicate {
	switch p := p.(type) {
	case *compiler.Not:
		return negation(PartialEval(p.Term, columns, row))
	case *compiler.And, *compiler.Or:
		terms, isAnd := termsOf(p)
		settled := make([]compiler.Predicate, len(terms))
		for i, term := range terms {
			settled[i] = PartialEval(term, columns, row)
		}
		return joined(isAnd, settled)
	}
	if slices.Contains(columns, testedColumn(p)) {
		return &compiler.Constant{Value: Holds(p, row)}
	}
	return p
}
