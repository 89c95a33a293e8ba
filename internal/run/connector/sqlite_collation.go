package connector

import (
	"context"
	"strings"

	"gatec/compiler"
)

// findCollations fills in what SQLite's catalog does not show to SQL.
func (db *sqliteDB) findCollations(ctx context.Context, table compiler.Table, columns []compiler.CatalogColumn) {
	const exact = "BINARY"
	for i := range columns {
		column := &columns[i]
		collation := db.collationOf(ctx, table, column.Name)
		column.Inexact = collation != exact
		if column.Inexact || isSQLiteText(column.Type) {
			column.Collation = collation
		}
	}
}

func (db *sqliteDB) collationOf(ctx context.Context, table compiler.Table, column string) string {
	_, collation, _, _, _, err := db.conn.TableColumnMetadata("", table[len(table)-1], column)
	if err == nil {
		return strings.ToUpper(collation)
	}
	// A view has no such metadata.
	rows, err := db.Query(ctx, sqliteSQL().Compare(table, column)).All()
	if err != nil {
		return "unknown"
	}
	return rows[0][0].Text
}

func isSQLiteText(declared string) bool {
	declared = strings.ToUpper(declared)
	return strings.Contains(declared, "CHAR") || strings.Contains(declared, "CLOB") || strings.Contains(declared, "TEXT")
}
