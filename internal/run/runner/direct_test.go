package runner_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// There are enough misfits to fill an outbox in the middle of the stream.
func TestALargeFirstLoad(t *testing.T) {
	const spec = `connection src csv  connection dst sqlite  domain Kind string { "a" }
	feed f { source src: s  target dst: t  columns { id int  kind Kind  n int  note string? }  key id
	  include { when kind == "a" }  rule small: n < 5 else flag  rule sane: n < 100 else fail }`
	var rows strings.Builder
	for id := range 3000 {
		rows.WriteString(fmt.Sprint(id, [...]string{",a,1,", ",a,7,", ",new,1,", ",a,,", ",a,x," + strings.Repeat("y", 4000)}[id%5], "\n"))
	}
	project, findings := compiler.CompileText("test.gate", spec)
	if len(findings) > 0 {
		t.Fatal(findings[0].Message)
	}
	for _, engine := range []string{"sqlite", "postgres", "mariadb", "mysql"} {
		for _, c := range []struct {
			name, lastRow, want string
			live                int64
		}{
			{"in order", ",a,1,", "3001 extracted, 1200 inserted, 600 trapped, 1201 quarantined, 600 flagged", 1200},
			{"with a late twin", "0,a,1,", "3001 extracted, 1199 inserted, 600 trapped, 1202 quarantined, 600 flagged", 1199},
			{"that a rule stops", "3000,a,100,", "rule sane fails for the row with key id = 3000", 0},
		} {
			t.Run(engine+" "+c.name, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if err := os.WriteFile(filepath.Join(dir, "s.csv"), []byte("id,kind,n,note\n"+rows.String()+c.lastRow+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
				book := connector.Book{"src": "csv:" + dir, "dst": testdb.URL(t, engine)}
				runner.Run(t.Context(), project.Feeds, runner.Options{Book: book}, func(_ *compiler.Feed, r store.Result) {
					if got := r.Error + r.Counts(); !strings.HasPrefix(got, c.want) {
						t.Errorf("got %s, want %s", got, c.want)
					}
				})
				var live int64
				target, err := store.OpenTarget(t.Context(), project.Feeds[0], book)
				if err == nil {
					defer target.DB.Close()
					live, err = target.DB.Query(t.Context(), target.SQL.LiveCount()).Count()
				}
				if live != c.live || err != nil && !errors.Is(err, store.ErrNeverRun) {
					t.Errorf("%d rows are live, want %d: %v", live, c.live, err)
				}
			})
		}
	}
}
