package compiler

import (
	"slices"
	"strings"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

// Column returns the column with a name, or nil.
func (f *Feed) Column(name string) *Column {
	for _, column := range f.Columns {
		if column.Name == name {
			return column
		}
	}
	return nil
}

// DomainColumns returns the columns that have a domain.
func (f *Feed) DomainColumns() []*Column {
	return slices.DeleteFunc(slices.Clone(f.Columns), func(c *Column) bool { return c.Domain == nil })
}

// Clauses returns those of the exclude half, and then those of the include half.
func (f *Feed) Clauses() []Clause { return slices.Concat(f.Exclude.Clauses, f.Include.Clauses) }

// TypeText spells the column's type as a spec does, with its `?`.
func (c *Column) TypeText() string {
	text := c.Type.String()
	if c.Domain != nil {
		text = lang.QuoteName(c.Domain.Name)
	}
	if c.Nullable {
		text += "?"
	}
	return text
}

// Cell pairs the column with a value.
func (c *Column) Cell(v value.Value) finding.Cell {
	return finding.Cell{Column: c.Name, Type: c.Type, Value: v}
}

// Cells picks some columns from a row, which is indexed by Column.Index.
func Cells(columns []*Column, row []value.Value) []finding.Cell {
	cells := make([]finding.Cell, len(columns))
	for i, c := range columns {
		cells[i] = c.Cell(row[c.Index])
	}
	return cells
}

// Spell writes the table's name as a spec does.
func (t Table) Spell() string {
	parts := make([]string, len(t))
	for i, part := range t {
		parts[i] = lang.QuoteName(part)
	}
	return strings.Join(parts, ".")
}
