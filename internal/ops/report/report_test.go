package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/internal/ops/report"
	"gatec/internal/run/connector"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/lint"
)

func pageOf(t *testing.T, spec string) (*report.Page, []*compiler.Feed) {
	t.Helper()
	project, findings := compiler.CompileText("t.gate", "connection src csv connection dwh sqlite\n"+spec)
	if len(findings) > 0 {
		t.Fatal(findings[0].Message)
	}
	return report.Of("</title><img src=title>", project.Feeds, lint.Errors(lint.Project(project, project.Feeds, nil))), project.Feeds
}

func TestShowsTheTargetsAndKeepsValuesText(t *testing.T) {
	t.Parallel()
	const markup, trapped = `</script><img src=x onerror=alert(1)>`, `</td><iframe src=y>{{.}}&amp;`
	page, feeds := pageOf(t, strings.ReplaceAll(`
		domain Kind string { "in", "MARKUP", "out ", "\u202e" }
		feed `+"`a' onfocus='x`"+` {
			source src: t  target dwh: a  columns { id int  kind Kind  at timestamp }  key id  modified at  sla 1 hour
			exclude { owner "<a href=z>" when kind in ["out ", "\u202e"] because "MARKUP" }  include { when kind in ["in", "MARKUP"] }
			rule small: id < 100 else quarantine
		}
		feed b { source src: t  target dwh: b  columns { id int }  key id  exclude {}  include { when true } }`, "MARKUP", markup))
	dir := t.TempDir()
	book := connector.Book{"src": "csv:" + dir, "dwh": "sqlite:" + filepath.Join(dir, "dwh.db")}
	rows := "id,kind,at\n1,in,2020-01-01\n2," + trapped + ",2020-01-01\n3," + trapped + ",2020-01-01\n100,in,2020-01-01\n"
	for _, text := range []string{rows, rows + "4,in,2020-01-02\n"} {
		must(t, os.WriteFile(filepath.Join(dir, "t.csv"), []byte(text), 0o600))
		runner.Run(t.Context(), feeds[:1], runner.Options{Book: book}, func(_ *compiler.Feed, r store.Result) { must(t, r.Err) })
	}
	must(t, page.AddLive(t.Context(), book, 5))

	seen := browse(t, page, "<IFRAME")
	seen.want(t, "totals", "Feeds 2", "Need attention 1", "Rows loaded 2", "In the trap 2", "In quarantine 1")
	seen.want(t, "feeds", `a' onfocus='x 2 loaded · 2 trapped · 1 quarantined Needs attention`, "b src → dwh Has not run yet")
	seen.wantAmong(t, "flow", "Source src: t", "Exclude gate <a href=z>", "Trap 2", "Quarantine 1", "Target 2 dwh: a")
	seen.wantAmong(t, "grid", "in – yes Included", markup+" – yes Included", `"out " yes – Excluded`, `"\u202e" yes – Excluded`)
	seen.wantAmong(t, "clauses", "because "+markup)
	seen.wantAmong(t, "held", "Trap kind: "+trapped+" not in domain Kind 2 ", "Quarantine rule: small needs id < 100 1 ")
	seen.wantAmong(t, "notices", "the SLA is 1 hour")
	seen.want(t, "history", "Late", "Loaded")
	seen.want(t, "bars", "100", "0")
	seen.want(t, "found", `a' onfocus='x`)
	paints := map[string]bool{}
	for _, paint := range seen["paints"] {
		paints[paint] = true
	}
	if len(paints) != 4 {
		t.Errorf("want a colour each for light, dark, excluded and included; got %q", seen["paints"])
	}
}

func largeDomain(size int) string {
	values := make([]string, size)
	for i := range values {
		values[i] = strconv.Quote("v" + strconv.Itoa(i))
	}
	return "domain Large string { " + strings.Join(values, ", ") + " }\n"
}

func feedOver(name, domain, included string) string {
	return fmt.Sprintf(`feed %s { source src: t  target dwh: %[1]s  columns { id int  kind %s }  key id  exclude { when kind == "v0" }  include { when %s } }`+"\n", name, domain, included)
}

func TestFindsAValueInALargeProject(t *testing.T) {
	t.Parallel()
	var spec strings.Builder
	spec.WriteString(largeDomain(compiler.MaxDomainValues) + `domain Small string { "v0", "v1" }`)
	spec.WriteString(feedOver("large", "Large", `kind is known and kind not in ["v0", "v1"]`) + feedOver("b", "Small", `kind == "v1"`))
	for i := range 998 {
		spec.WriteString(feedOver("f"+strconv.Itoa(i), "Small", `kind == "v1"`))
	}
	page, _ := pageOf(t, spec.String())

	seen := browse(t, page, "v76543")
	seen.want(t, "totals", "Feeds 1,000", "Need attention 1")
	seen.wantAmong(t, "feeds", "large src → dwh Gates need mending", "f997 src → dwh Gates agree")
	seen.wantAmong(t, "notices", `neither excludes nor includes rows where kind == "v1"`)
	seen.wantAmong(t, "grid", "v0 yes – Excluded", "v1 – – Gap: trapped", "and 99,986 more – yes Included")
	seen.want(t, "linked", "large", "b")
	seen.want(t, "found", "large")
	seen.want(t, "marked", "v76543")
}

func TestBoundsTheValuesOfASharedDomain(t *testing.T) {
	t.Parallel()
	spec := largeDomain(compiler.MaxDomainValues)
	for i := range 7 {
		spec += feedOver("f"+strconv.Itoa(i), "Large", `kind is known and kind != "v0"`)
	}
	page, _ := pageOf(t, spec)
	html, err := page.HTML()
	must(t, err)
	if whole, cut := strings.Count(string(html), "\nv76543\n"), strings.Count(string(html), "which a report of this feed alone lists"); whole != 5 || cut != 2 {
		t.Errorf("%d feeds list their values, and %d say that they do not", whole, cut)
	}
}
