// Package decide edits a project's specs so that one feed includes or excludes some values, and no other feed changes.
//
// The edits are made in small steps on a copy, which is compiled again after each, so that every step can ask
// the prover what is left to do. Nothing is returned unless the prover confirms the result.
package decide

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/edit/rewrite"
	"gatec/lang"
)

// Choice is one value of one column.
type Choice struct {
	Column string
	Value  value.Value
}

// Result is a decision, ready to be written.
type Result struct {
	Feed string `json:"feed"`
	// Changes are in an order that fails lint, and admits nothing, if it is cut short.
	Changes []rewrite.Change `json:"-"`
	// Files are the paths of the Changes, sorted.
	Files []string `json:"files"`
	// Deploy lists "source" and "target", if their gates pass other rows than before.
	Deploy []string `json:"deploy"`
	// Moves describe the rows of the feed whose outcome changes.
	Moves []Move `json:"moves"`
	// Pending lists who goes on trapping a value that has become known.
	Pending []Pending `json:"pending"`
	// Followers names the feeds that follow this one, at any depth. Their rows move with their parents.
	Followers []string `json:"followers,omitempty"`
}

// Move is some rows that change their outcome.
type Move struct {
	From  compiler.Outcome `json:"from"`
	To    compiler.Outcome `json:"to"`
	Where string           `json:"where"`
}

// Pending is a decision that another feed, or another column, still needs.
type Pending struct {
	Feed  string `json:"feed"`
	Where string `json:"where"`
}

// Decide works out the edits that give a feed's rows with the chosen values an outcome, Included or Excluded.
// The project must have compiled from fsys without errors. It may have gaps.
//
// Excluding a value excludes all of its rows. Including one never overrides an exclusion: the value is treated
// like those that the feed includes already, so what is excluded for all of them is excluded for it too.
func Decide(fsys fs.FS, project *compiler.Project, feed *compiler.Feed, choices []Choice, outcome compiler.Outcome) (*Result, error) {
	subjects, err := subjectsOf(feed, choices, outcome)
	if err != nil {
		return nil, err
	}
	w := newWorkspace(fsys, project)
	result := &Result{Feed: feed.Name, Files: []string{}, Deploy: []string{}, Moves: []Move{}, Pending: []Pending{}}
	result.Followers = followersOf(project, feed)
	var idle error
	for _, subject := range subjects {
		d := decision{workspace: w, feed: feed.Name, subject: subject, outcome: outcome}
		before := d.now()
		if err := d.make(); err != nil {
			return nil, err
		}
		idle = cmp.Or(idle, d.checkReleases(before))
		result.Pending = append(result.Pending, d.pending...)
	}
	if idle != nil && w.project == project {
		return nil, idle
	}
	if err := w.tidy(project); err != nil {
		return nil, err
	}
	if err := result.describe(feed, w.feed(feed.Name)); err != nil {
		return nil, err
	}
	result.Changes, err = w.changes(project)
	for _, change := range result.Changes {
		result.Files = append(result.Files, change.Path)
	}
	slices.Sort(result.Files)
	return result, err
}

// subjectsOf gathers the choices by column.
func subjectsOf(feed *compiler.Feed, choices []Choice, outcome compiler.Outcome) (subjects []subject, err error) {
	for _, choice := range choices {
		if err := CheckColumn(feed, choice.Column); err != nil {
			return nil, err
		}
		column, null := feed.Column(choice.Column), choice.Value.State == value.Null
		switch {
		case column == nil:
			return nil, fmt.Errorf("feed %s has no column %s", lang.QuoteName(feed.Name), lang.QuoteName(choice.Column))
		case column.Type.Kind == value.Float || column.Type.Kind == value.Bytes || column.Format != nil:
			return nil, fmt.Errorf("a half cannot test column %s, as it is a float, bytes or has a format",
				lang.QuoteName(column.Name))
		case column.IsHashed() && outcome == compiler.Excluded:
			return nil, fmt.Errorf("the source cannot test column %s, as it is hashed; decide on another column",
				lang.QuoteName(column.Name))
		case choice.Value.State == value.Misfit:
			return nil, fmt.Errorf("%s is not a value of column %s, whose type is %s",
				lang.QuoteString(choice.Value.Text), lang.QuoteName(column.Name), column.Type)
		}
		at := slices.IndexFunc(subjects, func(s subject) bool { return s.column == column.Name && s.null == null })
		if at < 0 {
			at, subjects = len(subjects), append(subjects, subject{column: column.Name, null: null})
		}
		if !null && !slices.Contains(subjects[at].texts, choice.Value.Text) {
			subjects[at].texts = append(subjects[at].texts, choice.Value.Text)
		}
	}
	return subjects, nil
}

func (r *Result) describe(old, updated *compiler.Feed) error {
	const mostPerMove = 10
	s := &proof{Space: prove.NewSpace(old, updated)}
	if s.differ(s.Matching(old.Exclude.Clauses), s.Matching(updated.Exclude.Clauses)) {
		r.Deploy = append(r.Deploy, "source")
	}
	if s.differ(s.Admitted(old), s.Admitted(updated)) {
		r.Deploy = append(r.Deploy, "target")
	}
	before, after := s.Outcomes(old, old), s.Outcomes(updated, updated)
	for _, move := range []Move{
		{From: compiler.Trapped, To: compiler.Included},
		{From: compiler.Trapped, To: compiler.Excluded},
		{From: compiler.Included, To: compiler.Excluded},
	} {
		regions, rest := s.Cover(s.And(before[move.From], after[move.To]), s.WellFormed(), mostPerMove)
		s.isFound(rest)
		for _, region := range regions {
			move.Where = compiler.Format(spelledOut(region.Where()))
			r.Moves = append(r.Moves, move)
		}
	}
	return s.err
}

// spelledOut lists the values that `is known` stands for, if they are few.
func spelledOut(p compiler.Predicate) compiler.Predicate {
	const longest = 100
	if listed := prove.ExpandKnown(p); len(compiler.Format(listed)) <= max(longest, len(compiler.Format(p))) {
		return listed
	}
	return p
}
