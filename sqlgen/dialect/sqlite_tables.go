package dialect

import (
	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

func (sqlite) Fence(q sql.Select) sql.Select {
	q.Suffix = "LIMIT -1 OFFSET 0"
	return q
}

func (d sqlite) CreateView(view View) []string {
	name := TableName(d, view.Table)
	create := sql.Statementf("CREATE VIEW ? AS?", name, sql.Below(view.Query))
	return []string{"DROP VIEW IF EXISTS " + string(name), create}
}

func (d sqlite) Widen(table, column sql.Name, from, to value.Type) []string {
	const spare sql.Name = "_gate_widened"
	return []string{
		d.AddColumn(table, Definition{Name: spare, Type: d.ColumnType(to, false)}),
		sql.Update(sql.Table(table), []sql.Column{d.Widened(column.Value(), from, to).As(spare)}, sql.Relation{}),
		sql.Statementf("ALTER TABLE ? DROP COLUMN ?", table, column),
		sql.Statementf("ALTER TABLE ? RENAME COLUMN ? TO ?", table, spare, column),
	}
}

func (d sqlite) CreateScratchAs(table compiler.Table, rows sql.Query, index []IndexTerm) []string {
	return append([]string{createTemporary(TableName(d, table), rows)}, d.PrepareScratch(table, index)...)
}

func (d sqlite) PrepareScratch(table compiler.Table, index []IndexTerm) []string {
	if len(index) == 0 {
		return nil
	}
	name := d.Quote(table[0] + "_by_" + indexColumns(index))
	return []string{sql.Statementf("CREATE INDEX IF NOT EXISTS ? ON ? (?)", name, TableName(d, table), sql.Word(indexColumns(index)))}
}

// RequirePin has nothing to require, as no column of SQLite is Native.
func (sqlite) RequirePin(Pin, string) ([]string, sql.Cond) { return nil, sql.True }

// StopIf rolls back by itself, because the sqlite3 shell goes on after an error. That drops the scratch
// tables, and each later statement reads one, so none of them can run.
func (sqlite) StopIf(summary sql.Name, _ []sql.Name) []string {
	return []string{
		sql.Select{Columns: sql.Unnamed(errorColumn), From: sql.Table(summary), Where: sql.NotNull(errorColumn)}.String(),
		`CREATE TEMPORARY TABLE gatec_stop (error CONSTRAINT "the batch failed for the reason above, and changed nothing" CHECK (error IS NULL))`,
		"INSERT OR ROLLBACK INTO gatec_stop SELECT error FROM " + string(summary),
		"DROP TABLE gatec_stop",
	}
}
