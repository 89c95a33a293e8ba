package connector

import (
	"context"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen"
)

// CatalogColumn is a column as a database describes it.
type CatalogColumn struct {
	Name string
	// Type is in the engine's words. It is empty for a CSV file.
	Type string
}

// Catalog is the columns of a table or view. It has none if there is no such thing.
type Catalog struct {
	Columns    []CatalogColumn
	foldsNames bool
}

// Describe reads a table's columns.
func Describe(ctx context.Context, db DB, table compiler.Table) (Catalog, error) {
	catalog := Catalog{foldsNames: db.Dialect().Traits().FoldsNames}
	err := db.Query(ctx, sqlgen.ColumnsOf(db.Dialect(), table))(func(row Row) error {
		catalog.Columns = append(catalog.Columns, CatalogColumn{row[0].Text, row[1].Text})
		return nil
	})
	return catalog, err
}

// Exists reports whether there is such a table.
func (c Catalog) Exists() bool { return len(c.Columns) > 0 }

// Find returns the column that the engine would take a name to mean.
func (c Catalog) Find(name string) (CatalogColumn, bool) {
	i := slices.IndexFunc(c.Columns, func(column CatalogColumn) bool {
		return column.Name == name || c.foldsNames && strings.EqualFold(column.Name, name)
	})
	if i < 0 {
		return CatalogColumn{}, false
	}
	return c.Columns[i], true
}

// UniqueKeys lists the sets of columns that a constraint of the table keeps unique.
func UniqueKeys(ctx context.Context, db DB, table compiler.Table) ([][]string, error) {
	query := sqlgen.UniqueKeysOf(db.Dialect(), table)
	if query == "" {
		return nil, nil
	}
	var keys [][]string
	places := map[string]int{}
	err := db.Query(ctx, query)(func(row Row) error {
		if _, seen := places[row[0].Text]; !seen {
			places[row[0].Text], keys = len(keys), append(keys, nil)
		}
		keys[places[row[0].Text]] = append(keys[places[row[0].Text]], row[1].Text)
		return nil
	})
	return keys, err
}
