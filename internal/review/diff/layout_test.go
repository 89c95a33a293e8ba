package diff

import (
	"fmt"
	"strings"
	"testing"
)

func TestLayouts(t *testing.T) {
	const file = `connection db sqlite
feed f {
  source db: s
  target db: file "out/f-{batch}.csv" { updates resend  record { field id  field day format "YYYY"  field name } trailer { count } }
  columns { id int  name string  day date  salary int  at timestamp }
  key id  modified at  incremental  dual key
  exclude { owner "@a" }  include { owner "@b" when true }
}`
	for _, c := range []struct{ name, old, updated, want string }{
		{"defaults spelled out", "{ updates", `{ format csv delimiter "," newline crlf headings on updates`, "equivalent 0"},
		{"a new field", "field name", "field name  field salary", "widens 2 file column salary"},
		{"a new total", "count", "count  total salary", "widens 2 file total salary"},
		{"deletes", "field id", "operation  field id", "widens 2 file operation"},
		{"no record", `record { field id  field day format "YYYY"  field name }`, "", "widens 2 file column salary file column at file record"},
		{"a dropped field", `field day format "YYYY"`, "", "narrows 1 file column day"},
		{"a dropped field that may hold a formula", "field name", "", "narrows 2 file column name"},
		{"formulas kept", "{ updates", "{ formulas keep  updates", "widens 2 file formulas"},
		{"formulas escaped", "{ updates", "{ formulas escape  updates", "widens 2 file formulas"},
		{"updates held", "resend", "hold", "narrows 1 file updates"},
		{"groups by what is shown", "trailer", "group by name { trailer { count } } trailer", "neutral 2 file group trailer file group by"},
		{"groups by what is not", "trailer", "group by salary { trailer { count } } trailer", "widens 2 file group trailer file group by"},
		{"a field in a group's header", "trailer", "group by salary { header { field salary } } trailer",
			"widens 2 file column salary file group header file group by"},
		{"compression", ".csv", ".csv.gz", "neutral 2 target"},
		{"one field for another", "field name", `field salary as "name"`, "mixed 2 file column name file column salary"},
		{"a dropped field, and more of another", `"YYYY"  field name`, `"YYYYMMDD"`, "narrows 2 file column name file record"},
		{"another order", `field id  field day format "YYYY"`, `field day format "YYYY"  field id`, "neutral 2 file record"},
		{"another delimiter", "{ updates", `{ delimiter ";" updates`, "neutral 2 file format"},
		{"another path", "out/", "rival/", "neutral 2 target"},
	} {
		f := Projects(compile(t, file), compile(t, strings.Replace(file, c.old, c.updated, 1))).Feeds[0]
		got := fmt.Sprint(f.Verdict, " ", f.Needed)
		for _, change := range f.Changes {
			got += " " + change.Subject
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
