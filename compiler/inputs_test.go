package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
)

func compileSound(t *testing.T, feeds string) *compiler.Project {
	t.Helper()
	project, findings := compiler.CompileText("case.gate", `connection db sqlite domain Flag int { 1 } `+feeds)
	if len(findings) > 0 {
		t.Fatalf("%s\n%s", feeds, summary(findings))
	}
	return project
}

func TestColumnsMeanTheSameOnOneLine(t *testing.T) {
	for _, columns := range [][]string{
		{"private bool"},
		{"private Flag", "date date", "lookup int", "follows int", "from string"},
		{"a string private", "b string private", "date date private", `c int? private from "C"`},
		{"a string private", "private bool", "b int from s.b"},
		{"private string private", "a string = private"},
		{"a int = 5", "days int", "b date = today - 1 day", "hours Flag", "c timestamp = now + 90 minutes"},
		{"a string", "b string = a", "like string", `c bool = a like "x%"`, "contains int", `d bool = a starts with "x"`},
		{"today int", "now string", "a int = today + 1", "b string = now"},
		{"a bool = b == true and not (id > 3)", "b bool private = id is null or id + 1 > 2"},
		{"a string", `b string = hash(concat(left(a, 0), "-", right(a, 2), substring(a, 1, 3)))`},
		{`a date = "2024-01-31" - 14 days`, "b decimal(5, 2) = id / 3"},
	} {
		for _, separator := range []string{"\n", " "} {
			feed := compileSound(t, "feed f { source db: s lookup s: t on x == s.id target db: t key id columns { id int "+
				strings.Join(columns, separator)+" } }").Feeds[0]
			var got []string
			for i, column := range feed.Declared() {
				text := column.Name + " " + column.TypeText()
				if column.Private {
					text += " private"
				}
				got = append(got, strings.TrimSpace(text+" "+column.Origin()))
				if column.Index != i || column.Private == slices.Contains(feed.Columns, column) {
					t.Errorf("column %s is out of place", column.Name)
				}
			}
			if !slices.Equal(slices.Sorted(slices.Values(got[1:])), slices.Sorted(slices.Values(columns))) {
				t.Errorf("got %q, want %q", got[1:], columns)
			}
		}
	}
}

func TestInputsAreInOrderOfNeed(t *testing.T) {
	project := compileSound(t, `
feed lines { source db: lines target db: lines columns { id int sale int n int } key id
  follows sales on sale  exclude { when n < 0 } }
feed notes { source db: notes target db: notes columns { id int line int } key id follows lines on line }
feed sales { source db: sales target db: sales key id guard held 0 percent
  lookup region: geo.regions on region.id == store.region_id and kind == region.kind
  lookup store: stores on store_id == store.id
  columns { id int a int = b + 1 b int private = id * 2 name string from region.name old bool = today > "2020-01-01" } }`)
	lines, notes, sales := project.Feeds[0], project.Feeds[1], project.Feeds[2]
	if !slices.Equal(compiler.RunOrder(project.Feeds), []*compiler.Feed{sales, lines, notes}) {
		t.Error("a child runs before its parent")
	}
	store, region := sales.Lookups[0], sales.Lookups[1]
	join := region.On[0]
	if store.Name != "store" || join.From != store || join.FromColumn != "region_id" || join.Column != "id" {
		t.Errorf("got %s first, and then %+v", store.Name, join)
	}
	if sales.Computed[0].Name != "b" || sales.Column("name").Lookup != region || *sales.HeldGuardPercent != 0 {
		t.Errorf("got %+v", sales)
	}
	if !sales.ReadsClock() || lines.ReadsClock() {
		t.Error("only sales reads the clock")
	}
	for feed, want := range map[*compiler.Feed]string{lines: "not (n < 0)", notes: "true"} {
		if got := compiler.Format(feed.Include.Clauses[0].When); got != want || !feed.Include.Implied {
			t.Errorf("feed %s includes %s, want %s", feed.Name, got, want)
		}
	}
}
