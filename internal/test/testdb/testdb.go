// Package testdb gives a test a fresh, empty database on a real engine.
//
// The servers are those named by GATEC_TEST_POSTGRES, GATEC_TEST_MYSQL, GATEC_TEST_MARIADB and GATEC_TEST_TRINO,
// which scripts/engines prints. Without the first, the tests start their own PostgreSQL. A test whose engine
// or program is missing is skipped, or fails if CI is set. Only SQL Server, in GATEC_TEST_SQLSERVER, may be missing there.
package testdb

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Engines returns the names that URL takes.
func Engines() []string { return []string{"sqlite", "postgres", "mysql", "mariadb", "trino"} }

// Main runs a package's tests, which then share one PostgreSQL server of their own, and exits:
//
//	func TestMain(m *testing.M) { testdb.Main(m) }
func Main(m interface{ Run() int }) { os.Exit(Wrap(m).Run()) }

// Suite is a package's tests with the servers that they share.
type Suite struct{ tests interface{ Run() int } }

// Wrap is Main for a TestMain that hands m on, as in testscript.Main(testdb.Wrap(m), commands).
func Wrap(m interface{ Run() int }) Suite { return Suite{m} }

// Run runs the tests, and stops the server that they started, if any.
func (s Suite) Run() int {
	// A developer's own connections and webhook would otherwise stand in for those of a test's spec.
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "GATEC_CONN_") || name == "GATEC_ALERT_URL" {
			_ = os.Unsetenv(name)
		}
	}
	shared = &ownPostgres{}
	defer shared.stop()
	return s.tests.Run()
}

// shared is nil outside Suite.Run. A test then has a server to itself.
var shared *ownPostgres

// URL makes an empty database, to be dropped after the test, and returns its gatec connection URL.
func URL(t testing.TB, engine string) string {
	t.Helper()
	if engine == "sqlite" {
		return "sqlite:" + filepath.Join(t.TempDir(), "test.db")
	}
	address, err := url.Parse(serverURL(t, engine))
	if err != nil {
		t.Fatalf("%s is not a URL", variable(engine)) // The error would show its password.
	}
	name := "gatec_test_" + strings.ToLower(rand.Text()[:10])
	made := databases[engine](*address, name)
	if err := made.exec(made.create); err != nil {
		t.Fatalf("making a database on %s: %v", engine, err)
	}
	t.Cleanup(func() {
		if err := made.exec(made.drop); err != nil {
			t.Errorf("dropping %s on %s: %v", name, engine, err)
		}
	})
	address.Path = made.path
	return address.String()
}

func variable(engine string) string { return "GATEC_TEST_" + strings.ToUpper(engine) }

func serverURL(t testing.TB, engine string) string {
	t.Helper()
	if databases[engine] == nil {
		t.Fatalf("unknown engine %q; the engines are %s", engine, strings.Join(Engines(), ", "))
	}
	if given := os.Getenv(variable(engine)); given != "" {
		return given
	}
	if engine == SQLServer {
		t.Skipf("%s is not set", variable(engine))
	}
	if engine != "postgres" || postgresPrograms() == "" {
		missing(t, engine, fmt.Sprintf("%s is not set (see scripts/engines)", variable(engine)))
	}
	server := shared
	if server == nil {
		server = &ownPostgres{}
		t.Cleanup(server.stop)
	}
	address, err := server.url()
	if err != nil {
		t.Fatalf("starting PostgreSQL: %v", err)
	}
	return address
}

// Program returns the path of a program such as psql, sqlite3, duckdb, mysql, mariadb or chromium.
func Program(t testing.TB, name string) string {
	t.Helper()
	aliases := map[string][]string{"chromium": {"chromium-browser", "google-chrome"}, "mysql": {"mariadb"}, "mariadb": {"mysql"}}
	for _, candidate := range append([]string{name}, aliases[name]...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	missing(t, name, "it is not on PATH")
	return ""
}

var announced sync.Map

func missing(t testing.TB, what, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is needed in CI, but %s", what, reason)
	}
	message := fmt.Sprintf("skipped the tests that need %s: %s", what, reason)
	if _, repeated := announced.LoadOrStore(what, true); !repeated && !testing.Verbose() {
		announce(message)
	}
	t.Skip(message)
}

// announce writes to the terminal, if there is one, because `go test ./...` hides all that a passing package prints.
func announce(message string) {
	out := os.Stderr
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer terminal.Close()
		out = terminal
	}
	fmt.Fprintf(out, "%s: %s\n", strings.TrimSuffix(filepath.Base(os.Args[0]), ".test"), message)
}
