package sqlimport

import (
	"cmp"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/review/deployed"
	"gatec/internal/review/sqlread"
	"gatec/internal/review/sqlrows"
	"gatec/lang"
	"gatec/lint"
)

// judge lints the compiled draft and holds the queries to it, and says each finding of the SQL and not of the spec.
func (d *draft) judge(project *compiler.Project) (findings []finding.Finding) {
	feed := project.Feeds[0]
	for _, f := range lint.Project(project, project.Feeds, nil) {
		if restated, ok := d.restate(feed, f); ok {
			findings = append(findings, restated)
		}
	}
	findings = slices.Concat(findings, d.droppedNulls(), d.disagreements())
	for i, own := range []*half{d.extract, d.load} {
		sql := deployed.SQL{Text: own.query.Main.Source, Engine: own.Engine}
		if d.database != nil && own == d.extract {
			sql.Catalog = func(table []string) *compiler.Catalog { return d.model.Catalog(sqlrows.Source, table) }
		}
		for _, f := range deployed.Halves(feed)[i].Prove(sql) {
			f.Related = nil
			if column := newValueIn(feed, f.Example); column != nil && own == d.load &&
				own.filter.Remarks[d.feed.Column(column.Name)] == "" {
				f.Code = finding.OpenInclude
				f.Help = "list the values that are wanted, so that a new one waits for a decision"
			}
			findings = append(findings, f)
		}
	}
	rank := func(f finding.Finding) int {
		return slices.Index([]*lang.Source{d.load.query.Main.Source, d.extract.query.Main.Source}, f.Range.Source)
	}
	slices.SortStableFunc(findings,
		func(a, b finding.Finding) int { return cmp.Or(rank(b)-rank(a), a.Range.Start-b.Range.Start) })
	return findings
}

// newValueIn returns the first domain column in which an example has an unknown value, or nil.
func newValueIn(feed *compiler.Feed, example []finding.Cell) *compiler.Column {
	for _, cell := range example {
		if column := feed.Column(cell.Column); column != nil && column.Domain != nil && !prove.IsKnown(column, cell.Value) {
			return column
		}
	}
	return nil
}

// restate says of the SQL what lint finds in the draft. It leaves out what is said better elsewhere, and advice on style.
func (d *draft) restate(feed *compiler.Feed, f finding.Finding) (finding.Finding, bool) {
	switch f.Code {
	case finding.Gap, finding.Overlap, finding.OpenInclude:
		return f, false
	case finding.OpenExclude:
		column := newValueIn(feed, f.Example)
		if column == nil || d.isVoid() {
			return f, false
		}
		f.Range, f.Related, f.Fixes = deployed.Place(d.extract.query, d.extract.filter, nil, f.Example, false), nil, nil
		f.Message = fmt.Sprintf("this extract drops any new %s, and nobody is told", lang.QuoteName(column.Name))
		f.Help = "list the values that are not wanted, so that a new one is sent"
		return f, true
	default:
		return f, f.Severity == finding.Error || f.Code == finding.LookalikeValue
	}
}

// isVoid reports whether anything may happen to the rows, so that the conditions say nothing about them.
func (d *draft) isVoid() bool {
	return max(d.extract.filter.Effect(), d.load.filter.Effect()) == sqlread.Anything
}

// dropsNullUnsaid reports whether a clause of the extract is a null that its SQL does not speak of.
func (d *draft) dropsNullUnsaid(c clause) bool {
	isNull, ok := c.when.(*compiler.IsNull)
	return ok && !d.namesNull(isNull.Column)
}

// droppedNulls finds the terms of the extract that drop every row with a null in some column, and do not say so.
func (d *draft) droppedNulls() (findings []finding.Finding) {
	h := d.extract
	for _, c := range h.clauses {
		if len(findings) == mostFindings {
			break
		}
		if h.filter.Effect() == sqlread.Anything || !d.dropsNullUnsaid(c) {
			continue
		}
		isNull := c.when.(*compiler.IsNull)
		name := lang.QuoteName(isNull.Column.Name)
		f := finding.Finding{
			Code: finding.DroppedNull, Severity: finding.Warning, Feed: d.feed.Name, Range: c.part.Range,
			Where: compiler.Format(isNull), Example: []finding.Cell{isNull.Column.Cell(value.Value{})},
		}
		if c.part.Expr == nil {
			f.Message = "this extract drops every row that has no match in " + c.part.Lookup.Table.Spell()
			f.Help = "to keep them, write LEFT JOIN"
		} else {
			f.Range, f.Message = h.query.Term(f.Range), "this extract drops every row whose "+name+" is null"
			f.Help = "a comparison with null is never true; add `OR … IS NULL` to keep them, or `AND … IS NOT NULL` if this is meant"
		}
		findings = append(findings, f)
	}
	return findings
}

// namesNull reports whether the extract speaks of nulls in a column, or in one that it is computed from.
func (d *draft) namesNull(column *compiler.Column) bool {
	if d.nullsNamed == nil {
		d.nullsNamed = nullsNamedIn(d.extract.query)
	}
	isNamed := func(c *compiler.Column) bool { return d.nullsNamed[c] }
	return isNamed(column) || column.Computed != nil && slices.ContainsFunc(column.Inputs(), isNamed)
}

func nullsNamedIn(query *sqlrows.Query) map[*compiler.Column]bool {
	named := map[*compiler.Column]bool{}
	note := func(e *sqlread.Expr) {
		if e.Op == sqlread.Column {
			named[query.Column(e)] = true
		}
	}
	for _, condition := range query.Conditions {
		condition.Walk(func(e *sqlread.Expr) {
			if e.Op == sqlread.IsNull || e.Op == sqlread.Same || e.Op == sqlread.Coalesce || e.Op == sqlread.IsTrue {
				e.Args[0].Walk(note)
			}
		})
	}
	return named
}
