package compiler

import (
	"slices"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

func (l *layoutCompiler) group(s *lang.GroupBy) {
	layout := l.layout
	layout.GroupBy = l.columnList(s.Columns.Items, "`group by`", value.Float)
	for _, statement := range s.Statements {
		l.frame(statement.(*lang.Record), &layout.GroupHeaders, &layout.GroupTrailers)
	}
	if len(layout.GroupBy) < len(s.Columns.Items) {
		return
	}
	for _, field := range slices.Concat(slices.Concat(layout.GroupHeaders, layout.GroupTrailers)...) {
		if field.Kind == ColumnField && !slices.Contains(layout.GroupBy, field.Column) {
			l.errorAt(field.Range, finding.Type, "%s may differ between the rows of a group", field.Name()).
				help("add it to `group by`, or move this field to the record")
		}
	}
}

// checkGroupFields finds fields that number groups in a file that has none.
func (l *layoutCompiler) checkGroupFields() {
	if l.isGiven("group") {
		return
	}
	for _, field := range slices.Concat(l.layout.Row, l.layout.Frame()) {
		if field.Kind == GroupField || field.Kind == GroupsField {
			l.errorAt(field.Range, finding.Undefined, "%s needs `group by`", quote(field.Name())).
				help("add `group by COLUMN { … }` to the layout, or remove this field")
		}
	}
}
