package decide

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/lang"
	"gatec/lint"
)

// tidy lints the feeds that the edits may have touched. It removes the waivers that they have made idle,
// and fails if they have caused an error.
func (w *workspace) tidy(original *compiler.Project) error {
	type kind struct {
		feed string
		code finding.Code
	}
	had, wasIdle := map[kind]bool{}, map[[2]string]bool{}
	for _, f := range w.lint(original) {
		had[kind{f.Feed, f.Code}] = true
		if f.Code == finding.Unused {
			wasIdle[[2]string{f.Feed, f.Range.Text()}] = true
		}
	}
	for {
		var edits []lang.Edit
		var failure error
		closed := map[lang.Range]bool{}
		for _, f := range w.lint(w.project) {
			switch {
			case f.Code == finding.Unused && f.Feed != "" && !wasIdle[[2]string{f.Feed, f.Range.Text()}]:
				edits = append(edits, lang.Remove(f.Range))
			case f.Severity != finding.Error || had[kind{f.Feed, f.Code}]:
			case f.Code == finding.OpenInclude && !closed[f.Range]:
				closed[f.Range], edits = true, append(edits, closeClause(w.feed(f.Feed), f.Range)...)
				fallthrough
			default:
				failure = byHand("it would leave an error in feed %s: %s", f.Feed, f.Message)
			}
		}
		if len(edits) == 0 {
			return failure
		}
		if err := w.apply(edits); err != nil {
			return err
		}
	}
}

func (w *workspace) lint(project *compiler.Project) []finding.Finding {
	edited := func(path string) bool {
		_, ok := w.texts[path]
		return ok
	}
	return lint.Project(project, slices.DeleteFunc(slices.Clone(project.Feeds), func(feed *compiler.Feed) bool {
		return !edited(feed.Range.Source.Path) && !edited(feed.Exclude.Source.Path) && !edited(feed.Include.Source.Path) &&
			!slices.ContainsFunc(feed.Columns, func(c *compiler.Column) bool {
				return c.Domain != nil && (edited(c.Domain.Source.Path) || edited(c.Domain.CSV))
			})
	}), nil)
}

// closeClause makes an include clause say that it is about known values, which changes no outcome.
// A clause such as `store > 0` comes to need that when the domain gains a value that it does not match.
func closeClause(feed *compiler.Feed, at lang.Range) []lang.Edit {
	clause := feed.Include.Clauses[slices.IndexFunc(feed.Include.Clauses, func(c compiler.Clause) bool { return c.Range == at })]
	space := prove.NewSpace(feed)
	for _, column := range feed.Columns {
		if column.Domain == nil {
			continue
		}
		open := space.Open(space.Matching(feed.Include.Clauses), column)
		if space.Search(space.And(space.Of(clause.When), open)) == prove.Found {
			return require(clause, lang.QuoteName(column.Name)+" is known")
		}
	}
	return nil
}
