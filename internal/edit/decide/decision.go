package decide

import (
	"cmp"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/internal/run/csvfile"
	"gatec/lang"
)

// decision is the outcome of one subject in one feed.
type decision struct {
	*workspace
	feed    string
	subject subject
	outcome compiler.Outcome
	pending []Pending
}

func (d *decision) now() *compiler.Feed { return d.feeds[d.feed] }

func (d *decision) make() error {
	before := d.feeds
	target := excluding(d.now(), d.subject)
	if d.outcome == compiler.Included {
		var err error
		if target, err = including(d.now(), d.subject); err != nil {
			return err
		}
	}
	if err := d.makeKnown(); err != nil {
		return err
	}
	if d.outcome == compiler.Included {
		if err := target.survey(d.now()).checkIncludable(); err != nil {
			return err
		}
	}
	if err := d.holdElsewhere(before); err != nil {
		return err
	}
	d.trySets(target)
	for _, step := range []func(survey) ([]lang.Edit, error){narrow, addHalves, widen, settleWaivers} {
		if err := d.step(step, target); err != nil {
			return err
		}
	}
	return target.survey(d.now()).verify()
}

// step makes one kind of edit in the feed of each goal.
func (w *workspace) step(edit func(survey) ([]lang.Edit, error), goals ...goal) error {
	var all []lang.Edit
	for _, g := range goals {
		s := g.survey(w.feed(g.before.Name))
		edits, err := edit(s)
		if err := cmp.Or(s.err, err); err != nil {
			return err
		}
		all = append(all, edits...)
	}
	return w.apply(all)
}

// makeKnown adds the subject to its column's domain, or a `?` to its type.
func (d *decision) makeKnown() error {
	column := d.now().Column(d.subject.column)
	if d.subject.null {
		if d.outcome == compiler.Included && slices.Contains(slices.Concat(d.now().Key, d.now().Modified), column) {
			return fmt.Errorf("a row needs a value in %s, which is part of the key or of `modified`", lang.QuoteName(column.Name))
		}
		if column.Nullable || column.Domain == nil && d.outcome == compiler.Excluded {
			return nil
		}
		return d.apply([]lang.Edit{column.Source.Insert(column.TypeEnd, "?")})
	}
	domain := column.Domain
	if domain == nil {
		return nil
	}
	fresh := slices.DeleteFunc(slices.Clone(d.subject.texts), domain.Has)
	switch {
	case len(fresh) == 0:
		return nil
	case domain.CSV == "":
		d.late[domain.Source.Path] = true
		return d.apply(lang.AddItems(domain.List, spell(domain.Type, fresh)))
	case slices.Contains(fresh, ""):
		return fmt.Errorf("domain %s comes from %s, where an empty cell is not a value", lang.QuoteName(domain.Name), domain.CSV)
	}
	text, err := d.text(domain.CSV)
	if err == nil {
		text, err = csvfile.Append(domain.CSV, text, domain.CSVColumn, fresh)
	}
	if err != nil {
		return err
	}
	d.texts[domain.CSV], d.late[domain.CSV] = text, true
	return d.compile(d.project.Syntax)
}

// checkIncludable refuses to include a value of which no row would then be included.
func (s survey) checkIncludable() error {
	for _, v := range s.subject.values() {
		single := s.single(v)
		rows := s.And(s.Of(single.test(s.before)), s.known)
		if s.hasRow(s.And(rows, s.Of(s.included))) {
			continue
		}
		for _, clause := range s.before.Exclude.Clauses {
			if s.hasRow(s.And(rows, s.Of(clause.When))) {
				return fmt.Errorf("%s is excluded by the clause at %s:%d, and decide does not undo an exclusion; edit that clause",
					single.where(s.now), clause.Source.Path, clause.Position().Line)
			}
		}
		if s.err != nil {
			return s.err
		}
		return fmt.Errorf("each row where %s waits for a decision on another column; make that one first", single.where(s.now))
	}
	return nil
}

