package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/internal/test/testdb"
	"gatec/sqlgen"
	"gatec/sqlgen/shell"
)

func compile(t *testing.T, body string) *compiler.Feed {
	t.Helper()
	project, findings := compiler.CompileText("f.gate", "connection db postgres\nfeed f { source db: s  target db: t\n"+body+" }")
	if len(findings) > 0 {
		t.Fatal(findings[0].Message)
	}
	return project.Feeds[0]
}

const plainFeed = "columns { id int } key id include { when true }"

// recorder stands where an engine's shell would, shows how it was started, and connects to nothing.
const recorder = `#!/bin/sh
[ "$2" != --version ] || { [ "${0##*/}" = mysql ] || echo MariaDB; exit; }
echo "arguments: $*" >&2
env | grep -E '^(PGPASSWORD|PGUSER|PGSSLMODE|MYSQL_PWD|GATEC_TARGET)=' >&2
exit 1
`

// start runs a script that cannot get past its first connection, and returns what it printed.
func start(t *testing.T, engine, url string, flags ...string) string {
	t.Helper()
	dir, d := t.TempDir(), sqlgen.MustLookup(engine)
	for name, text := range map[string]string{
		"psql": recorder, "mysql": recorder, "mariadb": recorder, shell.Name: shell.Script(compile(t, plainFeed), d, d),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command(testdb.Program(t, "bash"), append([]string{filepath.Join(dir, shell.Name)}, flags...)...)
	cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "HOME=" + dir, "GATEC_SOURCE=" + url, "GATEC_TARGET=" + url}
	output, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.ExitCode(); status != 2 {
		t.Errorf("the status is %d, not 2, after\n%s", status, output)
	}
	return string(output)
}

func TestURLs(t *testing.T) {
	for _, c := range []struct{ engine, url, has, lacks string }{
		{"postgres", "postgres://ann:secret%2F%5Cn$x@db.example/crm", "PGPASSWORD=secret/\\n$x\n", "GATEC_TARGET="},
		{"postgres", "postgres://ann:secret%zz@127.0.0.1/crm", "PGPASSWORD=secret%zz\n", "PGSSLMODE"},
		{"postgres", "postgres://[::1]:5433/crm?password=secret&sslmode=prefer", "postgres://[::1]:5433/crm?sslmode=prefer\n", "PGSSLMODE"},
		{"postgres", "postgres://db.example/crm", "PGSSLMODE=verify-full", "PGPASSWORD"},
		{"postgres", "postgres://localhost,db.example/crm", "PGSSLMODE=verify-full", "PGPASSWORD"},
		{"postgres", "postgres://127.0.0.1.example/crm", "PGSSLMODE=verify-full", "PGPASSWORD"},
		{"postgres", "postgres:///crm?host=db.example", "PGSSLMODE=verify-full", "PGPASSWORD"},
		{"postgres", "postgres:///crm?host=/run/postgresql", "arguments", "PGSSLMODE"},
		{"postgres", "postgres://ann:se/secret@db.example/crm", "is malformed", "arguments"},
		{"postgres", "postgres://db.example/crm?sslpassword=secret", "service file", "arguments"},
		{"postgres", "mysql://ann:secret@db.example/crm", "must start with postgres://", "arguments"},
		{"mysql", "mysql://ann:secret@db.example:3307/crm", "--ssl-mode=verify_identity", "GATEC_TARGET="},
		{"mysql", "mysql://ann:secret@[::1]:3307/crm", "--host=::1 --port=3307 --ssl-mode=preferred", "GATEC_TARGET="},
		{"mysql", "mariadb://ann:secret@db.example/crm", "--ssl --ssl-verify-server-cert", "--ssl-mode"},
		{"mysql", "mysql://db.example/crm?ssl-mode=DISABLED", "--ssl-mode=disabled", "MYSQL_PWD"},
		{"mysql", "mysql://db.example/crm?ssl-mode=verify-ca", "needs ssl-ca", "arguments"},
		{"mysql", "mysql://db.example/crm?password=secret", "unknown setting", "arguments"},
		{"sqlite", "sqlite:missing.db", "does not exist", "arguments"},
	} {
		output := start(t, c.engine, c.url)
		if !strings.Contains(output, c.has) || strings.Contains(output, c.lacks) {
			t.Errorf("with %s, want %q and no %q in\n%s", c.url, c.has, c.lacks, output)
		}
		for line := range strings.Lines(output) {
			if strings.Contains(line, "secret") && !strings.HasPrefix(line, "PGPASSWORD=") && !strings.HasPrefix(line, "MYSQL_PWD=") {
				t.Errorf("with %s, the password is in %q", c.url, line)
			}
		}
	}
}

func TestBadFlagsStopBeforeConnecting(t *testing.T) {
	for flags, want := range map[string]string{"--ful": "Usage:", "--wait": "--wait takes", "--wait 1;2": "--wait takes"} {
		if output := start(t, "postgres", "postgres:///crm", strings.Fields(flags)...); !strings.Contains(output, want) || strings.Contains(output, "arguments:") {
			t.Errorf("%s gives\n%s", flags, output)
		}
	}
}

func TestScriptHoldsNeitherHalf(t *testing.T) {
	d := sqlgen.MustLookup("postgres")
	script := func(halves string) string {
		return shell.Script(compile(t, "columns { id int } key id deletes ignore "+halves), d, d)
	}
	if script("exclude { when id < 0 } include { when id >= 0 }") != script("exclude { when id < 5 } include { when id >= 5 }") {
		t.Error("a decision has changed run.sh")
	}
}

func TestObstacles(t *testing.T) {
	postgres, trino := sqlgen.MustLookup("postgres"), sqlgen.MustLookup("trino")
	hashed := compile(t, "columns { id int  email string private  buyer string = hash(email) } key id include { when true }")
	for want, got := range map[string]string{
		"hash": shell.Obstacle(hashed, postgres, postgres), "trino": shell.Obstacle(compile(t, plainFeed), postgres, trino),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the obstacle is %q; want one about %s", got, want)
		}
	}
}
