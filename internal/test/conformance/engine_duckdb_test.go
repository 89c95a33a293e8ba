package conformance

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/test/testdb"
	"gatec/sqlgen"
)

var _ = register(engine{
	name: "duckdb", dialect: "duckdb", feeds: 6, histories: 3,
	create: newDuckDB,
	shell: func(t *testing.T, path, script string) *exec.Cmd {
		session, _ := duckdbSessions.Load(path)
		session.(*duckdbSession).letGo(t)
		return duckdbCommand(t, "-bail", "-f", script, path)
	},
	columnType: func(t value.Type) string {
		return strings.NewReplacer("string", "VARCHAR COLLATE NOCASE", "int", "BIGINT", "bytes", "BLOB", "float", "DOUBLE").Replace(t.String())
	},
	literal: func(t value.Type, text string) string {
		blob := "unhex('" + hex.EncodeToString([]byte(text)) + "')"
		switch t.Kind {
		case value.Bytes:
			return blob
		case value.String:
			return "decode(" + blob + ")"
		default:
			return fmt.Sprintf("'%s'", text)
		}
	},
})

func duckdbCommand(t *testing.T, arguments ...string) *exec.Cmd {
	options := []string{"-no-init", "-batch", "-list", "-noheader", "-cmd", "SET autoinstall_known_extensions = false; SET threads = 1; SET TimeZone = 'America/Los_Angeles'"}
	return exec.Command(testdb.Program(t, "duckdb"), append(options, arguments...)...)
}

// duckdbSession talks to a shell that stays running, as starting one takes longer than most statements.
type duckdbSession struct {
	connector.DB
	shell  *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
	path   string
	isOpen bool
}

// duckdbSessions finds a file's session, which must let go of the file before another process can open it.
var duckdbSessions sync.Map

func newDuckDB(t *testing.T) (string, connector.DB) {
	db := &duckdbSession{shell: duckdbCommand(t), path: filepath.Join(t.TempDir(), "test.duckdb")}
	output, err := db.shell.StdoutPipe()
	must(t, err)
	db.input, err = db.shell.StdinPipe()
	must(t, err)
	db.shell.Stderr, db.output = db.shell.Stdout, bufio.NewReader(output)
	must(t, db.shell.Start())
	duckdbSessions.Store(db.path, db)
	return db.path, db
}

func (*duckdbSession) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("duckdb") }

func (db *duckdbSession) Close() error { return errors.Join(db.input.Close(), db.shell.Wait()) }

func (db *duckdbSession) letGo(t *testing.T) {
	if db.isOpen {
		must(t, db.Exec(t.Context(), "USE memory; DETACH file"))
		db.isOpen = false
	}
}

// send returns the lines that a statement prints.
func (db *duckdbSession) send(statement string) (lines []string, err error) {
	const end = "the end of the answer"
	if !db.isOpen {
		db.isOpen, statement = true, "ATTACH '"+db.path+"' AS file; USE file;\n"+statement
	}
	if _, err := fmt.Fprintf(db.input, "%s;\n.print %s\n", statement, end); err != nil {
		return nil, err
	}
	for {
		line, err := db.output.ReadString('\n')
		if line = strings.TrimSuffix(line, "\n"); err != nil || line == end {
			return lines, err
		}
		lines = append(lines, line)
	}
}

func (db *duckdbSession) Exec(_ context.Context, statement string) error {
	lines, err := db.send(statement)
	if len(lines) > 0 {
		return errors.New(strings.Join(lines, "\n"))
	}
	return err
}

// Query has each cell printed in hexadecimal, which no output mode can change.
func (db *duckdbSession) Query(_ context.Context, query string) connector.Rows {
	const cell = `'x' || hex(CASE WHEN typeof(COLUMNS(*)) = 'BLOB' THEN TRY_CAST(COLUMNS(*)::VARCHAR AS BLOB) ELSE encode(COLUMNS(*)::VARCHAR) END)`
	return func(visit func(connector.Row) error) error {
		lines, err := db.send("SELECT " + cell + " FROM (\n" + query + "\n)")
		for _, line := range lines {
			var cells connector.Row
			for field := range strings.SplitSeq(line, "|") {
				if cells = append(cells, value.Value{}); field == "NULL" {
					continue
				}
				text, err := hex.DecodeString(strings.TrimPrefix(field, "x"))
				if err != nil {
					return errors.New(strings.Join(lines, "\n"))
				}
				cells[len(cells)-1] = value.Of(string(text))
			}
			if err := visit(cells); err != nil {
				return err
			}
		}
		return err
	}
}
