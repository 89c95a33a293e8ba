// Package prove answers questions about the rows that predicates match, exactly and without listing them.
//
// A Space cuts each column into cells that its predicates cannot tell apart, so a test becomes a set of
// cells and a predicate becomes Rows. Search looks for one of those rows by halving the space where the
// fewest clauses straddle the cut. Cover turns what it finds into short predicates with true examples.
//
// The terms that only rules have, such as `length(a) < b`, are opaque: each is a free variable, which
// follows its columns only in what a null does to it. With them, "no such row" is still a proof, but
// a row that is found may not exist.
package prove

import (
	"slices"

	"gatec/compiler"
)

// The budget counts steps of the search and not time, so a spec passes or fails alike on every machine.
const (
	baseBudget    = 30_000_000
	budgetPerTest = 500
)

// Space is every row that some versions of a feed could meet. It is not safe for concurrent use.
type Space struct {
	axes   []*axis
	axisOf map[*compiler.Column]int
	opaque map[string]int
	// retyped has the old and new version of each column whose types are not Comparable.
	retyped [][2]*compiler.Column
	// box holds the cells that each axis has left. Between searches that is all of them.
	box []cells
	// trail undoes the narrowing of box, and narrowedAt is the length that it had after each axis's last change.
	trail      []change
	narrowedAt []int
	budget     int
	// pieces is memory that groupSpans uses again and again.
	pieces []piece
}

// NewSpace returns the space of a feed's gates. Given several versions of a feed, the newest last, it
// takes their columns to be the same if they have one name, or were only renamed, and are Comparable.
func NewSpace(versions ...*compiler.Feed) *Space {
	s := newSpace(versions)
	for _, feed := range versions {
		for _, clauses := range [][]compiler.Clause{feed.Exclude.Clauses, feed.Include.Clauses, feed.AllowedGaps} {
			s.declare(Predicates(clauses))
		}
		for _, column := range feed.Columns {
			if column.Domain != nil {
				s.axisFor(column)
			}
		}
	}
	return s.cut()
}

// NewSpaceOf returns a space for just the given predicates, which belong to the given versions of a feed.
func NewSpaceOf(predicates []compiler.Predicate, versions ...*compiler.Feed) *Space {
	s := newSpace(versions)
	s.declare(predicates)
	return s.cut()
}

func newSpace(versions []*compiler.Feed) *Space {
	s := &Space{axisOf: map[*compiler.Column]int{}, budget: baseBudget}
	for i, feed := range versions {
		var earlier map[*compiler.Column]*compiler.Column
		if i > 0 {
			earlier = Counterparts(versions[i-1], feed)
		}
		for _, column := range feed.Columns {
			if old := earlier[column]; old != nil && Comparable(old.Type, column.Type) {
				s.axisOf[column] = s.axisOf[old]
				s.axes[s.axisOf[old]].columns = append(s.axes[s.axisOf[old]].columns, column)
			} else {
				s.addAxis(column)
				if old != nil {
					s.retyped = append(s.retyped, [2]*compiler.Column{old, column})
				}
			}
		}
	}
	return s
}

// Counterparts maps columns of a feed's new version to the old ones: by name, or else by where they come from.
func Counterparts(old, updated *compiler.Feed) map[*compiler.Column]*compiler.Column {
	pairs, taken := map[*compiler.Column]*compiler.Column{}, map[*compiler.Column]bool{}
	for _, name := range []func(*compiler.Column) string{
		func(c *compiler.Column) string { return c.Name },
		func(c *compiler.Column) string {
			if c.Computed != nil || c.Lookup != nil {
				return "\x00" + c.Origin()
			}
			return c.From
		},
	} {
		named := map[string]*compiler.Column{}
		for _, column := range old.Columns {
			if !taken[column] {
				named[name(column)] = column
			}
		}
		for _, column := range updated.Columns {
			if match := named[name(column)]; match != nil && pairs[column] == nil && !taken[match] {
				pairs[column], taken[match] = match, true
			}
		}
	}
	return pairs
}

func (s *Space) addAxis(column *compiler.Column) {
	s.axisOf[column] = len(s.axes)
	s.axes = append(s.axes, &axis{columns: []*compiler.Column{column}})
}

// axisFor marks a column's axis as needed.
func (s *Space) axisFor(column *compiler.Column) *axis {
	if _, ok := s.axisOf[column]; !ok {
		s.addAxis(column)
	}
	a := s.axes[s.axisOf[column]]
	a.needed = true
	return a
}

func (s *Space) declare(predicates []compiler.Predicate) {
	for _, p := range predicates {
		compiler.Walk(p, func(term compiler.Predicate) {
			s.budget += budgetPerTest
			if column := testedColumn(term); column != nil {
				a := s.axisFor(column)
				a.tests, a.mentioned = append(a.tests, term), true
			}
			for _, column := range NullSensitive(term) {
				s.axisFor(column)
			}
		})
	}
}

// cut drops the axes that nothing needs, and cuts the others into cells.
func (s *Space) cut() *Space {
	s.axes = slices.DeleteFunc(s.axes, func(a *axis) bool { return !a.needed })
	clear(s.axisOf)
	for i, a := range s.axes {
		a.cut()
		for _, column := range a.columns {
			s.axisOf[column] = i
		}
		s.box = append(s.box, a.all)
	}
	s.narrowedAt = make([]int, len(s.axes))
	return s
}

