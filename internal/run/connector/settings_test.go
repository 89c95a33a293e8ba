package connector

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gatec/compiler/value"
	"gatec/sqlgen"
)

func firstRow(t *testing.T, db DB, query string) string {
	t.Helper()
	rows, err := db.Query(t.Context(), query).All()
	must(t, err)
	var cells []string
	for _, cell := range rows[0] {
		cells = append(cells, cell.Text)
	}
	return strings.Join(cells, "|")
}

func TestPostgresSettings(t *testing.T) {
	t.Parallel()
	at, owner := newDatabase(t, "postgres", "CREATE FUNCTION public.length(text) RETURNS int LANGUAGE sql AS 'SELECT 0'")
	hostile := []string{
		"IntervalStyle = iso_8601", "array_nulls = off", "transform_null_equals = on", "standard_conforming_strings = off",
		"quote_all_identifiers = on", "xmloption = document", "search_path = public, pg_catalog", "statement_timeout = '1h'",
		"idle_in_transaction_session_timeout = '1h'", "idle_session_timeout = '1h'", "default_transaction_read_only = on",
	}
	for _, setting := range hostile {
		execute(t, owner, "ALTER DATABASE "+at.Server().Path[1:]+" SET "+setting, "SET "+setting)
	}
	execute(t, owner, sqlgen.SessionOf(owner.Dialect()).Settings()...)
	for _, db := range []DB{owner, open(t.Context(), t, at, Update)} {
		got := firstRow(t, db, `SELECT interval '1 day', ('{NULL}'::text[])[1] IS NULL, (1 = NULL) IS NULL, length('\n'::text),
			format_type(25, NULL), 'a'::xml, current_setting('statement_timeout'), current_setting('idle_session_timeout'),
			current_setting('idle_in_transaction_session_timeout'), current_setting('transaction_read_only')`)
		if want := "1 day|t|t|2|text|a|0|0|0|off"; got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestMySQLSettings(t *testing.T) {
	onEach(t, []string{"mariadb", "mysql"}, func(t *testing.T, engine string) {
		_, db := newDatabase(t, engine, "CREATE TABLE t (c char(3), b tinyint(1))", "INSERT INTO t VALUES ('a', 2), ('b', 2)",
			`SET SESSION sql_mode = 'PAD_CHAR_TO_FULL_LENGTH', div_precision_increment = 0, group_concat_max_len = 4,
			max_join_size = 1, sql_select_limit = 0, sql_safe_updates = 1, completion_type = 'RELEASE'`, "SET SESSION TRANSACTION READ ONLY")
		execute(t, db, sqlgen.SessionOf(db.Dialect()).Settings()...)
		execute(t, db, "BEGIN", "UPDATE t SET c = c", "COMMIT")
		got := firstRow(t, db, "SELECT t.c, t.b, 1 / 4, (SELECT GROUP_CONCAT(c, c, c ORDER BY c) FROM t) FROM t, t AS u ORDER BY 1")
		if want := "a|2|0.2500|aaa,bbb"; got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	})
}

func TestMySQLWarningsAreErrors(t *testing.T) {
	onEach(t, []string{"mariadb", "mysql"}, func(t *testing.T, engine string) {
		_, db := newDatabase(t, engine, "CREATE TABLE t (n bigint, v longtext)", "INSERT INTO t (n) VALUES (@@max_allowed_packet)")
		const overflow = "SELECT n, REPEAT('ab', n) FROM t"
		_, err := db.Query(t.Context(), overflow).All()
		for _, err := range []error{err, db.Exec(t.Context(), "INSERT INTO t "+overflow), db.Exec(t.Context(), "CREATE TABLE u AS "+overflow)} {
			if !strings.Contains(Redacted(err), "max_allowed_packet") {
				t.Errorf("the error is %v", err)
			}
		}
		if count, err := countRows(t.Context(), db); count != 1 {
			t.Errorf("there are %d rows (%v)", count, err)
		}
	})
}

func TestErrorsNameTheSessionAndAreRedacted(t *testing.T) {
	onEach(t, lockingEngines, func(t *testing.T, engine string) {
		_, db := newDatabase(t, engine, "CREATE TABLE t (v varchar(20), n int)", "INSERT INTO t VALUES ('ssn-078', 1)")
		quoting := map[string]string{"sqlite": "SELECT json_extract('{}', v) FROM t", "postgres": "SELECT v::int FROM t"}[engine]
		if quoting == "" {
			quoting = "UPDATE t SET n = v"
		}
		err := errors.Join(errors.New("first"), fmt.Errorf("reading: %w", db.Exec(t.Context(), quoting)))
		safe := Redacted(err)
		if !strings.Contains(err.Error(), "ssn-078") || strings.Contains(safe, "ssn") || !strings.Contains(safe, "reading: connection shop (") {
			t.Errorf("%v\nis redacted as\n%s", err, safe)
		}
		if safe := Redacted(db.Exec(t.Context(), "SELECT * FROM absent")); !strings.Contains(safe, "absent") {
			t.Errorf("a missing table is redacted as %s", safe)
		}
		own := errors.New("the caller's own")
		if err := db.Query(t.Context(), "SELECT v FROM t")(func(Row) error { return own }); err.Error() != own.Error() {
			t.Errorf("the caller's error became %v", err)
		}
	})
}

func TestRunKeepsTransactionsApart(t *testing.T) {
	onEach(t, lockingEngines, func(t *testing.T, engine string) {
		_, db := newDatabase(t, engine, "CREATE TABLE t (id int)")
		sql := sqlgen.SessionOf(db.Dialect())
		err := Run(t.Context(), db, steps("INSERT INTO t VALUES (1) -- kept"), steps(sql.Begin(true)...),
			steps("INSERT INTO t VALUES (2)", "INSERT INTO absent VALUES (3)"), steps(sql.Commit()...))
		execute(t, db, sql.Rollback()...)
		if count, _ := countRows(t.Context(), db); err == nil || count != 1 {
			t.Errorf("there are %d rows after the error %v", count, err)
		}
	})
}

func TestAheadHoldsOneWideRow(t *testing.T) {
	wide, produced, used := strings.Repeat("x", wideRow), 0, 0
	rows := Rows(func(visit func(Row) error) error {
		for produced = 1; produced <= 20; produced++ {
			must(t, visit(Row{value.Of(wide)}))
			if used != produced {
				t.Errorf("row %d is read when %d are used", produced+1, used)
			}
		}
		return nil
	})
	must(t, rows.Ahead(t.Context())(func(Row) error {
		used++
		return nil
	}))
}
