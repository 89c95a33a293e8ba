package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/lint"
)

func TestSpecsAgainstTheLock(t *testing.T) {
	const spec = `connection shop postgres
feed sales {
  source shop: sales  lookup store: stores on store_id == store.id  target shop: copy
  columns { id int  amount decimal(12, 4)  sold date  note string private  short string = left(note, 2)  town string from store.town }
  key id  include { when true }
}`
	table := func(engine string, columns ...string) *compiler.Catalog {
		catalog := &compiler.Catalog{Engine: engine, FoldsNames: engine == "sqlite"}
		for _, column := range columns {
			name, columnType, _ := strings.Cut(column, " ")
			catalog.Columns = append(catalog.Columns, compiler.CatalogColumn{Name: name, Type: columnType})
		}
		return catalog
	}
	for _, c := range []struct{ engine, old, updated, want string }{
		{"postgres", "", "", ""},
		{"postgres", "amount", "amuont", `missing-column at amuont: the table has "amount"`},
		{"postgres", "amount", "Amount", "missing-column at Amount"},
		{"sqlite", "amount", "Amount", ""},
		{"postgres", "note", "memo", "missing-column at memo"},
		{"postgres", "store.town", "store.amount", "missing-column at town"},
		{"postgres", "store_id", "shop_id", "missing-column at shop_id == store.id"},
		{"postgres", "store.id", "store.number", "missing-column at store_id == store.number"},
		{"postgres", "stores", "depots", "unpinned at store"},
		{"postgres", "shop: sales", "shop: refunds", "unpinned at"},
		{"postgres", "sold date", "sold int", "source-type at sold"},
		{"sqlite", "sold date", "sold int", ""},
		{"postgres", "id int", "id date", "source-type at id"},
		{"sqlite", "id int", "id date", "narrow-type at id"},
		{"postgres", "id int", `id date format "YYYYMMDD"`, ""},
		{"postgres", "town string", "town date", ""},
		{"postgres", "(12, 4)", "(12, 2)", "narrow-type at amount"},
		{"postgres", "decimal(12, 4)", "int", "narrow-type at amount"},
		{"postgres", "(12, 4)", "(20, 6)", ""},
	} {
		project, compiled := compiler.CompileText("a.gate", strings.ReplaceAll(spec, c.old, c.updated))
		shop := project.Connections[0]
		project.Pin(compiler.Lock{
			compiler.TableOn(shop, compiler.Table{"sales"}): table(c.engine,
				"id bigint", "amount numeric(12,4)", "sold date", "note text", "store_id integer"),
			compiler.TableOn(shop, compiler.Table{"stores"}): table(c.engine, "id integer", "town text"),
		})
		var got []string
		for _, f := range lint.Project(project, project.Feeds, compiled) {
			got = append(got, fmt.Sprintf("%s at %s: %s", f.Code, f.Range.Text(), f.Help))
		}
		if len(got) != min(len(c.want), 1) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%s on %s: got %q, want %q", c.updated, c.engine, got, c.want)
		}
	}
}
