package status

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/internal/ops/alert"
	"gatec/internal/run/connector"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTellsADeadRunFromOneAtWork(t *testing.T) {
	for _, engine := range []string{"sqlite", "postgres", "mysql", "mariadb"} {
		t.Run(engine, func(t *testing.T) {
			ctx, dir := t.Context(), t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "t.csv"), []byte("id,at\n1,2024-01-01\n"), 0o600))
			project, _ := compiler.CompileText("t.gate", `connection a csv connection b sqlite
				feed f { source a: t  target b: t  columns { id int  at timestamp }  key id  modified at  sla 1 hour  include { when true } }`)
			feed, book := project.Feeds[0], connector.Book{"a": "csv:" + dir, "b": testdb.URL(t, engine)}
			runner.Run(ctx, project.Feeds, runner.Options{Book: book}, func(_ *compiler.Feed, r store.Result) { must(t, r.Err) })
			problems := func() (kinds string) {
				state, err := Of(ctx, feed, book, 5)
				must(t, err)
				for _, problem := range state.Problems {
					kinds += string(problem.Kind)
				}
				return kinds
			}

			run, err := store.OpenTarget(ctx, feed, book)
			must(t, err)
			must(t, run.Lock(ctx, 0, func() {}))
			must(t, run.Transact(ctx, run.SQL.LogStart()))
			if got := problems(); got != "" {
				t.Errorf("while the run has the lock: %s", got)
			}
			must(t, run.DB.Exec(ctx, "UPDATE gatec_batches SET finished_at = '2024-01-02 00:00:00' WHERE batch = 1"))
			must(t, run.DB.Close())
			want, got := string(alert.Failure+alert.Overdue), ""
			// A server lets go of the lock a moment after the session ends.
			for try := 0; try < 50 && got != want; try++ {
				got = problems()
			}
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestPrometheusEscapesLabels(t *testing.T) {
	var out strings.Builder
	must(t, WritePrometheus(&out, []Feed{{Feed: "a\"b\\c\nd é"}}, []string{"down"}))
	if want := "gatec_up{feed=\"down\"} 0\n" + `gatec_up{feed="a\"b\\c\nd é"} 1` + "\n"; !strings.Contains(out.String(), want) {
		t.Errorf("got %s", &out)
	}
}
