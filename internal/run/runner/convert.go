package runner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// rowConverter turns source rows into the rows of an inlet. Where it can, it gives the values their types, which
// is many times faster than the SQL that does so for the stage. A property test keeps the two alike.
type rowConverter struct {
	inlet   sqlgen.Inlet
	target  connector.DB
	columns []convertedColumn
	// mostBytes is Capabilities.MaxRow, if the feed has so many columns that a row could pass it.
	mostBytes int
	row       connector.Row
}

type convertedColumn struct {
	*compiler.Column
	isKey bool
	limit int
	// rawField is where an invalid value goes, or 0 if each value goes into the column's own field as it came.
	rawField int
	// takes is set for a string that must be checked, and is then sent as it came.
	takes func(text string) bool
}

// longestInline is the most that a value takes within its row. A longer one is stored apart, behind a shorter pointer.
const longestInline, pointerBytes = 24, 18

func newRowConverter(feed *compiler.Feed, target connector.DB, intake sqlgen.Intake) *rowConverter {
	inlet, rawFields := intake.Inlet()
	v := &rowConverter{inlet: inlet, target: target, row: make(connector.Row, len(inlet.Fields))}
	for _, c := range intake.Columns {
		column := convertedColumn{
			Column: c, isKey: slices.Contains(feed.Key, c), limit: sqlgen.KeyLimit(target.Dialect(), feed, c), rawField: rawFields[c],
		}
		if column.rawField != 0 && (c.Type.IsDocument() || c.Type.Length > 0) {
			column.takes = sqlgen.TextTest(target.Dialect(), c.Type)
		}
		v.columns = append(v.columns, column)
	}
	if most := target.Dialect().Capabilities().MaxRow; len(v.columns)*longestInline > most {
		v.mostBytes = most
	}
	return v
}

// escaped is the last cell. The one before it takes the source's fault, if it sends one.
func (v *rowConverter) escaped() *value.Value { return &v.row[len(v.row)-1] }

func (v *rowConverter) convert(source connector.Row) connector.Row {
	clear(v.row)
	if len(source) > len(v.columns) {
		v.row[len(v.row)-2] = source[len(v.columns)]
	}
	for i, cell := range source[:len(v.columns)] {
		if cell.State != value.Null {
			v.convertCell(i, cell.Text)
		}
	}
	if v.mostBytes > 0 {
		v.foldIfTooWide()
	}
	return v.row
}

func (v *rowConverter) convertCell(place int, text string) {
	c, fits := &v.columns[place], true
	if c.takes != nil {
		fits = c.takes(text)
	} else if c.rawField != 0 && !c.Type.TakesAnyText() {
		if canonical, ok := c.Type.Canonical(text); ok {
			v.row[place] = value.Of(canonical)
			return
		}
		fits = false
	}
	if c.Type.Kind == value.Bytes && !v.target.StoresBytes(len(text)) || c.Type.Kind != value.Bytes && !v.target.Stores(text) {
		text, fits = v.standIn(c, text), false
		if c.isKey {
			*v.escaped() = value.Of(sqlgen.EscapedKey)
		} else if v.escaped().State == value.Null {
			*v.escaped() = value.Of(sqlgen.EscapedValue)
		}
	}
	if c.rawField != 0 && (!fits || c.limit > 0 && len(text) > c.limit) {
		place = c.rawField
	}
	v.row[place] = value.Of(text)
}

// standIn is what the quarantine shows for a value that the target cannot store.
func (v *rowConverter) standIn(c *convertedColumn, text string) string {
	if quoted := store.Storable(text, v.target.Stores); c.Type.Kind != value.Bytes && v.target.Stores(quoted) {
		return quoted
	}
	return fmt.Sprintf("(%d bytes, more than the target takes at once)", len(text))
}

// foldIfTooWide quarantines a row that no page of the target could hold, with all its strings in the first of them.
func (v *rowConverter) foldIfTooWide() {
	size := 0
	for _, cell := range v.row {
		if len(cell.Text) < longestInline {
			size += len(cell.Text) + 1
		} else {
			size += pointerBytes
		}
	}
	if size <= v.mostBytes {
		return
	}
	var folded []string
	var first *value.Value
	for i, c := range v.columns {
		if cell := &v.row[i]; !c.isKey && c.Type == (value.Type{Kind: value.String}) && cell.State != value.Null {
			folded, *cell = append(folded, c.Name+" = "+strconv.Quote(cell.Text)), value.Value{}
			if first == nil {
				first = cell
			}
		}
	}
	if first != nil {
		*first = value.Of(strings.Join(folded, ", "))
	}
	if first != nil && v.escaped().State == value.Null {
		*v.escaped() = value.Of(sqlgen.EscapedValue)
	}
}
