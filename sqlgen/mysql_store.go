package sqlgen

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

func (d mysql) session() []string {
	return append(d.querySession(),
		// At any stricter level, INSERT … SELECT locks the rows that it reads.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
		"SET SESSION autocommit = 1, sql_safe_updates = 0, sql_big_selects = 1")
}

// querySession replaces the whole SQL mode, many of whose flags change what a query means.
func (mysql) querySession() []string {
	settings := []string{
		"sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'", "time_zone = '+00:00'", "sql_auto_is_null = 0",
		"sql_select_limit = 18446744073709551615", "net_write_timeout = 3600", "max_sort_length = 3072", "sort_buffer_size = 33554432",
	}
	return []string{
		"SET NAMES utf8mb4 " + mysqlCollation,
		"SET SESSION " + indent(commas(settings)+"\n/*M! , default_regex_flags = '', in_predicate_conversion_threshold = 0 */"),
	}
}

func (mysql) begin(bool) []string { return []string{"START TRANSACTION"} }

func (mysql) beginRead() []string {
	return []string{"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"}
}

// lockName is a hash, as a name may have 64 characters and is shared by all databases of the server.
func (d mysql) lockName(table compiler.Table) string {
	return "CONCAT('gatec.', SHA2(LOWER(CONCAT(" + d.schemaOf(table) + ", " + d.text("."+table[len(table)-1]) + ")), 224))"
}

// lock waits for a year, which is the longest time that both servers take.
func (d mysql) lock(table compiler.Table) []string {
	return []string{"DO GET_LOCK(" + d.lockName(table) + ", 31536000)"}
}

func (d mysql) unlock(table compiler.Table) []string {
	return []string{"DO RELEASE_LOCK(" + d.lockName(table) + ")"}
}

func (d mysql) tryLock(table compiler.Table) string {
	return "SELECT GET_LOCK(" + d.lockName(table) + ", 0)"
}

// stopIf drops the scratch tables before it fails, because the shell may be told to go on after an error.
// Each later statement reads one, so none of them can run. Outside a stored program, the only way to fail
// with a text of one's own is to offer it to a setting.
func (d mysql) stopIf(summary string, scratches []string) []string {
	const reason = "@gatec_error"
	return []string{
		"SET " + reason + " = 'the rows could not be judged'",
		"SET " + reason + " = " + scalar("error", summary),
		query{columns: []string{reason + " AS error"}, from: "DUAL", where: []string{notNull(reason)}}.String(),
		noted("Without the scratch tables, no later statement can run, even if the shell goes on after an error.",
			"SET @gatec_tidy = "+cases("'DO 0'", branch{notNull(reason), d.text(mysqlDrop(scratches...))})),
		"PREPARE gatec_tidy FROM @gatec_tidy", "EXECUTE gatec_tidy", "DEALLOCATE PREPARE gatec_tidy",
		noted("The setting refuses any reason as its value, which is how a script raises an error here.", "SET SESSION sql_warnings = COALESCE("+reason+", 'OFF')"),
	}
}

func (d mysql) columnsOf(table compiler.Table) string {
	return query{
		columns: []string{"COLUMN_NAME", "COLUMN_TYPE"}, from: "information_schema.COLUMNS",
		where: d.names(table), orderBy: []string{"ORDINAL_POSITION"},
	}.String()
}

func (d mysql) uniqueKeysOf(table compiler.Table) string {
	return query{
		columns: []string{"INDEX_NAME", "COLUMN_NAME"}, from: "information_schema.STATISTICS",
		where: append(d.names(table), "NON_UNIQUE = 0"), orderBy: []string{"INDEX_NAME <> 'PRIMARY'", "INDEX_NAME", "SEQ_IN_INDEX"},
	}.String()
}

func (d mysql) schemaExists(table compiler.Table) string {
	return query{columns: []string{"1"}, from: "information_schema.SCHEMATA", where: []string{"SCHEMA_NAME = " + d.schemaOf(table)}}.String()
}

func (d mysql) createSchema(table compiler.Table) []string {
	if len(table) < 2 {
		return nil
	}
	return []string{"CREATE DATABASE IF NOT EXISTS " + d.quote(table[0])}
}

// mysqlTableOptions leave nothing to the server's defaults, which may be case-blind or have no transactions.
const mysqlTableOptions = " ENGINE = InnoDB ROW_FORMAT = DYNAMIC\n  CHARACTER SET utf8mb4 " + mysqlCollation