// holdElsewhere keeps new values in the trap of every other column that has come to know them.
func (d *decision) holdElsewhere(before map[string]*compiler.Feed) error {
	// Two columns of one feed may share clauses, so they take turns.
	var turns [][]goal
	for _, feed := range d.project.Feeds {
		old, turn := before[feed.Name], 0
		for i, column := range feed.Columns {
			if column.Domain == nil || feed.Name == d.feed && column.Name == d.subject.column {
				continue
			}
			gained := slices.DeleteFunc(slices.Clone(d.subject.texts), func(text string) bool {
				return old.Columns[i].Domain.Has(text) || !column.Domain.Has(text)
			})
			if len(gained) > 0 {
				if turn == len(turns) {
					turns = append(turns, nil)
				}
				turns[turn] = append(turns[turn], holding(old, subject{column: column.Name, texts: gained}))
				turn++
			}
		}
	}
	waive := func(s survey) ([]lang.Edit, error) {
		if !s.hasRow(s.Minus(s.known, s.Matching(s.now.Exclude.Clauses))) {
			return nil, nil
		}
		where := s.subject.where(s.now)
		d.pending = append(d.pending, Pending{s.now.Name, where})
		if !s.hasRow(s.undecided()) {
			return nil, nil
		}
		return addWaivers(s.now, []string{where}), nil
	}
	for _, goals := range turns {
		for _, step := range []func(survey) ([]lang.Edit, error){writeOutInclude, narrow, waive} {
			if err := d.step(step, goals...); err != nil {
				return err
			}
		}
	}
	for _, g := range slices.Concat(turns...) {
		// A goal without rows of its own asks that nothing at all has changed.
		if g.before.Name != d.feed {
			if err := holding(g.before, g.subject.with(nil)).survey(d.feeds[g.before.Name]).verify(); err != nil {
				return err
			}
		}
	}
	return nil
}

// trySets adds the subject to a set that several clauses of the feed use, and nothing else does, if that alone reaches the goal.
func (d *decision) trySets(target goal) {
	feed := d.now()
	uses := map[*compiler.Set]int{}
	compiler.Walk(anyClause(slices.Concat(feed.Include.Clauses, feed.Exclude.Clauses)), func(p compiler.Predicate) {
		in, ok := p.(*compiler.In)
		if !ok || in.Set == nil || in.Column.Name != d.subject.column || d.now() != feed {
			return
		}
		_, unlisted := d.subject.listedIn(in)
		if uses[in.Set]++; uses[in.Set] < in.Set.Uses || in.Set.Uses == 1 || len(unlisted) == 0 {
			return
		}
		fork := d.fork()
		if fork.apply(lang.AddItems(in.Set.List, spell(in.Column.Type, unlisted))) == nil &&
			target.survey(fork.feed(d.feed)).verify() == nil {
			*d.workspace = *fork
		}
	})
}

// undecided returns the subject's known rows that no half matches and no waiver covers.
func (s survey) undecided() *prove.Rows {
	return s.Minus(s.known, s.Matching(slices.Concat(s.now.Exclude.Clauses, s.now.Include.Clauses, s.now.AllowedGaps)))
}

// settleWaivers takes the subject out of the waivers that no longer need it, and waives what waits for it as for its peers.
func settleWaivers(s survey) (edits []lang.Edit, err error) {
	waiting := s.Minus(s.known, s.Matching(s.now.Exclude.Clauses), s.Matching(s.now.Include.Clauses))
	for _, gap := range s.now.AllowedGaps {
		for _, test := range s.subject.listTests(gap) {
			if listed, _ := s.subject.listedIn(test.In); !test.negated && !s.hasRow(s.And(waiting, s.Of(gap.When))) {
				edits = append(edits, test.remove(listed)...)
			}
		}
	}
	old := s.before
	hadGaps := s.hasRow(s.Minus(s.Known(old), s.Matching(slices.Concat(old.Exclude.Clauses, old.Include.Clauses, old.AllowedGaps))))
	if hadGaps || !s.hasRow(s.undecided()) {
		return edits, nil
	}
	wheres, err := s.describe(s.undecided(), s.undecided(), s.known)
	return append(edits, addWaivers(s.now, wheres)...), err
}

func addWaivers(feed *compiler.Feed, wheres []string) []lang.Edit {
	statements := make([]string, len(wheres))
	for i, where := range wheres {
		statements[i] = "allow gap when " + where + ` because "a decision is pending"`
	}
	return lang.AddInside(feed.Range, statements...)
}