// addHidden adds an axis that stands for no column, and so shows in no example or predicate.
func (s *Space) addHidden(all cells) int {
	s.axes = append(s.axes, &axis{axisCells: &axisCells{all: all}})
	s.box, s.narrowedAt = append(s.box, all), append(s.narrowedAt, 0)
	return len(s.axes) - 1
}

// Incomparable returns a column that matters to the space although its versions are not Comparable, or nil.
// The space takes such versions for two columns, so it may find rows that cannot exist.
func (s *Space) Incomparable() *compiler.Column {
	for _, versions := range s.retyped {
		_, oldMatters := s.axisOf[versions[0]]
		if _, newMatters := s.axisOf[versions[1]]; oldMatters && newMatters {
			return versions[1]
		}
	}
	return nil
}

// Of returns the rows that a predicate matches. Its tests must be among those that the space was made for.
func (s *Space) Of(p compiler.Predicate) *Rows {
	switch p := p.(type) {
	case *compiler.Constant:
		if p.Value {
			return s.And()
		}
		return nil
	case *compiler.And:
		return s.And(s.Each(p.Terms)...)
	case *compiler.Or:
		return s.Or(s.Each(p.Terms)...)
	case *compiler.Not:
		return s.Not(s.Of(p.Term))
	case *compiler.IsNull:
		return s.Null(p.Column)
	case *compiler.IsKnown:
		return s.KnownIn(p.Column)
	}
	if column := testedColumn(p); column != nil {
		at := s.axisOf[column]
		return s.rows(at, s.axes[at].scale.matching(p))
	}
	return s.ofOpaque(p)
}

// Each returns the rows of each predicate.
func (s *Space) Each(predicates []compiler.Predicate) []*Rows {
	each := make([]*Rows, len(predicates))
	for i, p := range predicates {
		each[i] = s.Of(p)
	}
	return each
}

// Matching returns the rows that any of the clauses matches.
func (s *Space) Matching(clauses []compiler.Clause) *Rows {
	return s.Or(s.Each(Predicates(clauses))...)
}

// Null returns the rows with null in a column.
func (s *Space) Null(column *compiler.Column) *Rows { return s.rows(s.axisOf[column], cell(nullCell)) }

// KnownIn returns the rows whose value in one column is known.
func (s *Space) KnownIn(column *compiler.Column) *Rows {
	at := s.axisOf[column]
	return s.rows(at, s.axes[at].known(column))
}

// Known returns the known rows of a feed.
func (s *Space) Known(feed *compiler.Feed) *Rows { return s.knownIn(feed, false) }

func (s *Space) knownIn(feed *compiler.Feed, onlyDomains bool) *Rows {
	var each []*Rows
	for _, column := range feed.Columns {
		if _, ok := s.axisOf[column]; ok && (column.Domain != nil || !onlyDomains) {
			each = append(each, s.KnownIn(column))
		}
	}
	return s.And(each...)
}

// WellFormed returns the rows with no misfit, and no null that is quarantined as `required`. They may have unknown values.
func (s *Space) WellFormed() *Rows { return s.boxOf(func(a *axis) cells { return a.wellFormed }) }

func (s *Space) boxOf(allowed func(*axis) cells) *Rows {
	var tests []test
	for at, a := range s.axes {
		if a.columns != nil {
			tests = append(tests, test{at, allowed(a)})
		}
	}
	return s.conjoin(tests, nil)
}

// Admitted returns the rows that pass a feed's target gate.
func (s *Space) Admitted(feed *compiler.Feed) *Rows {
	return s.And(s.Matching(feed.Include.Clauses), s.knownIn(feed, true))
}

// Outcomes returns the rows that are excluded, included and trapped when the source
// runs one version of a feed and the target another, or the same.
func (s *Space) Outcomes(source, target *compiler.Feed) map[compiler.Outcome]*Rows {
	excluded, admitted := s.Matching(source.Exclude.Clauses), s.Admitted(target)
	return map[compiler.Outcome]*Rows{
		compiler.Excluded: excluded,
		compiler.Included: s.Minus(admitted, excluded),
		compiler.Trapped:  s.Not(s.Or(excluded, admitted)),
	}
}

// MayBeOpen is a quick test that is false if r cannot tell an unknown value in a column from the known ones.
func (s *Space) MayBeOpen(r *Rows, column *compiler.Column) bool {
	at := s.axisOf[column]
	if r == nil || !r.mentions(at) {
		return false
	}
	return r.on(at) == nil || !r.on(at).within(s.axes[at].known(column))
}

// Open returns the rows with an unknown value in a column that some known value there would put outside r.
func (s *Space) Open(r *Rows, column *compiler.Column) *Rows {
	at := s.axisOf[column]
	// A twin of the column holds the known value.
	twin := s.addHidden(s.axes[at].all)
	return s.Minus(s.rows(twin, s.axes[at].known(column)), s.KnownIn(column), s.moved(r, at, twin))
}
