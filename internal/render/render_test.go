package render_test

import (
	"bytes"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/lint"
)

var formats = []render.Format{render.Text, render.JSONText, render.GitHub, render.SARIF, render.JUnit}

// awkward has findings whose lines and values hold what a terminal, a workflow or a parser would obey.
const awkward = "connection c sqlite\n" +
	"domain D string { \"a\", \"b\\n::error::x%0A\", \"</failure>[x](1)\u202e\", \"A\" } # \x1b[2J \u0085\n" +
	"feed `f\u202e` { source c: s target c: t columns { id int d D } key id\n\tinclude { when d == \"a\" } }\n"

func written(t *testing.T, name, spec string, format render.Format) string {
	t.Helper()
	project, findings := compiler.CompileText(name, spec)
	var out strings.Builder
	if err := (render.Report{Findings: lint.Project(project, project.Feeds, findings), Version: "1"}).Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSpecTextStaysText(t *testing.T) {
	for _, format := range formats {
		out := written(t, "a,b:\x1b\n.gate", awkward, format)
		if !strings.Contains(out, "gap") || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }) {
			t.Errorf("%s: %q", format, out)
		}
	}
	for line := range strings.Lines(written(t, "a,b:\n.gate", awkward, render.GitHub)) {
		if !strings.Contains(line, ` file=a%2Cb%3A\n.gate,line=`) || strings.Contains(line, "x%0A\"") {
			t.Errorf("the annotation is %q", line)
		}
	}
	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(written(t, "a.gate", awkward, render.JUnit)), &junit); err != nil || len(junit.Failures) != 1 {
		t.Errorf("JUnit has %q (%v)", junit.Failures, err)
	}
}

// sarifSchema returns the OASIS schema that go-sarif carries. That library validates only its own structs, which add fields.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewBytesLoader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

func TestSARIFFollowsItsSchema(t *testing.T) {
	schema, err := gojsonschema.NewSchema(sarifSchema(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range []string{awkward, "connection c sqlite", "feed {"} {
		result, err := schema.Validate(gojsonschema.NewStringLoader(written(t, "my specs/é.gate", spec, render.SARIF)))
		if err != nil {
			t.Fatal(err)
		}
		if !result.Valid() {
			t.Errorf("%v for %s", result.Errors(), spec)
		}
	}
}

func TestNoFormatShowsAPassword(t *testing.T) {
	for _, spec := range []string{
		`connection c postgres "postgres://u:hunter2@h/d" connection c sqlite set S = [1]`,
		`connection c postgress "postgres://u:hun@ter%2@h/d"`,
		`connection c postgres "host=h password=hunter2`,
		`connection c "postgres://u:hunter2@h/d"`,
		`connection c postgres postgres://u:hunter2@h/d`,
	} {
		for _, format := range formats {
			if out := written(t, "a.gate", spec, format); !strings.Contains(out, "a.gate") || strings.Contains(out, "hun") || strings.Contains(out, "ter%") {
				t.Errorf("%s:\n%s", format, out)
			}
		}
	}
}

func TestALongLineIsWindowed(t *testing.T) {
	padding := strings.Repeat(`"界", `, 1000)
	lines := strings.Split(written(t, "a.gate", "set S = ["+padding+"oops, "+padding+"]", render.Text), "\n")
	before, _, _ := strings.Cut(lines[2], "oops")
	if width := len([]rune(before)) + strings.Count(before, "界"); len(lines[2]) > 150 || strings.Index(lines[3], "^^^^") != width {
		t.Errorf("got\n%s\n%s", lines[2], lines[3])
	}
}

func TestTableAlignsWideAndUnsafeCells(t *testing.T) {
	var out strings.Builder
	if err := render.Table(&out, []string{"value", "rows"}, [][]string{{"世界", "1"}, {"a\x1b\xff", "22"}, {render.Quote("A "), ""}}); err != nil {
		t.Fatal(err)
	}
	if want := "value      rows\n世界       1\na\\x1b\\xff  22\n\"A \"\n"; out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func TestMarkdownCannotBeLeft(t *testing.T) {
	if got := render.MarkdownCode("`a`` @all\n<b>"); got != "``` `a`` @all\\n<b> ```" {
		t.Errorf("got %s", got)
	}
	if got := render.MarkdownBlock("diff", " ```\n"); got != "````diff\n ```\n````\n" {
		t.Errorf("got %s", got)
	}
}
