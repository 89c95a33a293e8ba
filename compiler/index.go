package compiler

import (
	"slices"

	"gatec/compiler/finding"
	"gatec/lang"
)

// mostIndexColumns is MySQL's limit, which is the lowest.
const mostIndexColumns = 16

func (f *feedCompiler) index(s *lang.Index) {
	columns := f.columnList(s.Columns.Items, "an index")
	switch {
	case slices.ContainsFunc(columns, func(c *Column) bool { return c.Type.IsDocument() }):
		f.errorf(s, finding.Type, "an index cannot have json or an array").help("index a computed column, or make the index yourself")
	case len(columns) > mostIndexColumns:
		f.errorf(s, finding.Type, "an index has at most %d columns", mostIndexColumns).help("keep those that queries filter on")
	case len(columns) > 0 && !slices.ContainsFunc(f.feed.Indexes, func(other []*Column) bool { return slices.Equal(other, columns) }):
		f.feed.Indexes = append(f.feed.Indexes, columns)
	}
}
