package dialect

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// mysqlExecute runs the statement that a value spells, unless it is null.
func mysqlExecute(statement sql.Value) []string {
	return []string{
		sql.Statementf("SET @gatec_change = COALESCE(?, 'DO 0')", statement),
		"PREPARE gatec_change FROM @gatec_change", "EXECUTE gatec_change", "DEALLOCATE PREPARE gatec_change",
	}
}

func backquoted(name string) sql.Value {
	return sql.Valuef("CONCAT('`', REPLACE(?, '`', '``'), '`')", sql.Word(name))
}

// EnsureView repeats the view's definer, security and check option, which would else go back to their defaults.
// Grants belong to its name, and other views find its columns by theirs.
func (d mysql) EnsureView(view LiveView) []string {
	const options = `CONCAT(/*M! 'ALGORITHM = ', ALGORITHM, */ ' DEFINER = ',
    QUOTE(LEFT(DEFINER, CHAR_LENGTH(DEFINER) - CHAR_LENGTH(SUBSTRING_INDEX(DEFINER, '@', -1)) - 1)),
    IF(DEFINER LIKE '%@', '', CONCAT('@', QUOTE(SUBSTRING_INDEX(DEFINER, '@', -1)))), ' SQL SECURITY ', SECURITY_TYPE)`
	views, columns := sql.Table("information_schema.VIEWS"), sql.Table("information_schema.COLUMNS")
	ofView := func(v sql.Value) sql.Value { return sql.Scalar(v, views, d.describes(view.Table)) }
	ofColumns := func(v sql.Value, where ...sql.Cond) sql.Value {
		return sql.Scalar(v, columns, d.describes(view.Table), sql.And(where...))
	}
	isWanted := sql.In(sql.Literal("COLUMN_NAME"), each(view.Columns, d.Text)...)
	isLeaving := sql.Not(sql.In(sql.Literal("COLUMN_NAME"), each(slices.Concat(view.Columns, view.Renamed), d.Text)...))
	// A user who may not see a view's text cannot rule out that it reads the column.
	isRead := sql.Any(views.As("v"), sql.Not(d.describes(view.Table)), sql.Condf(
		"(INSTR(v.VIEW_DEFINITION, ?) AND INSTR(v.VIEW_DEFINITION, ?) OR v.VIEW_DEFINITION = '' AND v.TABLE_SCHEMA = COLUMNS.TABLE_SCHEMA)",
		d.Text(string(d.Quote(ownName(view.Table)))), backquoted("COLUMN_NAME")))
	fits := sql.And(sql.Bool(len(view.Meanwhile) == 0 && view.Was == nil),
		sql.Equal(ofColumns(sql.CountAll, sql.Not(mysqlIsNull)), sql.Int(len(view.Columns))),
		sql.Equal(ofColumns(sql.CountAll, sql.Not(mysqlIsNull), isWanted), sql.Int(len(view.Columns))))
	create := sql.Call("CONCAT_WS", sql.Quoted(" "), sql.Quoted("CREATE OR REPLACE"), ofView(sql.Literal(options)),
		d.Text("VIEW "+string(TableName(d, view.Table))+" AS SELECT "+commas(each(view.Columns, d.Quote))),
		ofColumns(sql.Valuef("GROUP_CONCAT(', NULL AS ', ? SEPARATOR '')", backquoted("COLUMN_NAME")), isLeaving, isRead),
		d.Text(view.rest(d)), ofView(sql.Literal("CONCAT('WITH ', NULLIF(CHECK_OPTION, 'NONE'), ' CHECK OPTION')")))
	return slices.Concat(view.Meanwhile, mysqlExecute(sql.If(sql.Not(fits), create)))
}

var mysqlIsNull = sql.Condf("COLUMN_TYPE LIKE '%binary(0)'")

func (d mysql) Columns(table compiler.Table) sql.Select {
	return sql.Select{
		Columns: catalogColumns("LOWER(COLUMN_NAME)", "REPLACE(REPLACE(COLUMN_TYPE, 'bigint(20)', 'bigint'), 'tinyint(1)', 'boolean')"),
		From:    sql.Table("information_schema.COLUMNS"), Where: d.describes(table),
	}
}

func (d mysql) NullColumns(view compiler.Table) sql.Select {
	q := d.Columns(view)
	q.Where = sql.And(q.Where, mysqlIsNull)
	return q
}

func (d mysql) IfMissing(table compiler.Table, statements []string) (guarded []string) {
	for _, statement := range statements {
		// Text would hide the line breaks, and this is for people to read.
		spelled := sql.Quoted(strings.ReplaceAll(statement, `\`, `\\`))
		guarded = append(guarded, mysqlExecute(sql.If(sql.Not(d.exists(table)), spelled))...)
	}
	return guarded
}

func (d mysql) exists(table compiler.Table) sql.Cond {
	return sql.Any(sql.Table("information_schema.TABLES"), d.describes(table))
}

// Politely waits for a second, and then fails: outside a stored program, nothing can try again.
func (mysql) Politely(statements []string) []string {
	return slices.Concat([]string{"SET SESSION lock_wait_timeout = 1"}, statements, []string{"SET SESSION lock_wait_timeout = DEFAULT"})
}

func (mysql) Refuse(reason sql.Value) []string {
	return []string{sql.Statementf("SET @gatec_error = ?", reason), mysqlRaise(sql.Literal("@gatec_error"))}
}

func (d mysql) EnsureColumns(table compiler.Table, columns []Definition) []string {
	additions := each(columns, func(c Definition) sql.Value {
		isThere := sql.Any(d.Columns(table).From, d.describes(table), sql.Equal(backquoted("COLUMN_NAME"), d.Text(string(c.Name))))
		return sql.If(sql.Not(isThere), d.Text("ADD COLUMN "+c.String()))
	})
	return mysqlExecute(sql.Valuef("CONCAT(?, NULLIF(CONCAT_WS(', ', ?), ''))",
		d.Text("ALTER TABLE "+string(TableName(d, table))+" "), sql.List(additions...)))
}

// EnsureIdentity gives a table of format version 1 the key without which a server that requires one will not alter it.
func (d mysql) EnsureIdentity(table compiler.Table) []string {
	hasKey := sql.Any(sql.Table("information_schema.STATISTICS"), d.describes(table), sql.Condf("INDEX_NAME = 'PRIMARY'"))
	return mysqlExecute(sql.If(sql.Not(hasKey), d.Text(d.AddColumn(TableName(d, table), mysqlRowNumber))))
}
