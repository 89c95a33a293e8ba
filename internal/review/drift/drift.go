// Package drift shows what each half of a feed does with each known value, and where the two disagree.
// The halves may come from different versions of the spec, as they do between two deployments.
package drift

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/parallel"
	"gatec/internal/render"
)

// mostCases bounds the predicates that describe the rows in one state.
const mostCases = 20

// State is what the two halves together do with a known row.
type State string

// The states.
const (
	Excluded State = "excluded"
	Included State = "included"
	// Pending rows wait in the trap under an `allow gap`.
	Pending State = "pending"
	// Gap rows are sent by the source and trapped by the target.
	Gap State = "gap"
	// Overlap rows are lost: the target would admit them, but the source holds them back.
	Overlap State = "overlap"
)

func states() []State { return []State{Gap, Overlap, Pending, Excluded, Included} }

func (s State) isDrift() bool { return s == Gap || s == Overlap }

// Report is the feeds of either version, by name.
type Report struct {
	Feeds []*Feed `json:"feeds"`
}

// Feed is how one feed's halves agree.
type Feed struct {
	Name string `json:"feed"`
	// Drift is set by a gap, an overlap, a problem, or what the databases hold.
	Drift   bool     `json:"drift"`
	Columns []Column `json:"columns"`
	// Cases describes the rows in each state, those that drift first. MoreCases is set if it does not cover them all.
	Cases     []Case `json:"cases"`
	MoreCases bool   `json:"more_cases,omitempty"`
	// Problems are the other ways in which the two sides do not fit.
	Problems []string `json:"problems"`
	// Findings are those of the feed's deployed views, once the databases are read.
	Findings render.Findings `json:"findings,omitempty"`
	// Live is nil unless the databases were read.
	Live *Live `json:"live,omitempty"`

	source, target *compiler.Feed
}

// Column is the known values of a domain column.
type Column struct {
	Name   string  `json:"column"`
	Values []Value `json:"values"`
}

// Value is what becomes of the known rows that have one value. Which of its States a row is in depends on its other columns.
type Value struct {
	Value   render.Cell `json:"value"`
	Exclude Share       `json:"exclude"`
	Include Share       `json:"include"`
	States  []State     `json:"states"`
}

// Share is how many of some rows a half matches: all, some or none.
type Share string

// The shares.
const (
	All  Share = "all"
	Some Share = "some"
	None Share = "none"
)

// Case is some rows that are in one state.
type Case struct {
	State   State      `json:"state"`
	Where   string     `json:"where"`
	Example render.Row `json:"example"`
}

// Between judges the exclude halves of some feeds against the include halves of others, which may be the same. All must compile.
func Between(sources, targets []*compiler.Feed) Report {
	report := Report{Feeds: []*Feed{}}
	byName := map[string]*Feed{}
	for i, feed := range slices.Concat(sources, targets) {
		if byName[feed.Name] == nil {
			byName[feed.Name] = &Feed{Name: feed.Name, Columns: []Column{}, Cases: []Case{}, Problems: []string{}}
			report.Feeds = append(report.Feeds, byName[feed.Name])
		}
		if i < len(sources) {
			byName[feed.Name].source = feed
		} else {
			byName[feed.Name].target = feed
		}
	}
	slices.SortFunc(report.Feeds, func(a, b *Feed) int { return strings.Compare(a.Name, b.Name) })
	parallel.For(len(report.Feeds), func(i int) { report.Feeds[i].judge() })
	return report
}

// HasDrift reports whether any feed has.
func (r Report) HasDrift() bool {
	return slices.ContainsFunc(r.Feeds, func(f *Feed) bool { return f.Drift })
}

// AddProblem records drift that the table of values does not show.
func (f *Feed) AddProblem(text string) { f.Problems, f.Drift = append(f.Problems, text), true }

func (f *Feed) judge() {
	switch {
	case f.source == nil:
		f.AddProblem("the source's version has no such feed")
	case f.target == nil:
		f.AddProblem("the target's version has no such feed")
	default:
		f.compareColumns()
		f.judgeGates()
	}
}

// compareColumns finds what would stop the extracted rows from fitting the stage.
func (f *Feed) compareColumns() {
	for i, sides := range [][2]*compiler.Feed{{f.source, f.target}, {f.target, f.source}} {
		for _, column := range sides[0].Columns {
			if other := sides[1].Column(column.Name); other == nil {
				f.AddProblem("only the " + []string{"source", "target"}[i] + "'s version has column " + column.Name)
			} else if i == 0 && other.Type != column.Type {
				f.AddProblem("column " + column.Name + " is " + column.Type.String() + " at the source and " + other.Type.String() + " at the target")
			}
		}
	}
}

func (f *Feed) judgeGates() {
	versions := slices.Compact([]*compiler.Feed{f.source, f.target})
	space := prove.NewSpace(versions...)
	if space.Incomparable() != nil {
		return
	}
	known := space.Or(space.Known(f.source), space.Known(f.target))
	excluded, admitted := space.Matching(f.source.Exclude.Clauses), space.Admitted(f.target)
	allowed := space.Or(space.Matching(f.source.AllowedGaps), space.Matching(f.target.AllowedGaps))
	rows := map[State]*prove.Rows{
		Excluded: space.Minus(space.And(known, excluded), admitted),
		Included: space.Minus(space.And(known, admitted), excluded),
		Overlap:  space.And(known, excluded, admitted),
		Pending:  space.Minus(space.And(known, allowed), excluded, admitted),
		Gap:      space.Minus(known, allowed, excluded, admitted),
	}
	proved := true
	for _, state := range states() {
		answer := space.Search(rows[state])
		if answer != prove.Found {
			rows[state] = nil
		}
		proved = proved && answer != prove.Unknown
		f.Drift = f.Drift || state.isDrift() && answer == prove.Found
	}
	for _, column := range space.DomainColumns() {
		table, complete := tabulate(space, rows, column)
		f.Columns, proved = append(f.Columns, table), proved && complete
	}
	if !proved {
		f.Columns = []Column{}
		f.AddProblem("the halves are too complex to compare")
	}
	for _, state := range states() {
		regions, rest := space.Cover(rows[state], space.KnownToSome(), mostCases)
		for _, region := range regions {
			f.Cases = append(f.Cases, Case{state, compiler.Format(region.Where()), region.Example()})
		}
		f.MoreCases = f.MoreCases || rest != prove.None
	}
}

func tabulate(space *prove.Space, rows map[State]*prove.Rows, column *compiler.Column) (table Column, complete bool) {
	statesOf := map[value.Value][]State{}
	for _, state := range states() {
		values, answer := space.Values(rows[state], column)
		if answer == prove.Unknown {
			return Column{}, false
		}
		for _, v := range values {
			statesOf[v] = append(statesOf[v], state)
		}
	}
	table = Column{Name: column.Name, Values: []Value{}}
	known, answer := space.Values(space.KnownToSome(), column)
	for _, v := range known {
		in := statesOf[v]
		table.Values = append(table.Values, Value{render.Cell{Type: column.Type, Value: v}, ShareOf(in, Excluded), ShareOf(in, Included), in})
	}
	return table, answer != prove.Unknown
}

// ShareOf tells how many rows a half matches from their states: its own, or an overlap.
func ShareOf(states []State, own State) Share {
	matched := func(s State) bool { return s == own || s == Overlap }
	switch {
	case !slices.ContainsFunc(states, matched):
		return None
	case slices.ContainsFunc(states, func(s State) bool { return !matched(s) }):
		return Some
	default:
		return All
	}
}
