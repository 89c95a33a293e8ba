package compiler_test

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"gatec/compiler"
)

const pinnedSpec = `connection shop postgres
feed sales { source shop: public.sales  target shop: copy  columns { id int }  key id  exclude {}  include {} }`

var salesCatalog = compiler.Catalog{
	Engine: "postgres",
	Columns: []compiler.CatalogColumn{
		{Name: "id", Type: "bigint", NotNull: true},
		{Name: "it's \"é\"\n", Type: "text", Collation: "nocase", Inexact: true},
	},
	UniqueKeys: [][]string{{"id"}},
}

func salesLock(t *testing.T) string {
	t.Helper()
	name := compiler.TableOn(&compiler.Connection{Name: "shop"}, compiler.Table{"public", "sales"})
	text, err := compiler.Lock{name: &salesCatalog}.Text()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func withLock(text string) fstest.MapFS {
	return fstest.MapFS{"a.gate": {Data: []byte(pinnedSpec)}, compiler.LockFile: {Data: []byte(text)}}
}

func TestLockIsReadAsPeopleSaveIt(t *testing.T) {
	clean := salesLock(t)
	if !strings.Contains(clean, "\n  {name = 'id', type = 'bigint', not_null = true},\n") {
		t.Errorf("a column has no line of its own in\n%s", clean)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16": wide, "no last newline": strings.TrimSpace(clean),
	} {
		project, findings, err := compiler.LoadFS(withLock(text), ".")
		if err != nil || len(findings) > 0 {
			t.Fatalf("%s: %v %v", name, err, findings)
		}
		if got := project.Feeds[0].Source.Pinned; !reflect.DeepEqual(got, &salesCatalog) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDamagedLock(t *testing.T) {
	clean := salesLock(t)
	_, table, _ := strings.Cut(clean, "version = 1\n")
	for _, test := range []struct{ text, message, at string }{
		{strings.Replace(clean, "engine =", "<<<<<<< HEAD\nengine =", 1), "merge conflict", "<<<<<<< HEAD"},
		{strings.Replace(clean, "engine =", "motor =", 1), "unknown field", "motor = 'postgres'"},
		{strings.Replace(clean, "true", "'yes'", 1), "is damaged", "'yes'},"},
		{strings.Replace(clean, "version = 1", "version = 2\nmore = 1", 1), "newer gatec", "version = 2"},
		{clean + table, "shop: public.sales stands twice", "[[table]]"},
		{strings.Split(clean, "columns")[0], "needs a connection, a name and columns", "[[table]]"},
		{"", "lacks `version = 1`", ""},
	} {
		project, findings, err := compiler.LoadFS(withLock(test.text), ".")
		if err != nil || len(findings) != 1 || project.Feeds[0].Source.Pinned != nil {
			t.Fatalf("%s: %v %v", test.message, err, findings)
		}
		got := findings[0]
		if !strings.Contains(got.Message, test.message) || got.Range.Text() != test.at || !strings.Contains(got.Help, "gatec pin") {
			t.Errorf("got %q at %q, want %q at %q", got.Message, got.Range.Text(), test.message, test.at)
		}
	}
}
