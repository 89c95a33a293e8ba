package dialect

import (
	"gatec/compiler"
	"gatec/sqlgen/sql"
)

func (d sqlite) Rebuild(r Rebuild) (prepare []string, apply [][]string) {
	return replaceTable(d, r, d.RenameTable(r.Spare, r.Table))
}

func (d sqlite) Attachments(table compiler.Table) string {
	return sql.Select{
		Columns: sql.Unnamed(sql.Literal("sql")), From: sql.Table("sqlite_master"),
		Where: sql.Condf("type <> 'table' AND tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL AND instr(name, ?) <> 1",
			d.Text(ownName(table)), sql.Quoted(IndexPrefix)),
	}.String()
}

func (d sqlite) DropColumn(table compiler.Table, column string) []string {
	return dropColumn(d, table, column)
}

func (d sqlite) RenameColumn(table compiler.Table, old, name string) []string {
	return renameColumn(d, table, old, name)
}

func (d sqlite) RenameTable(old, table compiler.Table) []string { return renameTable(d, old, table) }

// RenameView only drops it, as SQLite can rename none. EnsureView makes the new one.
func (d sqlite) RenameView(old, _ compiler.Table) []string {
	return []string{"DROP VIEW " + string(TableName(d, old))}
}

func (d sqlite) EnsureIndex(table compiler.Table, name string, terms []IndexTerm) []string {
	return []string{createIndex(d, "CREATE INDEX IF NOT EXISTS", table, name, terms)}
}

func (d sqlite) DropIndex(_ compiler.Table, name string) []string {
	return []string{"DROP INDEX " + string(d.Quote(name))}
}

func (d sqlite) OwnIndexes(table compiler.Table) sql.Select {
	return ownIndexes("name", sql.Relationf("pragma_index_list(?)", d.Text(ownName(table))), sql.True)
}
