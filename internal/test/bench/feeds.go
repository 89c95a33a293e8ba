package main

import (
	"fmt"
	"maps"
	"strings"
)

// feedSpec is one of many small feeds that each tool is given in its own language.
type feedSpec struct {
	number             int
	excluded, included []string
}

const rulesPerFeed = 3

func numbered(prefix string, n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = fmt.Sprint(prefix, i)
	}
	return values
}

func quoted(values []string, quote string) string {
	return quote + strings.Join(values, quote+", "+quote) + quote
}

func makeFeeds(feeds, valuesPerHalf int) []feedSpec {
	specs := make([]feedSpec, feeds)
	for i := range specs {
		specs[i] = feedSpec{i, numbered(fmt.Sprintf("X%d_", i), valuesPerHalf), numbered(fmt.Sprintf("I%d_", i), valuesPerHalf)}
	}
	return specs
}

// withOverlap is the feed with one of its excluded values included too.
func (f feedSpec) withOverlap() []feedSpec {
	f.included = append([]string{f.excluded[0]}, f.included...)
	return []feedSpec{f}
}

func project(feeds []feedSpec, spell func(feedSpec) files) files {
	all := files{}
	for _, feed := range feeds {
		maps.Copy(all, spell(feed))
	}
	return all
}

func (f feedSpec) gate() files {
	var rules strings.Builder
	for k := range rulesPerFeed {
		fmt.Fprintf(&rules, "  rule r%d: amount > %[1]d else flag\n", k)
	}
	known := f.included
	if known[0] == f.excluded[0] {
		known = known[1:]
	}
	return files{
		"project.gate": "connection src postgres\nconnection dwh postgres\n",
		fmt.Sprintf("f%d.gate", f.number): fmt.Sprintf(`domain P%[1]d string { %[2]s, %[5]s }
feed f%[1]d {
  source src: orders%[1]d
  target dwh: orders%[1]d
  columns { id int  product P%[1]d  country string  name string  amount decimal(12, 2)  opened date  modified timestamp  active bool }
  key id
  modified modified
  exclude { when product in [%[2]s] }
  include { when product in [%[3]s] }
%[4]s}
`, f.number, quoted(f.excluded, `"`), quoted(f.included, `"`), rules.String(), quoted(known, `"`)),
	}
}

func (f feedSpec) cue() files {
	var rules []string
	for k := range rulesPerFeed {
		rules = append(rules, fmt.Sprintf(`{name: "r%d", check: "amount > %[1]d", on: "flag"}`, k))
	}
	return files{
		"schema.cue": `package feeds
import "list"
#Feed: {
	key: string
	exclude: [...string] & list.UniqueItems()
	include: [...string] & list.UniqueItems()
	rules: [...{name: string, check: string, on: "quarantine" | "flag"}]
	overlap: [for v in include if list.Contains(exclude, v) {v}] & []
}
feed: [string]: #Feed
`,
		fmt.Sprintf("f%d.cue", f.number): fmt.Sprintf("package feeds\nfeed: f%d: {key: \"id\", exclude: [%s], include: [%s], rules: [%s]}\n",
			f.number, quoted(f.excluded, `"`), quoted(f.included, `"`), strings.Join(rules, ", ")),
	}
}

// dataformActionsPerFeed counts two views, a table and three assertions.
const dataformActionsPerFeed = 6

func (f feedSpec) dataform() files {
	spell := strings.NewReplacer(
		"FEED", fmt.Sprint("f", f.number), "EXCLUDED", quoted(f.excluded, "'"), "INCLUDED", quoted(f.included, "'"),
		"COLUMNS", "id, product, country, name, amount, opened, modified, active",
	).Replace
	return files{
		"workflow_settings.yaml": "defaultProject: p\ndefaultLocation: US\ndefaultDataset: d\ndefaultAssertionDataset: a\n",
		"package.json":           `{"dependencies": {"@dataform/core": "3.0.62"}}`,

		spell("definitions/FEED/FEED_src.sqlx"): spell(`config { type: "declaration", name: "FEED_src" }`),
		spell("definitions/FEED/FEED_extract.sqlx"): spell(`config { type: "view", assertions: { rowConditions: ["product in (INCLUDED)"] } }
select COLUMNS from ${ref("FEED_src")} where product is null or product not in (EXCLUDED)`),
		spell("definitions/FEED/FEED_load.sqlx"): spell(`config { type: "incremental", uniqueKey: ["id"], assertions: { uniqueKey: ["id"], nonNull: ["id"] } }
select COLUMNS from ${ref("FEED_extract")} where product in (INCLUDED)`),
		spell("definitions/FEED/FEED_trap.sqlx"): spell(`config { type: "view" }
select COLUMNS from ${ref("FEED_extract")} where product is null or product not in (INCLUDED)`),
	}
}
