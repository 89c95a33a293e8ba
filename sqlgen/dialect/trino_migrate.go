package dialect

import (
	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// Rebuild replaces the table by one commit, which readers see whole or not at all.
func (d trino) Rebuild(r Rebuild) (prepare []string, apply [][]string) {
	replace := sql.Statementf("CREATE OR REPLACE TABLE ? AS SELECT * FROM ?", TableName(d, r.Table), TableName(d, r.Spare))
	return r.copied(d), [][]string{{replace}, {r.dropSpare(d)}}
}

func (d trino) DropColumn(table compiler.Table, column string) []string {
	return []string{alter(d, table, "DROP COLUMN IF EXISTS ?", d.Quote(column))}
}

func (d trino) RenameColumn(table compiler.Table, old, name string) []string {
	return []string{alter(d, table, "RENAME COLUMN IF EXISTS ? TO ?", d.Quote(old), d.Quote(name))}
}

func (d trino) RenameTable(old, table compiler.Table) []string {
	return []string{sql.Statementf("ALTER TABLE IF EXISTS ? RENAME TO ?", TableName(d, old), TableName(d, table))}
}

// RenameView only drops it, as ALTER VIEW cannot be repeated. EnsureView makes the new one from the old definition.
func (d trino) RenameView(old, _ compiler.Table) []string {
	return []string{"DROP VIEW IF EXISTS " + string(TableName(d, old))}
}
