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
	oddStrings: &oddStrings{
		prepare: []string{
			"CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)",
			"CREATE TYPE listed AS ENUM ('UK', 'fr', 'é', 'de')",
		},
		caseBlind: "text COLLATE blind", enum: "listed", padded: "char(4)", latin1: "varchar(4)",
	},
	ownCases: map[string]func(*rig){
		"instants": func(r *rig) {
			r.declare(oneColumn("timestamp")).createOwn("timestamptz", "(1, '2024-03-01 23:30:00.5-08'), (2, 'infinity')").
				loads("2 extracted, 1 inserted, 1 quarantined").hasLive("1|2024-03-02 07:30:00.500000").hasQuarantined("2|infinity [type]").reconciles(2)
		},
		"grants_outlive_widening": func(r *rig) {
			if r.route.isBuilt() {
				r.t.Skip("only gatec run widens")
			}
			r.declare(oneColumn("int")).createSource(asNative).has("1|1").loads("1 extracted, 1 inserted")
			view := r.target.table(r.stored().SQL.View())
			r.target.exec(r.t, "GRANT SELECT ON "+view+" TO pg_monitor WITH GRANT OPTION", "GRANT SELECT (id) ON "+view+" TO PUBLIC",
				"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
			defer r.target.exec(r.t, "ALTER DEFAULT PRIVILEGES REVOKE SELECT ON TABLES FROM PUBLIC")
			grants := func() []string {
				return each(r.target.query(r.t, "SELECT attname, unnest(relacl || attacl)::text FROM pg_class JOIN pg_attribute ON attrelid = oid WHERE oid = '"+view+"'::regclass"), show)
			}
			before := grants()
			r.declare(oneColumn("decimal(20, 1)")).loads("1 extracted, 1 unchanged").hasLive("1|1.0")
			expectRows(r.t, "the list of grants", grants(), before)
		},
		"latin1_database": func(r *rig) {
			if r.route != byRun {
				r.t.Skip("it needs a database of its own")
			}
			name := r.source.query(r.t, "SELECT current_database()")[0][0].Text
			r.target.exec(r.t, "CREATE DATABASE "+name+"_latin1 TEMPLATE template0 ENCODING 'LATIN1' LOCALE_PROVIDER libc LOCALE 'C'")
			defer r.target.exec(r.t, "DROP DATABASE "+name+"_latin1 WITH (FORCE)")
			r.source = openDatabase(r.t, r.source.engine, strings.Replace(r.source.url, name, name+"_latin1", 1))
			r.declare(gated(`"É"`, `"é"`, "", "")).createSource(asNative).has("1|é", "2|É", "3|e").
				loads("2 extracted, 1 inserted, 1 trapped").hasLive("1|é").reconciles(3)
		},
	},
	enforcesKeys: true,
	paddedType:   "char(4)",
	dropSessions: "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
})
