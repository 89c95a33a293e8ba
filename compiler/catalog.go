package compiler

import (
	"slices"
	"strings"
)

// Catalog is a table or view as its database describes it. It has no columns if there is no such table.
type Catalog struct {
	// Engine is the dialect whose words the types are in.
	Engine  string
	Columns []CatalogColumn
	// UniqueKeys lists the sets of columns that a constraint keeps unique.
	UniqueKeys [][]string
	// FoldsNames is set when the engine matches a column's name in any letter case.
	FoldsNames bool
}

// CatalogColumn is a column as a database describes it.
type CatalogColumn struct {
	Name string
	// Type is in the engine's words. It is empty for a CSV file.
	Type    string
	NotNull bool
	// Collation is empty for a type that has none.
	Collation string
	// Inexact is set when the column's own equality takes different strings for the same, by letter case, accents or padding.
	Inexact bool
}

// Exists reports whether there is such a table.
func (c Catalog) Exists() bool { return len(c.Columns) > 0 }

// Find returns the column that the engine would take a name to mean.
func (c Catalog) Find(name string) (CatalogColumn, bool) {
	i := slices.IndexFunc(c.Columns, func(column CatalogColumn) bool {
		return column.Name == name || c.FoldsNames && strings.EqualFold(column.Name, name)
	})
	if i < 0 {
		return CatalogColumn{}, false
	}
	return c.Columns[i], true
}
