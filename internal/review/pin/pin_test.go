package pin_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/internal/review/pin"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

const spec = `connection db sqlite
feed sales {
  source db: sales  lookup store: stores on store_id == store.id  target db: copy
  columns { id int  town string from store.town }  key id  include { when true }
}`

func TestPinning(t *testing.T) {
	for _, engine := range []string{"sqlite", "postgres", "mysql", "mariadb"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			ctx, root, book := t.Context(), t.TempDir(), address.Book{"db": testdb.URL(t, engine)}
			must(os.WriteFile(filepath.Join(root, "a.gate"), []byte(spec), 0o600))
			load := func() *compiler.Project {
				project, findings, err := compiler.Load(root)
				if err != nil || len(findings) > 0 {
					t.Fatal(err, findings)
				}
				return project
			}
			run := func(check bool) (pin.Result, error) {
				project := load()
				return pin.Feeds(ctx, project, project.Feeds, pin.Options{Book: book, Prune: true, Check: check})
			}
			source, err := address.ParseURL(book["db"], "")
			must(err)
			db, err := connector.Open(ctx, source, connector.Create)
			must(err)
			defer db.Close()
			must(db.Exec(ctx, "CREATE TABLE sales (id integer NOT NULL PRIMARY KEY, store_id integer)"))
			if _, err := run(false); err == nil || !strings.Contains(err.Error(), "there is no table db: stores") || load().Lock != nil {
				t.Errorf("a missing table gives %v", err)
			}

			must(db.Exec(ctx, "CREATE TABLE stores (id integer, town varchar(20) NOT NULL UNIQUE)"))
			must(db.Exec(ctx, "INSERT INTO stores VALUES (1, 'Canary')"))
			result, err := run(false)
			must(err)
			feed := load().Feeds[0]
			if town, _ := feed.Lookups[0].Pinned.Find("town"); !town.NotNull || !strings.Contains(town.Type, "(20)") {
				t.Errorf("the town is %+v", town)
			}
			if keys := feed.Source.Pinned.UniqueKeys; len(keys) != 1 || !slices.Equal(keys[0], []string{"id"}) {
				t.Errorf("the keys are %q", keys)
			}
			text, err := os.ReadFile(result.Path)
			must(err)
			server, err := url.Parse(book["db"])
			must(err)
			for _, secret := range []string{"Canary", server.Hostname(), server.Path} {
				if secret != "" && strings.Contains(string(text), secret) {
					t.Errorf("the lock has %q", secret)
				}
			}
			if again, err := run(false); err != nil || again.Written || len(again.Changes) > 0 {
				t.Errorf("pinning again gives %+v, %v", again, err)
			}

			must(db.Exec(ctx, "ALTER TABLE sales ADD COLUMN note text"))
			checked, err := run(true)
			must(err)
			if len(checked.Changes) != 1 || !strings.HasPrefix(checked.Changes[0].Details[0], "column added: note") {
				t.Errorf("the check gives %+v", checked)
			}
			if after, _ := os.ReadFile(result.Path); string(after) != string(text) {
				t.Error("the check wrote the file")
			}
		})
	}
}
