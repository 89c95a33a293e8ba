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
	name: "postgres", dialect: "postgres", feeds: 18, histories: 18,
	shell: func(t *testing.T, url, script string) *exec.Cmd {
		return exec.Command(testdb.Program(t, "psql"), url, "--no-psqlrc", "-qAt", "-v", "ON_ERROR_STOP=1", "-f", script)
	},
	columnType: func(t value.Type) string {
		return strings.NewReplacer("string", "text", "int", "bigint", "bytes", "bytea").Replace(t.String())
	},
	literal: func(t value.Type, text string) string {
		if t.Kind == value.Bytes {
			text = `\x` + hex.EncodeToString([]byte(text))
		}
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	},
	shiftZone: func(t *testing.T, db *database) {
		alter := "ALTER DATABASE " + db.query(t, "SELECT current_database()")[0][0].Text
		db.exec(t, alter+" SET timezone = 'America/Los_Angeles'", alter+" SET DateStyle = 'SQL, DMY'")
	},
	enforcesKeys: true,
	paddedType:   "char(4)",
	dropSessions: "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
})