func (d mysql) createTable(name string, definitions, primaryKey []string) []string {
	return []string{d.standard.createTable(name, definitions, primaryKey)[0] + mysqlTableOptions}
}

func (d mysql) widen(table, column string, _, to value.Type) []string {
	return []string{"ALTER TABLE " + table + " MODIFY COLUMN " + column + " " + d.columnType(to, false)}
}

// Scratch tables are temporary on MariaDB. MySQL cannot name a temporary table twice in one query, so there
// they are ordinary tables, which a kill leaves behind. Their names start with a hash of the target's, so
// the next load, which has the target's lock, can drop them and be sure that they are nobody else's.
const mysqlCreateScratch = "CREATE /*M! TEMPORARY */ TABLE "

func mysqlScratchPrefix(target compiler.Table) string {
	const hashBytes = 6
	sum := sha256.Sum256([]byte(tableName(mysql{}, target)))
	return "_gate_" + hex.EncodeToString(sum[:hashBytes]) + "_"
}

func (d mysql) scratchName(table, target compiler.Table) compiler.Table {
	return beside(table, fit(d, mysqlScratchPrefix(target), table[len(table)-1], ""))
}

func mysqlDrop(scratches ...string) string {
	return "DROP /*M! TEMPORARY */ TABLE IF EXISTS " + strings.Join(scratches, ", ")
}

func (mysql) createScratch(name string, definitions []string) []string {
	return []string{mysqlDrop(name), mysqlCreateScratch + name + " " + listBlock(definitions) + mysqlTableOptions}
}

func (mysql) createScratchAs(name, query string, key []string) []string {
	index := ""
	if len(key) > 0 {
		index = " (" + mysqlIndex(key) + ")"
	}
	return []string{mysqlDrop(name), mysqlCreateScratch + name + index + mysqlTableOptions + " AS\n" + query}
}

func (mysql) indexTerm(column string, most int) string { return column + "(" + number(most) + ")" }

func mysqlIndex(terms []string) string {
	return "INDEX (" + commas(terms[:min(len(terms), mysqlKeyColumns)]) + ")"
}

func (d mysql) prepareScratch(table compiler.Table, key []string) []string {
	return []string{"ALTER TABLE " + tableName(d, table) + " ADD " + mysqlIndex(key)}
}

func (mysql) dropScratch(names []string) []string {
	return []string{mysqlDrop() + indent(commas(names))}
}

func (mysql) updateFrom(table, query, on string, set []assignment) string {
	qualified := each(set, func(a assignment) assignment { return assignment{"t." + a.column, a.value} })
	return update(block(query)+" AS c\nSTRAIGHT_JOIN "+table+" AS t", qualified, "", on)
}

// empty avoids TRUNCATE, which commits.
func (mysql) empty(table, summary string) string { return deleteFrom(table, exists(anyRow(summary))) }

// MySQLLeftovers is a query for statements that drop whatever scratch tables earlier loads of a target left.
func MySQLLeftovers(target compiler.Table) string {
	d, prefix := mysql{}, mysqlScratchPrefix(target)
	quoted := func(name string) string { return "'`', REPLACE(" + name + ", '`', '``'), '`'" }
	return query{
		columns: []string{d.concat("'DROP TABLE IF EXISTS '", quoted("TABLE_SCHEMA"), "'.'", quoted("TABLE_NAME"))},
		from:    "information_schema.TABLES",
		where:   []string{in("TABLE_SCHEMA", []string{d.schemaOf(target), "DATABASE()"}), "LEFT(TABLE_NAME, " + number(len(prefix)) + ") = " + d.text(prefix)},
	}.String()
}

// MySQLNameSession takes a lock whose only use is to let another session find this one.
func MySQLNameSession(name string) string { return "DO GET_LOCK(" + mysql{}.text(name) + ", 0)" }

// MySQLFindSession is a query for the number of a named session, or null if this server has none.
func MySQLFindSession(name string) string { return "SELECT IS_USED_LOCK(" + mysql{}.text(name) + ")" }

// MySQLAwaitSession waits until a named session has ended.
func MySQLAwaitSession(name string) string { return "DO GET_LOCK(" + mysql{}.text(name) + ", 60)" }

// MySQLKill ends a session, or only the statement that it is running.
func MySQLKill(session int64, onlyStatement bool) string {
	if onlyStatement {
		return "KILL QUERY " + number(session)
	}
	return "KILL CONNECTION " + number(session)
}

// MySQLPacketLimit is a query for how many bytes the server takes in one message.
const MySQLPacketLimit = "SELECT @@max_allowed_packet"
