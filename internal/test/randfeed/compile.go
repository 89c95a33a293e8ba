package randfeed

import (
	"slices"
	"testing"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/value"
)

// Feed compiles the spec.
func (s *Spec) Feed(tb testing.TB) *compiler.Feed {
	tb.Helper()
	return s.Project(tb).Feeds[0]
}

// Project compiles the spec, and returns the project around its feed.
func (s *Spec) Project(tb testing.TB) *compiler.Project {
	tb.Helper()
	project, findings := compiler.CompileText("random.gate", s.Text())
	if len(findings) > 0 {
		tb.Fatalf("%s in\n%s", findings[0].Message, s.Text())
	}
	return project
}

// RowOf turns an example into a row. A column that it omits gets a known value.
func RowOf(feed *compiler.Feed, example []finding.Cell) []value.Value {
	row := make([]value.Value, len(feed.Columns))
	for i, column := range feed.Columns {
		switch at := slices.IndexFunc(example, func(cell finding.Cell) bool { return cell.Column == column.Name }); {
		case at >= 0:
			row[i] = example[at].Value
		case column.Domain != nil:
			row[i] = value.Of(column.Domain.Values[0].Text)
		case i == 0:
			row[i] = value.Of("1")
		default:
			row[i] = probes(column)[1]
		}
	}
	return row
}

// WellFormed reports whether a row has no misfit, and no null that is quarantined as `required`.
func WellFormed(feed *compiler.Feed, row []value.Value) bool {
	return !slices.ContainsFunc(feed.Columns, func(column *compiler.Column) bool {
		state := row[column.Index].State
		return state == value.Misfit || state == value.Null && !column.Nullable && column.Domain == nil
	})
}
