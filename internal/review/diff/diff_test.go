package diff

import (
	"fmt"
	"strings"
	"testing"

	"gatec/compiler"
)

const base = `connection crm postgres
connection partner sqlite "partner.db"
connection own sqlite "own.db"
domain Country string { "E", "W", "S" }
feed people {
  source crm: people
  target partner: people
  columns { id int  country Country  age int  note string?  price decimal(6, 2)? }
  key id
  dual key
  exclude { owner "@a" when country == "S" when age < 18 }
  include { owner "@b" when country in ["E", "W"] and age >= 18 }
  rule young: age < 120 else quarantine
  rule short: note is null or length(note) < 9 else flag
  rule consents: exists(id in consents.id) else quarantine
}
feed consents { source crm: consents  target partner: consents  columns { id int  level int }  key id
  exclude { when level < 2 } include { when level >= 2 } }
feed other { source crm: things  target own: things  columns { id int }  key id  include { when true } }
`

func compile(tb testing.TB, text string) *compiler.Project {
	tb.Helper()
	project, findings := compiler.CompileText("test.gate", text)
	if len(findings) > 0 {
		tb.Fatalf("%s in\n%s", findings[0].Message, text)
	}
	return project
}

func edited(t *testing.T, edits ...string) Report {
	t.Helper()
	text := strings.NewReplacer(edits...).Replace(base)
	if text == base {
		t.Fatalf("%q changes nothing", edits)
	}
	return Projects(pinned(compile(t, base)), pinned(compile(t, text)))
}

// pinned gives each source a unique key on its column id.
func pinned(project *compiler.Project) *compiler.Project {
	lock := compiler.Lock{}
	for _, feed := range project.Feeds {
		lock[compiler.TableOn(feed.Source.Connection, feed.Source.Table)] = &compiler.Catalog{
			Engine: "postgres", Columns: []compiler.CatalogColumn{{Name: "id", Type: "bigint"}}, UniqueKeys: [][]string{{"id"}},
		}
	}
	project.Pin(lock)
	return project
}

