package connector

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"unicode/utf8"

	"gatec/compiler/value"
	"gatec/sqlgen"
)

func TestCharmapsAgreeWithPostgres(t *testing.T) {
	t.Parallel()
	_, db := newDatabase(t, "postgres", `CREATE FUNCTION character_of(b int, encoding name) RETURNS text LANGUAGE plpgsql AS
		$$BEGIN RETURN convert_from(set_byte('x', 0, b), encoding); EXCEPTION WHEN OTHERS THEN RETURN U&'\FFFD'; END$$`)
	for name := range postgresCharmaps() {
		encoding := newPostgresEncoding(name, nil, Read)
		must(t, db.Query(t.Context(), "SELECT b, character_of(b, '"+name+"') FROM generate_series(1, 255) AS b")(func(row Row) error {
			b, err := strconv.Atoi(row[0].Text)
			if got := string(encoding.characters[b]); got != row[1].Text {
				t.Errorf("in %s, byte %x is %q; want %q", name, b, got, row[1].Text)
			}
			return err
		}))
	}
}

func TestPostgresEncodings(t *testing.T) {
	t.Parallel()
	at, admin := newDatabase(t, "postgres")
	for _, c := range []struct{ encoding, held, lacked, stray string }{
		{"WIN1252", "5 €", "Łódź", `\x81`}, {"SQL_ASCII", "Łódź", "a\x00", `\xe9`}, {"EUC_JP", "日本語", "🙂", ""},
	} {
		server := at.Server()
		server.Path += "_other"
		execute(t, admin, fmt.Sprintf("CREATE DATABASE %s TEMPLATE template0 LOCALE 'C' ENCODING '%s'", server.Path[1:], c.encoding))
		t.Run(c.encoding, func(t *testing.T) {
			t.Cleanup(func() { must(t, admin.Exec(context.Background(), "DROP DATABASE "+server.Path[1:]+" WITH (FORCE)")) })
			writer, reader := open(t.Context(), t, parse(t, server.String()), Update), open(t.Context(), t, parse(t, server.String()), Read)
			if !writer.Stores(c.held) || writer.Stores(c.lacked) || writer.Stores("\xe9") {
				t.Errorf("it is wrong about which of %q and %q it stores", c.held, c.lacked)
			}
			if _, _, ok := Encoders(reader, admin); ok {
				t.Error("its rows would be sent unread")
			}
			execute(t, writer, "CREATE TABLE t (id int, v text)", "INSERT INTO t VALUES (1, '"+c.held+"'), (2, E'a"+c.stray+"')")
			if got := firstRow(t, reader, "SELECT v FROM t WHERE v = '"+c.held+"'"); got != c.held {
				t.Errorf("%q came back as %q", c.held, got)
			}
			if got := firstRow(t, reader, "SELECT v FROM t WHERE id = 2"); utf8.ValidString(got) != (c.stray == "") {
				t.Errorf("the stray byte came back as %q", got)
			}
		})
	}
}

func TestSQLiteInUTF16(t *testing.T) {
	at, _ := newDatabase(t, "sqlite", "PRAGMA encoding = 'UTF-16le'", "CREATE TABLE t (v text)")
	db := open(t.Context(), t, at, Update)
	inlet := sqlgen.Inlet{Table: "t", Fields: []sqlgen.Field{{Name: "v", Type: value.Type{Kind: value.String}}}}
	for _, text := range []string{"Łódź 🙂", "a\x00b", "\uffff\ufffe", "\ufffea", "\ufeffa"} {
		execute(t, db, "DELETE FROM t")
		must(t, db.Insert(t.Context(), inlet, func(visit func(Row) error) error { return visit(Row{value.Of(text)}) }))
		if got := firstRow(t, db, "SELECT v FROM t"); (got == text) != db.Stores(text) {
			t.Errorf("%q came back as %q, and Stores is %t", text, got, db.Stores(text))
		}
	}
}
