package trial

import (
	"maps"
	"slices"
	"time"

	"gatec/compiler"
	"gatec/compiler/evaluate"
	"gatec/compiler/value"
)

// Compute returns the given values that leave the source, and those of the computed columns whose inputs are all
// given. A hash gets none, since no key is at hand.
func Compute(feed *compiler.Feed, given Given) Given {
	known := maps.Clone(given)
	row := evaluate.Row{Values: make([]value.Value, len(feed.Columns)+len(feed.Private)), Now: time.Now()}
	for column, v := range given {
		row.Values[column.Index] = v
	}
	isOmitted := func(column *compiler.Column) bool {
		_, isKnown := known[column]
		return !isKnown
	}
	for _, column := range feed.Computed {
		if isOmitted(column) && !column.IsHashed() && !column.IsIdentity() && !slices.ContainsFunc(column.Inputs(), isOmitted) {
			row.Values[column.Index] = row.Column(column)
			known[column] = row.Values[column.Index]
		}
	}
	maps.DeleteFunc(known, func(column *compiler.Column, _ value.Value) bool { return column.Private })
	return known
}

// land returns the feed's Landed version, and what is known of each row in that version's columns.
func land(feed *compiler.Feed, rows []Given) (*compiler.Feed, []Given) {
	landed, landedRows := feed.Landed(), make([]Given, len(rows))
	for i, given := range rows {
		landedRows[i] = Given{}
		for column, v := range Compute(feed, given) {
			landedRows[i][landed.Columns[column.Index]] = v
		}
	}
	return landed, landedRows
}