func TestVerdictsAndApprovals(t *testing.T) {
	const copied = " { source crm: people target %s: copy columns { id int } key id include { when true } }\nfeed other"
	narrow := []string{`country in ["E", "W"]`, `country == "E"`, `country == "S"`, `country in ["S", "W"]`}
	for _, c := range []struct {
		name  string
		edits []string
		// want has the verdict, the number of approvals needed and the sides to deploy, of each feed that changes.
		want string
	}{
		{"reordering", []string{`["E", "W"] and age >= 18`, `["W", "E"] and not age <= 17 and age is not null and age > 0`}, ""},
		{"an equal rule", []string{"age < 120", "not (age > 119)", "length(note) < 9", "9 > length(note)"}, ""},
		{"a renamed domain", []string{"Country", "Land"}, ""},
		{"a new value included", []string{`"S" }`, `"S", "F" }`, `["E", "W"]`, `["E", "W", "F"]`}, "people widens 2 [target]"},
		{"a new value excluded", []string{`"S" }`, `"S", "F" }`, `== "S"`, `in ["S", "F"]`}, "people neutral 2 [source]"},
		{"a new value undecided", []string{`"S" }`, `"S", "F" }`}, "people neutral 2 []"},
		{"a narrowing", narrow, "people narrows 1 [source target]"},
		{"a narrowing that swaps an owner", append([]string{`"@b"`, `"@c"`}, narrow...), "people narrows 2 [source target]"},
		{"a narrowing that opens the source", []string{` when age < 18`, "", `["E", "W"]`, `["E"]`}, "people narrows 2 [source target]"},
		{"a weaker target gate alone", []string{`["E", "W"]`, `["E", "W", "S"]`}, "people neutral 2 [target]"},
		{"a gate that also stops misfits", []string{"age < 18", "age < 18 or not (age >= 18)"}, ""},
		{"a new column", []string{"age int", "age int  email string"}, "people widens 2 [source target]"},
		{"a column from elsewhere", []string{"note string?", `note string? from "salary"`}, "people mixed 2 [source]"},
		{"a renamed column", []string{"price decimal(6, 2)?", `cost decimal(6, 2)? from "price"`}, "people neutral 2 [source target]"},
		{"a dropped text", []string{"  note string?", "", "  rule short: note is null or length(note) < 9 else flag\n", ""}, "people mixed 2 [source target]"},
		{"a dropped column that had a type", []string{"price decimal(6, 2)?", ""}, "people narrows 2 [source target]"},
		{"a wider type", []string{"(6, 2)", "(8, 3)"}, "people widens 2 [target]"},
		{"a null allowed", []string{"age int", "age int?"}, "people widens 2 [target]"},
		{"a weaker rule", []string{"age < 120", "age < 130"}, "people widens 2 [target]"},
		{"a milder rule", []string{"120 else quarantine", "120 else flag"}, "people widens 2 [target]"},
		{"a rule put after another", []string{"rule young:", "rule young after short:"}, "people widens 2 [target]"},
		{"a stricter rule", []string{"age < 120", "age < 100"}, "people narrows 1 [target]"},
		{"a rule beyond the prover", []string{"< 9", "< 8"}, "people mixed 2 [target]"},
		{"a renamed rule", []string{"young", "alive"}, "people neutral 2 [target]"},
		{"a wider lookup", []string{"level < 2", "level < 1", "level >= 2", "level >= 1"}, "consents widens 2 [source target], people widens 2 []"},
		{"a lookup that keeps deleted rows", []string{"level int }", "level int } deletes ignore"}, "consents neutral 2 [source target]"},
		{"a narrower lookup", []string{"level < 2", "level < 3", "level >= 2", "level >= 3"}, "consents narrows 0 [source target], people narrows 1 []"},
		{"another source", []string{"crm: people", "crm: staff"}, "people mixed 2 [source target]"},
		{"another target", []string{"partner: people", "partner: folk"}, "people neutral 2 [source target]"},
		{"another address", []string{"partner.db", "rival.db"}, "consents neutral 2 [target], people neutral 2 [target]"},
		{"another key", []string{"key id\n  dual", "key id, age\n  dual"}, "people mixed 2 [source target]"},
		{"a view held to the spec", []string{`owner "@b"`, `owner "@b" deployed view v`}, "people neutral 2 []"},
		{"no dual key", []string{"dual key", ""}, "people neutral 2 []"},
		{"a rename", []string{"feed people", "feed folk", `"@a"`, `"@c"`}, "folk added 2 [source target], people removed 2 [source target]"},
		{"a new feed beside it", []string{"feed other", "feed copy" + fmt.Sprintf(copied, "partner")}, "copy added 2 [source target]"},
		{"a new feed through a second name", []string{"feed other", `connection alias sqlite "./partner.db" feed copy` + fmt.Sprintf(copied, "alias")}, "copy added 2 [source target]"},
		{"a feed moved beside it", []string{"own: things", "partner: things"}, "other neutral 2 [target]"},
		{"a neighbour that takes its source", []string{"crm: consents", "crm: people"}, "consents mixed 2 [source target], people mixed 2 []"},
		{"a new feed elsewhere", []string{"feed other", "feed copy" + fmt.Sprintf(copied, "own")}, "copy added 0 [source target]"},
	} {
		var got []string
		report := edited(t, c.edits...)
		for _, f := range report.Changed() {
			got = append(got, fmt.Sprint(f.Name, " ", f.Verdict, " ", f.Needed, " ", f.Deploy))
			if f.Needed > 0 && fmt.Sprint(f.Approvers) != "[@a @b]" {
				t.Errorf("%s: the approvers are %v", c.name, f.Approvers)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if report.Approve([]string{"@A", "@a", "@c"}) == strings.Contains(c.want, " 2 ") || !report.Approve([]string{"a", "@B"}) {
			t.Errorf("%s: approvals are counted wrongly", c.name)
		}
	}
}

func TestMalformedRowsLeavingTheSourceNeedBothOwners(t *testing.T) {
	strict := strings.Replace(base, "age < 18", "not (age >= 18)", 1)
	if f := Projects(compile(t, strict), compile(t, base)).Feeds[2]; f.Verdict != Neutral || f.Needed != 2 {
		t.Errorf("under dual key it is %s and needs %d", f.Verdict, f.Needed)
	}
	plain := func(text string) *compiler.Project { return compile(t, strings.Replace(text, "dual key", "", 1)) }
	if f := Projects(plain(strict), plain(base)).Feeds[2]; f.Verdict != Equivalent || len(f.Changes) != 1 {
		t.Errorf("without dual key it is %s with %v", f.Verdict, f.Changes)
	}
}

func TestUnified(t *testing.T) {
	lines := func(text string) string { return strings.ReplaceAll(text, "", "\n")[1:] }
	want := "--- a/f\n+++ b/f\n@@ -1,4 +1,4 @@\n-a\n+A\n b\n c\n d\n@@ -9,3 +9,4 @@\n i\n j\n k\n+l\n"
	if got := unified("f", lines("abcdefghijk"), lines("Abcdefghijkl")); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := unified("f", "", "a\n"); got != "--- a/f\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\n" {
		t.Errorf("got\n%s", got)
	}
}

func manyFeeds(count int, values string) string {
	var text strings.Builder
	text.WriteString("connection c postgres domain D string { " + values + " }\n")
	for i := range count {
		fmt.Fprintf(&text, "feed f%d { source c: s target c: t%[1]d columns { id int d D } key id include { when d is known } }\n", i)
	}
	return text.String()
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var out strings.Builder
	if err := Projects(compile(t, manyFeeds(600, `"a"`)), compile(t, manyFeeds(600, `"a", "b"`))).WriteMarkdown(&out); err != nil {
		t.Fatal(err)
	}
	if out.Len() > 65536 || !strings.Contains(out.String(), "600 feeds changed") || !strings.Contains(out.String(), "There is no room for") {
		t.Errorf("the comment has %d bytes, and ends %s", out.Len(), out.String()[out.Len()-200:])
	}
}
