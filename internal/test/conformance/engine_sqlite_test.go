package conformance

import (
	"encoding/hex"
	"os/exec"
	"strings"
	"testing"

	"gatec/compiler/value"
	"gatec/internal/test/testdb"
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
	oddStrings: &oddStrings{caseBlind: "TEXT COLLATE NOCASE", enum: "TEXT", padded: "char(4) COLLATE RTRIM", latin1: "TEXT"},
	ownCases: map[string]func(*rig){
		"mixed_types": func(r *rig) {
			r.declare(oneColumn("int")).createOwn("", "(1, 7), (2, '7'), (3, 7.0), (4, 7.5), (5, 'seven')").
				loads("5 extracted, 3 inserted, 2 quarantined").hasLive("1|7", "2|7", "3|7").hasQuarantined("4|7.5 [type]", "5|seven [type]").reconciles(5)
		},
	},
})
