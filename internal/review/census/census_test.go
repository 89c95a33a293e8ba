package census_test

import (
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/internal/review/census"
	"gatec/internal/review/diff"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestCounts(t *testing.T) {
	const old = `connection db sqlite  domain Kind string { "a", "b", "c" }
feed f { source db: src  target db: dst  columns { id int  kind Kind  draft int }  key id
  exclude { when kind == "b" when kind == "c" }  include { when kind == "a" and draft == 0 } }`
	for _, engine := range []string{"sqlite", "postgres", "mysql", "mariadb"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			ctx, book := t.Context(), address.Book{"db": testdb.URL(t, engine)}
			source, err := address.ParseURL(book["db"], "")
			must(err)
			db, err := connector.Open(ctx, source, connector.Create)
			must(err)
			defer db.Close()
			must(db.Exec(ctx, "CREATE TABLE src (id integer, kind varchar(9), draft integer)"))
			expect := func(lines []string, edits ...string) {
				t.Helper()
				before, _ := compiler.CompileText("a.gate", old)
				after, _ := compiler.CompileText("a.gate", strings.NewReplacer(edits...).Replace(old))
				report := diff.Projects(before, after)
				must(report.AddCounts(ctx, census.Counter(book)))
				var text strings.Builder
				must(report.WriteText(&text))
				for _, line := range lines {
					if !strings.Contains(text.String(), line) {
						t.Errorf("no %s in\n%s", line, strings.Split(text.String(), "deploy")[0])
					}
				}
			}
			expect([]string{"(none of 0 rows"}, `when kind == "c"`, "")

			must(db.Exec(ctx, "INSERT INTO src VALUES (1, 'a', 0), (2, 'a', 1), (3, 'b', 0), (4, 'b', 0), (5, 'B', 0), (6, NULL, 0)"))
			expect([]string{"excluded -> included (2 of 6 rows)", "(broken by 1 of 6 rows)"},
				`when kind == "b"`, "", `kind == "a"`, `kind in ["a", "b"]`, "key id", "key id  rule small: id * 2 < 8 else quarantine")
			expect([]string{"included -> excluded (1 of 6 rows)"}, `kind == "c"`, `kind in ["a", "c"]`)
			// The move tests a column that only the old version has.
			expect([]string{"trapped -> included (1 of 6 rows)"}, "  draft int", "", " and draft == 0", "")
		})
	}
}
