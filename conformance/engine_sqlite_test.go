package conformance

import (
	"encoding/hex"
	"os/exec"
	"strings"
	"testing"

	"gatec/testdb"
	"gatec/value"
)

var _ = register(engine{
	name: "sqlite", dialect: "sqlite", feeds: 48, histories: 48,
	shell: func(t *testing.T, url, script string) *exec.Cmd {
		return exec.Command(testdb.Program(t, "sqlite3"), "-bail", strings.TrimPrefix(url, "sqlite:"), ".read '"+script+"'")
	},
	columnType: func(t value.Type) string {
		if t.Kind == value.String || t.Precision > 15 {
			return "TEXT COLLATE NOCASE"
		}
		return strings.Replace(t.String(), "bytes", "blob", 1)
	},
	literal: func(t value.Type, text string) string {
		blob := "x'" + hex.EncodeToString([]byte(text)) + "'"
		switch t.Kind {
		case value.Bytes:
			return blob
		case value.Bool:
			return text
		default:
			return "CAST(" + blob + " AS TEXT)"
		}
	},
})
