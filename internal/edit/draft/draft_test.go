package draft

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gatec/internal/run/connector"
	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// drafted returns the specs on one line, without their comments.
func drafted(t *testing.T, location string, request Request) string {
	t.Helper()
	var err error
	if request.From, err = connector.ParseURL(location, ""); err != nil {
		t.Fatal(err)
	}
	request.Table = []string{"t"}
	d, err := Of(t.Context(), request)
	if err != nil {
		return err.Error()
	}
	files, err := d.Files(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`#.*`).ReplaceAllString(string(files[0].Content)+string(files[1].Content), "")
	return strings.Join(strings.Fields(text), " ")
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %s in\n%s", part, got)
		}
	}
}

func TestDraftsFromACatalog(t *testing.T) {
	for _, engine := range []string{"sqlite", "postgres", "mysql", "mariadb"} {
		t.Run(engine, func(t *testing.T) {
			location := testdb.URL(t, engine)
			address, _ := connector.ParseURL(location, "")
			db, err := connector.Open(t.Context(), address, connector.Create)
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			if err := db.Exec(t.Context(), "CREATE TABLE other (id integer)"); err != nil {
				t.Fatal(err)
			}
			wantAll(t, drafted(t, location, Request{}), "has no table", "it has other")
			for _, statement := range []string{
				`CREATE TABLE t (line integer, region char(2), status varchar(9) NOT NULL, zip varchar(5), amount decimal(12, 2), due date,
					paid boolean, weight double precision, created_at timestamp NULL, updated_at timestamp NULL, PRIMARY KEY (region, line))`,
				`INSERT INTO t VALUES (1, 'uk', 'open', '123', 1.5, '2024-01-01', TRUE, 0.5, '2024-01-01 10:00:00', '2024-01-01 10:00:00'),
					(2, 'uk', 'Open', '456', 2, NULL, FALSE, 1, '2024-01-01 10:00:00', '2024-01-01 10:00:00'),
					(3, 'uk', 'open', '789', 3, NULL, NULL, 2, '2024-01-01 10:00:00', '2024-01-01 10:00:00')`,
			} {
				if err := db.Exec(t.Context(), statement); err != nil {
					t.Fatal(err)
				}
			}
			wantAll(t, drafted(t, location, Request{}), `domain Status string { "Open", "open", }`, "key region, line modified updated_at exclude {} include {}",
				"columns { line int region string status Status zip string? amount decimal(12, 2)? due date? paid bool? weight float? created_at timestamp? updated_at timestamp }")
			wantAll(t, drafted(t, location, Request{Gates: []string{"LINE", "due"}, Key: []string{"zip"}}), "domain Line int { 1, 2, 3, }", "due Due?", "key zip")
		})
	}
}

func TestDraftsFromValues(t *testing.T) {
	for _, c := range []struct {
		csv  string
		want []string
	}{
		{"n,id,zip,ok,x,big,none\n1,7,01234,true,1e-3,123456789012345678901,\n1,8,99999,false,2,1,\n",
			[]string{"n int id int zip string ok bool x float big decimal(24, 0) none string?", "key id"}},
		{"Report\n\nid;net;due;at\n1;1.234,50;31.01.2024;31.01.2024 10:00\n2;2,5;01.02.2024;\n", []string{"net decimal(12, 2) due date at timestamp?"}},
		{"id,due,list\n1,01/02/2024,\"2,3\"\n2,02/01/2024,2\n3,02/01/2024,2\n4,02/01/2024,2\n5,02/01/2024,2\n", []string{"due Due list string"}},
		{"order,line,_gate_x,a`b,in\n1,1,a,a,a\n1,2,a,a,a\n2,1,a,a,a\n", []string{"key order, line", "gate_x string from \"_gate_x\" a_b string from \"a`b\" `in` string"}},
		{"a,b\n1,1\n1,1\n", []string{"name the key with --key"}},
		{"id,name\n", []string{"id string name string?", "key id"}},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "t.csv"), []byte(c.csv), 0o600); err != nil {
			t.Fatal(err)
		}
		wantAll(t, drafted(t, "csv:"+dir, Request{}), c.want...)
	}
}

func TestKeepsSecretsOut(t *testing.T) {
	for location, isKept := range map[string]bool{
		"postgres://me@db/crm?sslmode=require": true, "postgres://me:hunter2@db/crm": false,
		"postgres://me@db/crm?password=hunter2": false, "mysql://me@db/crm?anything=hunter2": false,
	} {
		address, err := connector.ParseURL(location, "")
		if err != nil {
			t.Fatal(err)
		}
		text, err := (&Draft{Request: Request{From: address}}).projectText(".")
		if err != nil || strings.Contains(text, "hunter2") || strings.Contains(text, location) != isKept {
			t.Errorf("%s: got %s, %v", location, text, err)
		}
	}
}
