package lint_test

import (
	"fmt"
	"slices"
	"testing"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/test/randfeed"
	"gatec/lint"
)

type row = []value.Value

// oracle answers what lint does by trying every interesting row.
type oracle struct {
	feed                    *compiler.Feed
	rows, wellFormed, known []row
}

func newOracle(feed *compiler.Feed) oracle {
	o := oracle{feed: feed, rows: randfeed.Rows(feed)}
	for _, r := range o.rows {
		if randfeed.WellFormed(feed, r) {
			o.wellFormed = append(o.wellFormed, r)
		}
		if o.isKnown(r) {
			o.known = append(o.known, r)
		}
	}
	return o
}

func (o oracle) isKnown(r row) bool {
	return !slices.ContainsFunc(o.feed.Columns, func(c *compiler.Column) bool { return !prove.IsKnown(c, r[c.Index]) })
}

func matches(clauses []compiler.Clause, r row) bool { return prove.FirstMatch(clauses, r) != nil }

func (o oracle) isGap(r row) bool {
	return o.isKnown(r) && !matches(slices.Concat(o.feed.Exclude.Clauses, o.feed.Include.Clauses, o.feed.AllowedGaps), r)
}

func (o oracle) isOverlap(r row) bool {
	return o.isKnown(r) && matches(o.feed.Exclude.Clauses, r) && matches(o.feed.Include.Clauses, r)
}

func (o oracle) isOpen(half compiler.Half, r row) bool {
	if !matches(half.Clauses, r) {
		return false
	}
	for _, column := range prove.UnknownColumns(o.feed, r) {
		other := slices.Clone(r)
		if other[column.Index] = (value.Value{}); column.Nullable && !matches(half.Clauses, other) {
			return true
		}
		for _, literal := range column.Domain.Values {
			if other[column.Index] = value.Of(literal.Text); !matches(half.Clauses, other) {
				return true
			}
		}
	}
	return false
}

func (o oracle) faults() map[finding.Code]func(row) bool {
	return map[finding.Code]func(row) bool{
		finding.Gap:         o.isGap,
		finding.Overlap:     o.isOverlap,
		finding.OpenExclude: func(r row) bool { return o.isOpen(o.feed.Exclude, r) },
		finding.OpenInclude: func(r row) bool { return o.isOpen(o.feed.Include, r) },
	}
}

func withCode(findings []finding.Finding, code finding.Code) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Code != code })
}

// checkSpare compares the dead and redundant clauses of a half, judged on some rows.
func checkSpare(half compiler.Half, rows []row, findings []finding.Finding) error {
	kept := slices.Clone(half.Clauses)
	for i, clause := range slices.Backward(half.Clauses) {
		has := func(code finding.Code) bool {
			return slices.ContainsFunc(withCode(findings, code), func(f finding.Finding) bool { return f.Range == clause.Range })
		}
		if has(finding.OpenExclude) || has(finding.OpenInclude) {
			continue
		}
		others := slices.Delete(slices.Clone(kept), i, i+1)
		dead := !slices.ContainsFunc(rows, func(r row) bool { return prove.Holds(clause.When, r) })
		spare := !slices.ContainsFunc(rows, func(r row) bool { return prove.Holds(clause.When, r) && !matches(others, r) })
		if has(finding.DeadClause) != dead || has(finding.RedundantClause) != (spare && !dead) {
			return fmt.Errorf("%s: dead is %v and spare is %v", clause.Text(), dead, spare)
		}
		if spare {
			kept = others
		}
	}
	return nil
}

func TestLintAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	seen := map[finding.Code]int{}
	for seed := range uint64(4000) {
		spec := randfeed.New(seed)
		if seed%2 == 1 {
			spec = randfeed.InSync(seed).Changed()
		}
		project := spec.Project(t)
		o, findings := newOracle(project.Feeds[0]), lint.Project(project, project.Feeds, nil)
		for code, isFault := range o.faults() {
			found := withCode(findings, code)
			if want := slices.ContainsFunc(o.wellFormed, isFault); want != (len(found) > 0) {
				t.Fatalf("%s should be %v in\n%s", code, want, spec.Text())
			}
			for _, f := range found {
				if example := randfeed.RowOf(o.feed, f.Example); !isFault(example) {
					t.Fatalf("%v is no example of %s in\n%s", example, code, spec.Text())
				}
			}
		}
		for i, half := range []compiler.Half{o.feed.Exclude, o.feed.Include} {
			if err := checkSpare(half, [][]row{o.wellFormed, o.known}[i], findings); err != nil {
				t.Fatalf("%v in\n%s", err, spec.Text())
			}
		}
		for _, f := range findings {
			seen[f.Code]++
		}
	}
	for _, code := range []finding.Code{finding.Gap, finding.Overlap, finding.OpenExclude, finding.OpenInclude, finding.DeadClause, finding.RedundantClause} {
		if seen[code] < 100 {
			t.Errorf("only %d feeds tried %s", seen[code], code)
		}
	}
}

func TestFeedsInSyncHaveNoErrors(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		spec := randfeed.InSync(seed)
		project := spec.Project(t)
		if failures := lint.Errors(lint.Project(project, project.Feeds, nil)); len(failures) > 0 {
			t.Fatalf("%s in\n%s", failures[0].Message, spec.Text())
		}
	}
}

func apply(text string, fix finding.Fix) string {
	edit := fix.Edits[0]
	return text[:edit.Range.Start] + edit.Text + text[edit.Range.End:]
}

// A gap's fix adds its `where` to a half, so this also shows that `where` holds for gap rows only.
func TestFixesMendWhatTheyClaim(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		spec := randfeed.New(seed)
		project := spec.Project(t)
		before := newOracle(project.Feeds[0])
		for _, f := range lint.Project(project, project.Feeds, nil) {
			for _, fix := range f.Fixes {
				text := apply(spec.Text(), fix)
				fixed, findings := compiler.CompileText("fixed.gate", text)
				if len(findings) > 0 {
					t.Fatalf("%s after %q in\n%s", findings[0].Message, fix.Title, text)
				}
				after := oracle{feed: fixed.Feeds[0]}
				if f.Code == finding.Gap && after.isGap(randfeed.RowOf(after.feed, f.Example)) {
					t.Fatalf("%q leaves the gap in\n%s", fix.Title, text)
				}
				for _, r := range before.known {
					if prove.Outcome(before.feed, r) != prove.Outcome(after.feed, r) && !before.isGap(r) || after.isOverlap(r) != before.isOverlap(r) {
						t.Fatalf("%q moves %v in\n%s", fix.Title, r, text)
					}
				}
			}
		}
	}
}
