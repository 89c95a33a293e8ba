package report

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/ops/held"
	"gatec/internal/render"
	"gatec/internal/review/drift"
)

const (
	// mostRows is the number of values up to which each has a row. Among more, values that fare alike share a row.
	mostRows = 16
	// mostInline is how many values a shared row shows until it is unfolded.
	mostInline = 12
	// mostRepeated is how many values a shared row may hold itself. The script takes more from a list that feeds share.
	mostRepeated = 300
)

// grid is what the halves do with each value of a column.
type grid struct {
	Column, Origin string
	Rows           []gridRow
	// Index is the column's place in the feed's index.
	Index int
}

// HasSome reports whether a half matches only some of a value's rows.
func (g grid) HasSome() bool {
	return slices.ContainsFunc(g.Rows, func(r gridRow) bool { return r.Exclude == drift.Some || r.Include == drift.Some })
}

type gridRow struct {
	// Values are some labels, or else Others describes the row.
	Values, Others string
	// More counts the values that Values leaves out. All has every one on a line of its own, unless they are many.
	More int64
	All  string
	// Fate is the row's place among the verdicts of its column's index.
	Fate             int
	Exclude, Include drift.Share
	Outcomes         []badge
}

// addColumn gives the feed the grid and the index of a column that its gates look at.
func (f *feed) addColumn(fates columnFates, lists *valueLists) {
	column := fates.column
	g := grid{Column: render.Brief(column.Name), Origin: render.Brief(held.Origin(column)), Index: len(f.index.Columns)}
	index := indexOf(column)

	var kinds []fate
	var groups [][]string
	labels := make([]string, len(fates.named))
	for i, named := range fates.named {
		at := slices.IndexFunc(kinds, func(kind fate) bool { return slices.Equal(kind, named.fate) })
		if at < 0 {
			at, kinds, groups = len(kinds), append(kinds, named.fate), append(groups, nil)
			index.Verdicts = append(index.Verdicts, named.fate.verdict(fates.isTested))
		}
		labels[i] = label(named.value)
		groups[at] = append(groups[at], labels[i])
		index.addValue(at)
	}
	index.List = lists.add(labels)
	for at, group := range groups {
		perRow := 1
		if len(labels) > mostRows {
			perRow = len(group)
		}
		for alike := range slices.Chunk(group, perRow) {
			g.Rows = append(g.Rows, rowOf(alike, kinds[at], at))
		}
	}

	for _, prefix := range fates.prefixes {
		row := prefix.fate.row()
		row.Others = "Any other that starts with " + render.Brief(render.Quote(prefix.value.Text))
		g.Rows = append(g.Rows, row)
		index.Prefixes = append(index.Prefixes, prefixIndex{prefix.value.Text, prefix.fate.verdict(true)})
	}
	if len(fates.other) > 0 {
		row := fates.other.row()
		row.Others = "Any other value"
		g.Rows = append(g.Rows, row)
		index.Other = new(fates.other.verdict(false))
	}
	f.index.Columns = append(f.index.Columns, index)
	// A column that is tested only by its range is told of by the clauses alone.
	if len(fates.named)+len(fates.prefixes) > 0 {
		f.Grids = append(f.Grids, g)
	}
}

// addColumns describes each column for the search, and gives a grid to those that the gates look at.
func (f *feed) addColumns(lists *valueLists) {
	for _, fates := range fatesOf(f.spec) {
		f.addColumn(fates, lists)
	}
	gated := held.GateColumns(f.spec)
	for _, c := range f.spec.Visible() {
		if !slices.Contains(gated, c) {
			index := indexOf(c)
			index.Other = new(fate{drift.Included}.verdict(false))
			f.index.Columns = append(f.index.Columns, index)
		}
	}
}

func indexOf(c *compiler.Column) columnIndex {
	index := columnIndex{Name: render.Brief(c.Name)}
	if c.From != c.Name {
		index.From = render.Brief(c.From)
	}
	if c.Domain != nil {
		index.Domain = render.Brief(c.Domain.Name)
	}
	return index
}

func rowOf(labels []string, kind fate, at int) gridRow {
	row, inline := kind.row(), labels[:min(len(labels), mostInline)]
	row.Values, row.More, row.Fate = strings.Join(inline, ", "), int64(len(labels)-len(inline)), at
	if row.More > 0 && len(labels) <= mostRepeated {
		row.All = strings.Join(labels, "\n")
	}
	return row
}

// label writes a value bare, unless only quotes would tell it from another value, from two, or from a null.
func label(v value.Value) string {
	if v.State == value.Null {
		return "(null)"
	}
	text := render.Shorten(v.Text, render.LongestShown)
	quoted := render.Quote(text)
	isPadded, hasEscapes := text != strings.TrimSpace(text), len(quoted) > len(text)+len(`""`)
	if text == "" || isPadded || hasEscapes || strings.Contains(text, ",") || text[0] == '(' {
		return render.Safe(quoted)
	}
	return render.Safe(text)
}
