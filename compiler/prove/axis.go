package prove

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Every axis starts with these cells.
const (
	nullCell = iota
	misfitCell
	firstValueCell
)

// axis is one column, cut into cells: sets of values that no test of the space tells apart.
type axis struct {
	// columns are the column in each version of the feed, the newest last. A hidden axis has none.
	columns []*compiler.Column
	tests   []compiler.Predicate
	// A domain column is needed even if no predicate has mentioned it.
	needed, mentioned bool
	// axisCells is nil until the axis is cut, which most of a feed's columns never are.
	*axisCells
}

type axisCells struct {
	scale scale
	all   cells
	// wellFormed leaves out what a built-in rule quarantines. Unknown values of a domain stay in.
	wellFormed cells
	// usual is what every version knows, and familiar what any does.
	usual, familiar cells
	hasDomain       bool
}

// scale cuts the proper values of a column into cells, from firstValueCell on.
type scale interface {
	// end returns the number after the last cell.
	end() int
	// matching returns the cells that an In, Interval or Prefix holds for.
	matching(test compiler.Predicate) cells
	listedIn(domain *compiler.Domain) cells
	// sample returns one of a cell's values.
	sample(cell int) string
	// isOpen reports whether a set can only be described by what it lacks.
	isOpen(set cells) bool
	// describe returns a predicate that holds for just the cells of a set that is not open.
	describe(column *compiler.Column, set cells) compiler.Predicate
}

func (a *axis) column() *compiler.Column { return a.columns[len(a.columns)-1] }

func (a *axis) cut() {
	a.axisCells = &axisCells{}
	var domains []*compiler.Domain
	for _, column := range a.columns {
		if column.Domain != nil {
			domains = append(domains, column.Domain)
		}
	}
	switch kind := a.column().Type.Kind; kind {
	case value.String, value.Float, value.Bytes:
		a.scale = newTextScale(kind, domains, a.tests)
	default:
		a.scale = newOrderedScale(a.columns, domains, a.tests)
	}
	a.hasDomain = domains != nil
	a.all = cellsOf(span{0, a.scale.end()})
	a.usual, a.wellFormed = a.all, a.values()
	for _, column := range a.columns {
		known := a.known(column)
		a.usual, a.familiar = a.usual.and(known), a.familiar.or(known)
		if column.Nullable || column.Domain != nil {
			a.wellFormed = a.wellFormed.or(cell(nullCell))
		}
	}
}

func (a *axis) values() cells { return cellsOf(span{firstValueCell, a.scale.end()}) }

// known returns the cells that one version of the column knows.
func (a *axis) known(column *compiler.Column) cells {
	set := a.values()
	if column.Domain != nil {
		set = a.scale.listedIn(column.Domain)
	}
	if column.Nullable {
		set = set.or(cell(nullCell))
	}
	return set
}

// pick returns the cell of a set that makes the most natural example.
func (a *axis) pick(set cells) int {
	values := a.values()
	for _, preferred := range []cells{a.usual.and(values), a.usual, values} {
		if both := set.and(preferred); both != nil {
			return both.first()
		}
	}
	return set.first()
}

func (a *axis) sample(index int) value.Value {
	switch index {
	case nullCell:
		return value.Value{}
	case misfitCell:
		if a.column().Type.Kind == value.String {
			return value.Value{State: value.Misfit, Text: "\xff"}
		}
		return value.Value{State: value.Misfit, Text: "?"}
	default:
		return value.Of(a.scale.sample(index))
	}
}

// testedColumn returns the column of a test that compares one column with constants, or nil.
func testedColumn(p compiler.Predicate) *compiler.Column {
	switch p := p.(type) {
	case *compiler.In:
		return p.Column
	case *compiler.Interval:
		return p.Column
	case *compiler.Prefix:
		return p.Column
	case *compiler.IsNull:
		return p.Column
	case *compiler.IsKnown:
		return p.Column
	default:
		return nil
	}
}

// Columns returns the columns that predicates compare with constants, in the feed's order.
func Columns(predicates ...compiler.Predicate) []*compiler.Column {
	var columns []*compiler.Column
	for _, p := range predicates {
		compiler.Walk(p, func(test compiler.Predicate) {
			if column := testedColumn(test); column != nil && !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		})
	}
	slices.SortFunc(columns, func(a, b *compiler.Column) int { return a.Index - b.Index })
	return columns
}

// Predicates returns what the clauses test.
func Predicates(clauses []compiler.Clause) []compiler.Predicate {
	predicates := make([]compiler.Predicate, len(clauses))
	for i, clause := range clauses {
		predicates[i] = clause.When
	}
	return predicates
}
