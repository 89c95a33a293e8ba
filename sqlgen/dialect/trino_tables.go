package dialect

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/session"
	"gatec/sqlgen/sql"
)

func (trino) UpdateFrom(j Joined, set []sql.Column) string {
	return sql.Merge(sql.Table(j.Table).As(j.Alias), j.Rows.As(j.RowsAlias), j.on(), sql.WhenMatchedUpdate(sql.True, set))
}

// described is a view of information_schema, in a table's catalog, and the test for the table's schema.
func (d trino) described(view sql.Name, table compiler.Table) (sql.Relation, sql.Cond) {
	view, schema := "information_schema."+view, sql.Literal("current_schema")
	if len(table) > 1 {
		schema = d.Text(strings.ToLower(table[len(table)-2]))
	}
	if len(table) > 2 {
		view = d.Quote(table[0]) + "." + view
	}
	return sql.Table(view), sql.Condf("table_schema = ?", schema)
}

func (d trino) CreateSchema(table compiler.Table) []string { return createSchema(d, table) }

func (d trino) CreateTable(name sql.Name, columns []Definition, _ []sql.Name) []string {
	return d.standard.CreateTable(name, columns, nil)
}

func (d trino) EnsureColumns(table compiler.Table, columns []Definition) []string {
	return each(columns, func(c Definition) string {
		return "ALTER TABLE IF EXISTS " + string(TableName(d, table)) + " ADD COLUMN IF NOT EXISTS " + c.String()
	})
}

// Widen takes one statement, so that a kill cannot leave the table without the column.
// Iceberg itself can only give a decimal more whole digits.
func (d trino) Widen(table, column sql.Name, from, to value.Type) []string {
	if from.Kind == value.Decimal && from.Scale == to.Scale {
		return []string{sql.Statementf("ALTER TABLE ? ALTER COLUMN ? SET DATA TYPE ?", table, column, sql.Word(d.ColumnType(to, false)))}
	}
	const spare sql.Name = "_gate_widened"
	replace := func(from sql.Relation, dropped sql.Name, added sql.Column) sql.Relation {
		return sql.Relationf("TABLE(exclude_columns(TABLE(SELECT *, ? FROM ?), DESCRIPTOR(?)))", added, from, dropped)
	}
	widened := replace(replace(sql.Table(table), column, d.Cast(to, column.Value()).As(spare)), spare, spare.Value().As(column))
	return []string{sql.Statementf("CREATE OR REPLACE TABLE ? AS SELECT * FROM ?", table, widened)}
}

func (d trino) CreateView(view View) []string { return []string{replaceView(d, view)} }

func (d trino) scratchPrefix(target compiler.Table) string {
	return session.Trino{Names: Quoting(d)}.ScratchPrefix(target)
}

func (d trino) ScratchName(table, target compiler.Table) compiler.Table {
	return Beside(table, d.scratchPrefix(target)+table[len(table)-1])
}

func (d trino) Leftovers(target compiler.Table) sql.Select {
	tables, inSchema := d.described("tables", target)
	name := sql.Literal("table_name")
	isScratch := sql.Condf("starts_with(?, ?)", name, sql.Quoted(d.scratchPrefix(target)))
	return sql.Select{Columns: sql.Unnamed(name), From: tables, Where: sql.And(inSchema, isScratch)}
}

func (d trino) CreateScratch(name sql.Name, columns []Definition) []string {
	return append(d.DropScratch([]sql.Name{name}), "CREATE TABLE "+string(name)+tableBody(columns, nil))
}

func (d trino) CreateScratchAs(table compiler.Table, rows sql.Query, _ []IndexTerm) []string {
	name := TableName(d, table)
	return append(d.DropScratch([]sql.Name{name}), sql.Statementf("CREATE TABLE ? AS?", name, sql.Below(rows)))
}

// DropScratch drops the summary, which was made last, before the tables that it vouches for.
func (trino) DropScratch(names []sql.Name) []string {
	drops := each(names, func(name sql.Name) string { return "DROP TABLE IF EXISTS " + string(name) })
	slices.Reverse(drops)
	return drops
}

func (d trino) RequirePin(pin Pin, message string) ([]string, sql.Cond) {
	columns, inSchema := d.described("columns", pin.Table)
	inTable := sql.And(inSchema, sql.Condf("table_name = ?", d.Text(strings.ToLower(pin.Table[len(pin.Table)-1]))))
	holds := hasColumns(d, pin, columns, describedColumn(d, "data_type"), inTable)
	return nil, sql.Condf("?", sql.IfElse(holds, sql.Literal("TRUE"), sql.Call("fail", d.Text(message))))
}

func (trino) StopIf(summary sql.Name, _ []sql.Name) []string { return raiseIf("fail", summary) }
