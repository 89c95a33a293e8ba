package export

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Contents is what goes into one file.
type Contents struct {
	Feed            *compiler.Feed
	Batch, Sequence int64
	Created         time.Time
	// Columns are those of each row. A row of an incremental feed ends in one more cell: the index of its operation.
	Columns []*compiler.Column
	// Rows gives cells that value.Type.Canonical reads, in the order of the layout's GroupBy and then of the key.
	// It is called twice if a header has a count or a total, and must then give the same rows.
	Rows func(visit func([]value.Value) error) error
}

// RowError says that a row cannot be written.
type RowError struct {
	// Key is as in `region, id = "north", 7`.
	Key, Field string
	Cause      error
}

func (e *RowError) Error() string {
	return fmt.Sprintf("%s of the row with key %s: %v", e.Field, e.Key, e.Cause)
}

// rowSource gives a file's rows in canonical text, whatever its format.
type rowSource struct {
	Contents
	layout *compiler.Layout
	// places has the place in a row of each of the feed's columns, by its Index.
	places []int
	// guarded are the columns in which a formula must not leave.
	guarded []*compiler.Column
	// count is of the rows that the last pass has given.
	count int64
}

func newRowSource(contents Contents) *rowSource {
	layout := &contents.Feed.Target.File.Layout
	s := &rowSource{Contents: contents, layout: layout, places: make([]int, len(contents.Feed.Columns))}
	for place, c := range contents.Columns {
		s.places[c.Index] = place
	}
	for _, c := range layout.Shown() {
		if layout.HoldsFormulas && c.Type.Kind == value.String {
			s.guarded = append(s.guarded, c)
		}
	}
	return s
}

func (s *rowSource) each(visit func([]value.Value) error) error {
	s.count = 0
	return s.Rows(func(row []value.Value) error {
		for i, c := range s.Columns {
			if cell := &row[i]; cell.State != value.Null && c.Type.Kind != value.String {
				text, ok := c.Type.Canonical(cell.Text)
				if !ok {
					return s.rowError(row, "column "+c.Name, fmt.Errorf("the pool holds a value that is no %s", c.Type))
				}
				cell.Text = text
			}
		}
		for _, c := range s.guarded {
			// The pool quarantines such rows. A delete repeats what the receiver already has.
			if value.IsFormula(row[s.places[c.Index]].Text) && !s.isDelete(row) {
				return s.rowError(row, "column "+c.Name, errFormula)
			}
		}
		s.count++
		return visit(row)
	})
}

var errFormula = errors.New("a spreadsheet would run it as a formula; " +
	"run with --full to quarantine it, or add `formulas escape` or `formulas keep` to the layout")

// operation is 0 for an insert, 1 for an update and 2 for a delete.
func (s *rowSource) operation(row []value.Value) byte { return row[len(s.Columns)].Text[0] - '0' }

func (s *rowSource) isDelete(row []value.Value) bool {
	return s.Feed.Incremental && s.operation(row) == 2
}

// cell is the value of a field that needs no other row.
func (s *rowSource) cell(field *compiler.Field, row []value.Value) value.Value {
	if field.Column != nil {
		return row[s.places[field.Column.Index]]
	}
	switch field.Kind {
	case compiler.OperationField:
		return value.Of(field.Words[s.operation(row)])
	case compiler.BatchField:
		return number(s.Batch)
	case compiler.SequenceField:
		return number(s.Sequence)
	case compiler.CreatedField:
		return value.Of(value.FormatTime(s.Created.Truncate(time.Second)))
	default:
		return value.Of(field.Text)
	}
}

func number(n int64) value.Value { return value.Of(strconv.FormatInt(n, 10)) }

func (s *rowSource) rowError(row []value.Value, field string, cause error) error {
	return &RowError{Key: s.describe(s.Feed.Key, row), Field: field, Cause: cause}
}

// describe spells some of a row's cells, as in `region, id = "north", 7`.
func (s *rowSource) describe(columns []*compiler.Column, row []value.Value) string {
	var names, values []string
	for _, c := range columns {
		names = append(names, c.Name)
		values = append(values, compiler.FormatValue(c.Type, row[s.places[c.Index]]))
	}
	return strings.Join(names, ", ") + " = " + strings.Join(values, ", ")
}
