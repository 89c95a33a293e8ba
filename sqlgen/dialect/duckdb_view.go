package dialect

import (
	"gatec/compiler"
	"gatec/sqlgen/sql"
)

func (d duckdb) EnsureView(view LiveView) []string {
	return append(view.Meanwhile, sql.Statementf("CREATE OR REPLACE VIEW ? AS?", TableName(d, view.Table), sql.Below(view.query(d, bareNull))))
}

func (d duckdb) Columns(table compiler.Table) sql.Select {
	parts := []sql.Value{sql.Literal("current_database()"), sql.Literal("current_schema()"), {}}
	copy(parts[len(parts)-len(table):], each(table, d.Text))
	return sql.Select{
		Columns: catalogColumns("lower(column_name)", "data_type"), From: sql.Table("information_schema.columns"),
		Where: sql.Condf("lower(table_catalog) = lower(?) AND lower(table_schema) = lower(?) AND lower(table_name) = lower(?)", parts[0], parts[1], parts[2]),
	}
}

// NullColumns has no rows, as only a run finds a view's readers.
func (d duckdb) NullColumns(view compiler.Table) sql.Select {
	q := d.Columns(view)
	q.Where = sql.False
	return q
}

func (duckdb) Refuse(reason sql.Value) []string {
	return raiseIf("error", sql.Name("("+sql.Select{Columns: []sql.Column{reason.As("error")}}.String()+")"))
}
