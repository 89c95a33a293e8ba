package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
)

// Counter counts a source's rows in one scan, excluded ones too: all of them, and those that match each predicate.
type Counter func(ctx context.Context, feed *compiler.Feed, predicates []compiler.Predicate) (total int64, each []int64, err error)

// AddCounts asks each changed feed's source how many rows its moves cover, and its changed rules would catch.
// It goes on past a feed that fails.
func (r Report) AddCounts(ctx context.Context, count Counter) error {
	var errs []error
	for _, f := range r.Feeds {
		if err := f.addCounts(ctx, count); err != nil {
			errs = append(errs, fmt.Errorf("cannot count the rows of feed %s: %w", f.Name, err))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(errs...)
}

func (f *Feed) addCounts(ctx context.Context, count Counter) error {
	if f.old.Feed == nil || f.updated.Feed == nil || f.Verdict == Equivalent {
		return nil
	}
	scan := newScan(f.old.Feed, f.updated.Feed)
	var predicates []compiler.Predicate
	var answers []**int64
	ask := func(p compiler.Predicate, answer **int64) {
		if p != nil && canCount(p) {
			predicates, answers = append(predicates, prove.ExpandKnown(p)), append(answers, answer)
		}
	}
	for i := range f.Moves {
		ask(scan.translate(f.Moves[i].where), &f.Moves[i].Rows)
	}
	for i := range f.Changes {
		if rule := f.Changes[i].rule; rule != nil {
			ask(breaking(f.updated.Feed, rule), &f.Changes[i].Rows)
		}
	}
	if predicates == nil {
		return nil
	}
	total, each, err := count(ctx, scan.feed, predicates)
	if err != nil {
		return err
	}
	f.SourceRows = &total
	for i, answer := range answers {
		*answer = &each[i]
	}
	return nil
}

// canCount reports whether the source alone can answer a predicate, one row at a time.
func canCount(p compiler.Predicate) bool {
	return !compiler.HasTerm[*compiler.Unique](p) && !compiler.HasTerm[*compiler.Exists](p) &&
		!slices.ContainsFunc(compiler.ColumnsRead(p), (*compiler.Column).IsHashed)
}

// breaking matches the rows that pass the gates, are checked by a rule, and break it.
func breaking(feed *compiler.Feed, rule *compiler.Rule) compiler.Predicate {
	terms := []compiler.Predicate{&compiler.Or{Terms: prove.Predicates(feed.Include.Clauses)}}
	for _, clause := range feed.Exclude.Clauses {
		terms = append(terms, &compiler.Not{Term: clause.When})
	}
	for _, column := range feed.DomainColumns() {
		terms = append(terms, &compiler.IsKnown{Column: column})
	}
	for _, earlier := range predecessors(rule) {
		terms = append(terms, earlier.Check)
	}
	return &compiler.And{Terms: append(terms, &compiler.Not{Term: rule.Check})}
}

// scan is the new version of a feed, with any column of the old one that a move tests.
type scan struct {
	feed *compiler.Feed
	// columns maps those of both versions to the scan's.
	columns map[*compiler.Column]*compiler.Column
}

func newScan(old, updated *compiler.Feed) scan {
	feed := *updated
	s := scan{&feed, map[*compiler.Column]*compiler.Column{}}
	for _, column := range updated.Columns {
		s.columns[column] = column
	}
	for column, before := range prove.Counterparts(old, updated) {
		s.columns[before] = column
	}
	return s
}

// column returns nil for one that has gone together with its lookup or expression, or that the source has lost.
func (s scan) column(c *compiler.Column) *compiler.Column {
	if s.columns[c] != nil || c.Lookup != nil || c.Computed != nil {
		return s.columns[c]
	}
	if pinned := s.feed.Source.Pinned; pinned != nil {
		if _, found := pinned.Find(c.From); !found {
			return nil
		}
	}
	borrowed := *c
	borrowed.Name, borrowed.Private, borrowed.Index = "_gate_old_"+fmt.Sprint(c.Index), true, len(s.feed.Declared())
	s.feed.Private, s.columns[c] = append(slices.Clip(s.feed.Private), &borrowed), &borrowed
	return &borrowed
}

// translate rewrites a move's predicate over the scan's columns. It returns nil if it cannot.
func (s scan) translate(p compiler.Predicate) compiler.Predicate {
	if !all(compiler.ColumnsRead(p), func(c *compiler.Column) bool { return s.column(c) != nil }) {
		return nil
	}
	return s.withColumns(prove.ExpandKnown(p))
}

func (s scan) withColumns(p compiler.Predicate) compiler.Predicate {
	each := func(terms []compiler.Predicate) (translated []compiler.Predicate) {
		for _, term := range terms {
			translated = append(translated, s.withColumns(term))
		}
		return translated
	}
	switch p := p.(type) {
	case *compiler.And:
		return &compiler.And{Terms: each(p.Terms)}
	case *compiler.Or:
		return &compiler.Or{Terms: each(p.Terms)}
	case *compiler.Not:
		return &compiler.Not{Term: s.withColumns(p.Term)}
	case *compiler.In:
		return &compiler.In{Column: s.columns[p.Column], Values: p.Values}
	case *compiler.Interval:
		return &compiler.Interval{Column: s.columns[p.Column], Low: p.Low, High: p.High}
	case *compiler.IsNull:
		return &compiler.IsNull{Column: s.columns[p.Column]}
	case *compiler.Prefix:
		return &compiler.Prefix{Column: s.columns[p.Column], Text: p.Text}
	default:
		return p
	}
}
