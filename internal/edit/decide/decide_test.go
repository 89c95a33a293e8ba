package decide_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/edit/decide"
	"gatec/lang"
	"gatec/lint"
)

var update = flag.Bool("update", false, "rewrite the expected specs")

// choose reads `FEED COL=VALUE… include|exclude`.
func choose(t *testing.T, files fstest.MapFS, command string) string {
	t.Helper()
	words := strings.Fields(command)
	var choices []decide.Choice
	for _, word := range words[1 : len(words)-1] {
		column, text, _ := strings.Cut(word, "=")
		choices = append(choices, decide.Choice{Column: column, Value: map[bool]value.Value{true: value.Of(text)}[text != "null"]})
	}
	result, err := apply(t, files, words[0], compiler.Outcome(words[len(words)-1]+"d"), choices...)
	if err != nil {
		return fmt.Sprintf("# %s: %v\n", command, err)
	}
	return fmt.Sprintf("# %s: deploy %v, pending %v\n", command, result.Deploy, result.Pending)
}

// In testdata/edits.txtar, each case is named for its decisions, and followed by what they report and leave.
// TABLES stands for a feed's source, target and key.
func TestEdits(t *testing.T) {
	const path, connection = "testdata/edits.txtar", "connection db sqlite\n"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		text, tables := string(archive.Files[i].Data), []string{}
		for n := 0; strings.Contains(text, "TABLES"); n++ {
			tables = append(tables, fmt.Sprintf("source db: s  target db: t%d  key id", n), "TABLES")
			text = strings.Replace(text, "TABLES", tables[2*n], 1)
		}
		for _, lineEnd := range []string{"\n", "\r\n"} {
			files := fstest.MapFS{"project.gate": {Data: []byte(connection)}, "a.gate": {Data: []byte(strings.ReplaceAll(text, "\n", lineEnd))}}
			var report strings.Builder
			for command := range strings.SplitSeq(archive.Files[i].Name, "; ") {
				report.WriteString(choose(t, files, command))
			}
			project := load(t, files)
			for _, f := range lint.Errors(lint.Project(project, project.Feeds, nil)) {
				fmt.Fprintf(&report, "# %s: %s\n", f.Code, f.Where)
			}
			got := strings.ReplaceAll(report.String(), "\n", lineEnd) + strings.NewReplacer(tables...).Replace(string(files["a.gate"].Data))
			if *update && lineEnd == "\n" {
				archive.Files[i+1].Data = []byte(got)
			}
			if want := strings.ReplaceAll(string(archive.Files[i+1].Data), "\n", lineEnd); got != want {
				t.Errorf("%s: got\n%s\nwant\n%s", archive.Files[i].Name, got, want)
			}
		}
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCSVDomainKeepsItsStyle(t *testing.T) {
	const spec = `connection db sqlite
domain Code string from "data/codes.csv" column "code"
domain Twin string from "data/codes.csv" column "code"
feed f { source db: s  target db: f  columns { id int  code Code }  key id  include { when code == "GB" } }
feed g { source db: s  target db: g  columns { id int  code Twin }  key id  include { when code is known } }
`
	for _, c := range []struct{ mark, before, added string }{
		{"", "code\nGB\n", "NA\n\"a,\"\"b\"\n"},
		{"\xef\xbb\xbf", "Codes\r\n\r\nname;Code;note\r\nBritain;GB;", "\r\n;NA;\r\n;\"a,\"\"b\";\r\n"},
		{"\xff\xfe", "name\tcode\nBritain\tGB\n", "\tNA\n\t\"a,\"\"b\"\n"},
	} {
		data, _ := lang.EncodeLike([]byte(c.mark), c.before)
		want, _ := lang.EncodeLike([]byte(c.mark), c.before+c.added)
		files := fstest.MapFS{"a.gate": {Data: []byte(spec)}, "data/codes.csv": {Data: data}}
		report := choose(t, files, `f code=NA code=a,"b include`)
		if got := files["data/codes.csv"].Data; string(got) != string(want) || !strings.Contains(report, "pending [{g code in") {
			t.Errorf("%sgot %q, want %q", report, got, want)
		}
	}
}
