package connector

import (
	"context"

	"gatec/compiler"
	"gatec/sqlgen"
)

// Describe reads a table's columns.
func Describe(ctx context.Context, db DB, table compiler.Table) (compiler.Catalog, error) {
	catalog := compiler.Catalog{Engine: db.Dialect().Name(), FoldsNames: db.Dialect().Traits().FoldsNames}
	err := db.Query(ctx, sqlgen.ColumnsOf(db.Dialect(), table))(func(row Row) error {
		catalog.Columns = append(catalog.Columns, compiler.CatalogColumn{Name: row[0].Text, Type: row[1].Text})
		return nil
	})
	return catalog, err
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
