package dialect

import (
	"slices"

	"gatec/compiler"
	"gatec/sqlgen/session"
	"gatec/sqlgen/sql"
)

// EnsureView alters the view, which keeps its grants and extended properties. It leaves one alone that shows just
// the right columns, as changing it would block its readers.
func (d sqlserver) EnsureView(view LiveView) []string {
	null := func(column compiler.CatalogColumn) sql.Value { return sql.Cast(sql.Null, column.Type) }
	define := func(verb string) string {
		return d.defineView(verb, View{Table: view.Table, Query: view.query(d, null)})
	}
	name, count := TableName(d, view.Table), sql.Int(len(view.Columns))
	isShown, isWanted := sql.Not(d.isNullIn(view.Table)), sql.In(sql.Literal("name"), each(view.Columns, d.Text)...)
	differs := sql.Or(sql.Bool(len(view.Meanwhile) > 0),
		sql.Compare(d.columnsOf(name, isShown), "<>", count), sql.Compare(d.columnsOf(name, isShown, isWanted), "<>", count))
	return append(each(view.Meanwhile, ownBatch), onlyIf(sql.IsNull(d.objectID(name)), define("CREATE")), onlyIf(differs, define("ALTER")))
}

// isNullIn holds for a row of sys.columns that a view has only as a null.
func (d sqlserver) isNullIn(view compiler.Table) sql.Cond {
	definition := sql.Valuef("COALESCE(OBJECT_DEFINITION(?), '')", d.objectID(TableName(d, view)))
	return sql.Condf("CHARINDEX(') AS ' + QUOTENAME(name), ?) > 0", definition)
}

func (d sqlserver) SurveyView(view LiveView) ViewSurvey {
	return ViewSurvey{Readers: sql.Select{
		Columns: sql.Unnamed(sql.Literal("definition")), From: sql.Table("sys.sql_modules"),
		Where: sql.Condf("object_id <> ? AND CHARINDEX(?, definition) > 0", d.objectID(TableName(d, view.old())), d.Text(ownName(view.old()))),
	}.String()}
}

func (d sqlserver) Columns(table compiler.Table) sql.Select {
	return sql.Select{
		Columns: catalogColumns("lower(name)", session.SQLServerColumnType), From: sql.Table("sys.columns").As("c"),
		Where: sql.Condf("object_id = ?", d.objectID(TableName(d, table))),
	}
}

func (d sqlserver) NullColumns(view compiler.Table) sql.Select {
	q := d.Columns(view)
	q.Where = sql.And(q.Where, d.isNullIn(view))
	return q
}

// Politely waits for a second, and then fails.
func (sqlserver) Politely(statements []string) []string {
	return slices.Concat([]string{"SET LOCK_TIMEOUT 1000"}, statements, []string{"SET LOCK_TIMEOUT -1"})
}

func (sqlserver) Refuse(reason sql.Value) []string { return throwIf("@gatec_refusal", reason) }
