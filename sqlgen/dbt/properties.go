package dbt

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/sqlgen"
)

const yamlHeader = sqlgen.YAMLMarker + ". Change the spec, not this file.\n"

// scalar is a text as YAML that dbt renders. Go's escapes are all YAML's too.
func scalar(text string) string { return strconv.Quote(asText(text)) }

// placeOf gives the properties for the parts of a table's name before the last.
func placeOf(table compiler.Table, indent string) string {
	var lines strings.Builder
	for i, property := range []string{"database", "schema"} {
		if place := len(table) - 3 + i; place >= 0 {
			fmt.Fprintf(&lines, "%s%s: %s\n", indent, property, scalar(table[place]))
		}
	}
	return lines.String()
}

// Sources declares the landed tables of all feeds, as dbt refuses one that is declared twice.
func (p Project) Sources() sqlgen.File {
	sources := map[string][]compiler.Table{}
	for _, feed := range p.feeds {
		for _, table := range sqlgen.LandedTables(feed) {
			if table = p.d.Qualify(table); p.makerOf(table) == nil {
				sources[sourceName(table)] = append(sources[sourceName(table)], table)
			}
		}
	}
	var text strings.Builder
	text.WriteString(yamlHeader + "version: 2\nsources:\n")
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		tables := sources[name]
		slices.SortFunc(tables, slices.Compare)
		fmt.Fprintf(&text, "  - name: %s\n", name)
		if len(tables[0]) == 1 {
			text.WriteString("    schema: \"{{ target.schema }}\"\n    quoting: { identifier: true }\n")
		} else {
			text.WriteString(placeOf(tables[0], "    ") + "    quoting: { schema: true, identifier: true }\n")
		}
		text.WriteString("    tables:\n")
		for _, table := range slices.CompactFunc(tables, slices.Equal) {
			own := table[len(table)-1]
			fmt.Fprintf(&text, "      - name: %s\n        identifier: %s\n", scalar(identifier(own)), scalar(own))
		}
	}
	return file("sources.yml", text.String())
}

// describe gives the properties of a feed's models. Descriptions are Markdown, so the spec's text is in code spans.
func (p Project) describe(feed *compiler.Feed) string {
	var text strings.Builder
	text.WriteString(yamlHeader + "version: 2\nmodels:\n")
	for _, role := range sqlgen.ViewRoles {
		view := sqlgen.ViewTable(p.d, feed, role)
		fmt.Fprintf(&text, "  - name: %s\n    description: %s\n", scalar(modelName(feed, role)), scalar(describeModel(feed, role)))
		fmt.Fprintf(&text, "    config:\n      materialized: view\n      alias: %s\n%s    columns:\n", scalar(view[len(view)-1]), placeOf(view, "      "))
		for i, name := range sqlgen.ViewColumns(feed, role) {
			description := "The rules that the row breaks, with commas between them."
			if i < len(feed.Columns) {
				description = describeColumn(feed, feed.Columns[i], role)
			}
			fmt.Fprintf(&text, "      - name: %s\n        description: %s\n", scalar(name), scalar(description))
		}
	}
	return text.String()
}

func describeModel(feed *compiler.Feed, role sqlgen.Role) string {
	var items []string
	list := func(word string, half compiler.Half) {
		for _, clause := range half.Clauses {
			item := word + " when " + render.MarkdownCode(compiler.Format(clause.When))
			if clause.Because != "" {
				item += ", because " + render.MarkdownCode(clause.Because)
			}
			if half.Owner != "" {
				item += " (owner " + render.MarkdownCode(half.Owner) + ")"
			}
			items = append(items, item)
		}
	}
	if role != sqlgen.QuarantineRole {
		list("Excluded", feed.Exclude)
		list("Included", feed.Include)
	}
	for _, rule := range feed.Rules {
		if role == sqlgen.ViewRole || role == sqlgen.QuarantineRole && rule.Else == compiler.Quarantine {
			items = append(items, fmt.Sprintf("Rule %s: %s, else %s",
				render.MarkdownCode(rule.Name), render.MarkdownCode(compiler.Format(rule.Check)), rule.Else))
		}
	}
	if len(items) == 0 {
		return sqlgen.ViewPurpose(role)
	}
	return sqlgen.ViewPurpose(role) + "\n\n- " + strings.Join(items, "\n- ")
}

func describeColumn(feed *compiler.Feed, c *compiler.Column, role sqlgen.Role) string {
	facts := []string{c.Type.String()}
	if c.Domain != nil {
		facts = append(facts, "of the domain "+render.MarkdownCode(c.Domain.Name))
	}
	if slices.Contains(feed.Key, c) {
		facts = append(facts, "in the key")
	}
	if role == sqlgen.QuarantineRole {
		return "As it came, if it is invalid. Declared as " + strings.Join(facts, ", ") + "."
	}
	if sqlgen.IsRequired(feed, c) {
		facts = append(facts, "never null")
	}
	return "Declared as " + strings.Join(facts, ", ") + "."
}
