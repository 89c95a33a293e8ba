// Package diff compares two versions of a project by meaning: which rows move, what else changes,
// which side must be deployed, and who must agree.
package diff

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/internal/parallel"
	"gatec/internal/render"
	"gatec/sqlgen"
)

// Verdict says what a change does to what reaches the target.
type Verdict string

// The verdicts.
const (
	Equivalent Verdict = "equivalent"
	Neutral    Verdict = "neutral"
	Widens     Verdict = "widens"
	Narrows    Verdict = "narrows"
	Mixed      Verdict = "mixed"
	Added      Verdict = "added"
	Removed    Verdict = "removed"
)

// with returns the verdict on two changes together.
func (v Verdict) with(other Verdict) Verdict {
	switch {
	case v == other || other == Equivalent || other == Neutral && v != Equivalent:
		return v
	case v == Equivalent || v == Neutral:
		return other
	default:
		return Mixed
	}
}

// Report is every feed of either version, by name.
type Report struct {
	Feeds []*Feed `json:"feeds"`
}

// Feed is what became of one feed.
type Feed struct {
	Name    string        `json:"feed"`
	Verdict Verdict       `json:"verdict"`
	Deploy  []sqlgen.Side `json:"deploy"`
	Approval
	Moves []Move `json:"moves"`
	// MoreMoves is set if Moves does not cover every row that moves.
	MoreMoves bool     `json:"more_moves,omitempty"`
	Changes   []Change `json:"changes"`
	// Backfill and Retire say whether the next run loads rows that it did not before, or retires live ones.
	Backfill bool       `json:"backfill"`
	Retire   bool       `json:"retire"`
	SQL      []FileDiff `json:"sql"`

	old, updated version
	// was and is are set only if some feed has `dual key`.
	was, is route
	// beyondNarrowing is set by anything that a single owner must not do, whatever the verdict.
	beyondNarrowing bool
}

// version is a feed, which may be nil, with the root of its project.
type version struct {
	*compiler.Feed
	root string
}

// Move is rows whose outcome changes.
type Move struct {
	From    compiler.Outcome `json:"from"`
	To      compiler.Outcome `json:"to"`
	Where   string           `json:"where"`
	Example render.Row       `json:"example"`
}

// Change is any other difference.
type Change struct {
	// Subject is what changed, such as `column email` or `deletes`.
	Subject string  `json:"subject"`
	Effect  Verdict `json:"effect"`
	// Old and New are in the language, and empty for what is absent.
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
	Note string `json:"note,omitempty"`
}

// Projects compares two projects that compile. They may have gaps and overlaps.
func Projects(old, updated *compiler.Project) Report {
	report := Report{Feeds: []*Feed{}}
	byName := map[string]*Feed{}
	named := func(name string) *Feed {
		if byName[name] == nil {
			byName[name] = &Feed{Name: name, Verdict: Equivalent, Deploy: []sqlgen.Side{}, Moves: []Move{}, Changes: []Change{}, SQL: []FileDiff{}}
			report.Feeds = append(report.Feeds, byName[name])
		}
		return byName[name]
	}
	for _, feed := range old.Feeds {
		named(feed.Name).old = version{feed, old.Root}
	}
	for _, feed := range updated.Feeds {
		named(feed.Name).updated = version{feed, updated.Root}
	}
	slices.SortFunc(report.Feeds, func(a, b *Feed) int { return strings.Compare(a.Name, b.Name) })

	var domains domainChanges
	parallel.For(len(report.Feeds), func(i int) { report.Feeds[i].compare(&domains) })
	followed, guards := map[*Feed]bool{}, findGuards(report.Feeds, byName)
	for _, f := range report.Feeds {
		f.followLookups(byName, followed)
		f.findApprovers(guards)
	}
	return report
}

func (f *Feed) compare(domains *domainChanges) {
	switch {
	case f.old.Feed == nil:
		f.Verdict, f.Backfill, f.Deploy = Added, true, []sqlgen.Side{sqlgen.SourceSide, sqlgen.TargetSide}
	case f.updated.Feed == nil:
		f.Verdict, f.Deploy = Removed, []sqlgen.Side{sqlgen.SourceSide, sqlgen.TargetSide}
	default:
		// Where the text is the same there is nothing to prove, and that is so for most feeds of a project.
		if sameColumns := f.compareColumns(domains); !sameColumns || !sameGates(f.old.Feed, f.updated.Feed) {
			f.compareGates()
		}
		f.compareRules()
		f.followUniques()
		f.compareOptions()
		f.compareLayouts()
		if f.Verdict != Equivalent {
			f.compareSQL()
		}
	}
}

// note records a change that cannot let anything more out, unless its effect says so.
func (f *Feed) note(change Change) {
	f.Changes, f.Verdict = append(f.Changes, change), f.Verdict.with(change.Effect)
}

// noteForBoth records a change that needs both owners even beside a narrowing.
func (f *Feed) noteForBoth(change Change) {
	f.note(change)
	f.beyondNarrowing = true
}

// Changed returns the feeds that are not equivalent.
func (r Report) Changed() []*Feed {
	return slices.DeleteFunc(slices.Clone(r.Feeds), func(f *Feed) bool { return f.Verdict == Equivalent })
}
