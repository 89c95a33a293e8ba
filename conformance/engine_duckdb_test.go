package conformance

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatec/connector"
	"gatec/sqlgen"
	"gatec/testdb"
	"gatec/value"
)

var _ = register(engine{
	name: "duckdb", dialect: "duckdb", feeds: 6, histories: 3,
	create: func(t *testing.T) (string, connector.DB) {
		path := filepath.Join(t.TempDir(), "test.duckdb")
		return path, duckdbShell{program: testdb.Program(t, "duckdb"), path: path}
	},
	shell: func(t *testing.T, path, script string) *exec.Cmd {
		return exec.Command(testdb.Program(t, "duckdb"), append(duckdbOptions, "-cmd", "SET TimeZone = 'America/Los_Angeles'", "-f", script, path)...)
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

var duckdbOptions = []string{"-no-init", "-bail", "-list", "-noheader", "-cmd", "SET autoinstall_known_extensions = false"}

// duckdbShell starts the program for each statement, as only one process at a time can have the file open.
type duckdbShell struct {
	connector.DB
	program, path string
}

func (duckdbShell) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("duckdb") }

func (duckdbShell) Close() error { return nil }

func (db duckdbShell) run(ctx context.Context, statement string) (string, error) {
	var complaint bytes.Buffer
	shell := exec.CommandContext(ctx, db.program, append(duckdbOptions, db.path)...)
	shell.Stdin, shell.Stderr = strings.NewReader(statement+";\n"), &complaint
	output, err := shell.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &complaint)
	}
	return string(output), nil
}

func (db duckdbShell) Exec(ctx context.Context, statement string) error {
	if strings.Contains("\n"+statement, "\nSET ") && !strings.Contains(statement, "UPDATE") {
		return nil // It would not outlive the process.
	}
	_, err := db.run(ctx, statement)
	return err
}

// Query has each cell printed in hexadecimal, which no output mode can change.
func (db duckdbShell) Query(ctx context.Context, query string) connector.Rows {
	const cell = `'x' || hex(CASE WHEN typeof(COLUMNS(*)) = 'BLOB' THEN TRY_CAST(COLUMNS(*)::VARCHAR AS BLOB) ELSE encode(COLUMNS(*)::VARCHAR) END)`
	return func(visit func(connector.Row) error) error {
		output, err := db.run(ctx, "SET TimeZone = 'UTC'; SELECT "+cell+" FROM (\n"+query+"\n)")
		if err != nil {
			return err
		}
		for line := range strings.Lines(output) {
			var cells connector.Row
			for field := range strings.SplitSeq(strings.TrimSpace(line), "|") {
				digits, isValue := strings.CutPrefix(field, "x")
				if cells = append(cells, value.Value{}); isValue {
					text, err := hex.DecodeString(digits)
					if err != nil {
						return err
					}
					cells[len(cells)-1] = value.Of(string(text))
				}
			}
			if err := visit(cells); err != nil {
				return err
			}
		}
		return nil
	}
}
