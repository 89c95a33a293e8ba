package dialect

import (
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/session"
	"gatec/sqlgen/sql"
)

// Fence sets the largest limit, as a subquery with a limit is never merged into its query.
func (mysql) Fence(q sql.Select) sql.Select {
	q.Suffix = "LIMIT 18446744073709551615"
	return q
}

func (mysql) UpdateFrom(j Joined, set []sql.Column) string {
	qualified := each(set, func(c sql.Column) sql.Column { return c.Value.As(sql.Name(j.Alias) + "." + c.Name) })
	both := sql.Relationf("? STRAIGHT_JOIN ?", j.Rows.As(j.RowsAlias), sql.Table(j.Table).As(j.Alias))
	return sql.Update(both, qualified, sql.Relation{}, j.on())
}

func (d mysql) CreateSchema(table compiler.Table) []string { return createSchema(d, d.Qualify(table)) }

// mysqlTableOptions leave nothing to the server's defaults, which may be case-blind or have no transactions.
const mysqlTableOptions = " ENGINE = InnoDB ROW_FORMAT = DYNAMIC\n  CHARACTER SET utf8mb4 " + session.MySQLCollation

var mysqlRowNumber = Definition{Name: RowNumber, Type: "bigint AUTO_INCREMENT INVISIBLE PRIMARY KEY"}

func mysqlTableBody(columns []Definition, primaryKey []sql.Name) string {
	if len(primaryKey) == 0 {
		columns = append(slices.Clone(columns), mysqlRowNumber)
	}
	return tableBody(columns, primaryKey) + mysqlTableOptions
}

func (mysql) CreateTable(name sql.Name, columns []Definition, primaryKey []sql.Name) []string {
	return []string{"CREATE TABLE IF NOT EXISTS " + string(name) + mysqlTableBody(columns, primaryKey)}
}

func (d mysql) CreateStage(name sql.Name, columns []Definition) []string {
	return d.CreateTable(name, columns, nil)
}

func (d mysql) Widen(table, column sql.Name, _, to value.Type) []string {
	return []string{sql.Statementf("ALTER TABLE ? MODIFY COLUMN ? ?", table, column, sql.Word(d.ColumnType(to, false)))}
}

func (d mysql) CreateView(view View) []string { return []string{replaceView(d, view)} }

// Scratch tables are temporary on MariaDB. MySQL cannot name a temporary table twice in one query, so there
// they are ordinary tables, which a kill leaves behind. Their names start with a hash of the target's, so
// the next load, which has the target's lock, can drop them and be sure that they are nobody else's.
const mysqlCreateScratch = "CREATE /*M! TEMPORARY */ TABLE "

func (d mysql) ScratchName(table, target compiler.Table) compiler.Table {
	return Beside(table, Fit(d, session.MySQL{Names: Quoting(d)}.ScratchPrefix(target), table[len(table)-1], ""))
}

func (d mysql) CreateScratch(name sql.Name, columns []Definition) []string {
	return append(d.DropScratch([]sql.Name{name}), mysqlCreateScratch+string(name)+mysqlTableBody(columns, nil))
}

func (d mysql) CreateScratchAs(table compiler.Table, rows sql.Query, index []IndexTerm) []string {
	name, body := TableName(d, table), mysqlRowNumber.String()
	if len(index) > 0 {
		body += ", " + mysqlIndex(index)
	}
	create := sql.Statementf("?? (?)? AS?", sql.Word(mysqlCreateScratch), name, sql.Word(body), sql.Word(mysqlTableOptions), sql.Below(rows))
	return append(d.DropScratch([]sql.Name{name}), create)
}

func mysqlIndex(index []IndexTerm) string {
	terms := each(index[:min(len(index), mysqlKeyColumns)], func(term IndexTerm) string {
		if term.Prefix == 0 {
			return string(term.Column)
		}
		return string(term.Column) + "(" + strconv.Itoa(term.Prefix) + ")"
	})
	return "INDEX (" + strings.Join(terms, ", ") + ")"
}

func (d mysql) PrepareScratch(table compiler.Table, index []IndexTerm) []string {
	return []string{"ALTER TABLE " + string(TableName(d, table)) + " ADD " + mysqlIndex(index)}
}

func (mysql) DropScratch(names []sql.Name) []string {
	return []string{"DROP /*M! TEMPORARY */ TABLE IF EXISTS " + commas(names)}
}

func (mysql) QuerySettings() []string { return session.MySQL{}.QuerySettings() }

func (mysql) LoadSettings() []string { return session.MySQL{}.Settings() }

// mysqlRaise offers a text to a setting, which refuses it. Outside a stored program, nothing else fails with one's own text.
func mysqlRaise(reason sql.Value) string {
	return sql.Comment("The setting refuses any reason as its value, which is how a script raises an error here.") + "\n" +
		sql.Statementf("SET SESSION sql_warnings = COALESCE(?, 'OFF')", reason)
}

func (d mysql) isAsPinned(pin Pin) sql.Cond {
	holds := hasColumns(d, pin, sql.Table("information_schema.COLUMNS"), d.Exact(describedColumn(d, "COLUMN_TYPE")), d.describes(pin.Table))
	if len(pin.UniqueKey) > 0 {
		isInKey := sql.In(sql.Literal("COLUMN_NAME"), each(pin.UniqueKey, d.Text)...)
		holds = sql.And(holds, sql.Exists(sql.Select{
			Columns: sql.Unnamed(one), From: sql.Table("information_schema.STATISTICS"),
			Where:   sql.And(d.describes(pin.Table), sql.Condf("NON_UNIQUE = 0")),
			GroupBy: []sql.Value{sql.Literal("INDEX_NAME")}, Having: sql.Equal(sql.Count(isInKey), sql.CountAll),
		}))
	}
	return holds
}

func (d mysql) RequirePin(pin Pin, message string) ([]string, sql.Cond) {
	reason := "@gatec_error"
	if pin.Place > 0 {
		reason += strconv.Itoa(pin.Place)
	}
	return []string{sql.Statementf("SET ? = ?", sql.Word(reason), sql.IfElse(d.isAsPinned(pin), sql.Null, d.Text(message))), mysqlRaise(sql.Literal(reason))},
		sql.IsNull(sql.Literal(reason))
}

// StopIf drops the scratch tables before it fails, because the shell may be told to go on after an error.
// Each later statement reads one, so none of them can run.
func (d mysql) StopIf(summary sql.Name, scratches []sql.Name) []string {
	reason := sql.Literal("@gatec_error")
	tidy := sql.IfElse(sql.NotNull(reason), d.Text(d.DropScratch(scratches)[0]), sql.Quoted("DO 0"))
	return []string{
		sql.Statementf("SET ? = 'the rows could not be judged'", reason),
		sql.Statementf("SET ? = ?", reason, sql.Scalar(errorColumn, sql.Table(summary))),
		sql.Statementf("SELECT ?1 AS error FROM DUAL WHERE ?1 IS NOT NULL", reason),
		sql.Comment("Without the scratch tables, no later statement can run, even if the shell goes on after an error.") + "\n" +
			sql.Statementf("SET @gatec_tidy = ?", tidy),
		"PREPARE gatec_tidy FROM @gatec_tidy", "EXECUTE gatec_tidy", "DEALLOCATE PREPARE gatec_tidy",
		mysqlRaise(reason),
	}
}
