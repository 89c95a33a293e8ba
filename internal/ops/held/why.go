package held

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// read makes a row of the feed from the first cells of a stored one.
func read(feed *compiler.Feed, columns []*compiler.Column, stored connector.Row) []value.Value {
	row := make([]value.Value, len(feed.Columns))
	for i, c := range columns {
		if stored[i].State != value.Null {
			row[c.Index] = c.Type.Read(stored[i].Text)
		}
	}
	return row
}

// whyTrapped judges by today's spec, which may have changed since the row was trapped.
func whyTrapped(feed *compiler.Feed, row []value.Value) Cause {
	domainColumns := feed.DomainColumns()
	switch prove.Outcome(feed, row) {
	case compiler.Included:
		return Cause{Values: compiler.Cells(domainColumns, row), Why: "now included; the next run releases it"}
	case compiler.Excluded:
		return Cause{Values: compiler.Cells(domainColumns, row), Why: "now excluded; the next run drops it"}
	}
	if unknown := prove.UnknownColumns(feed, row); len(unknown) > 0 {
		var domains []string
		for _, c := range unknown {
			domains = append(domains, c.Domain.Name)
		}
		return Cause{Values: compiler.Cells(unknown, row), Why: "not in domain " + strings.Join(domains, ", ")}
	}
	if gap := prove.FirstMatch(feed.AllowedGaps, row); gap != nil {
		return Cause{Values: compiler.Cells(domainColumns, row), Why: "a decision is pending: " + gap.Because}
	}
	return Cause{Values: compiler.Cells(domainColumns, row), Why: "neither half matches"}
}

func splitRules(list string) []string { return strings.Split(list, ",") }

var builtInRules = map[string]string{
	sqlgen.TypeRule:      "a value does not fit its type",
	sqlgen.RequiredRule:  "a required value is null",
	sqlgen.DuplicateRule: "the key comes more than once",
}

func findRule(feed *compiler.Feed, name string) *compiler.Rule {
	if i := slices.IndexFunc(feed.Rules, func(r *compiler.Rule) bool { return r.Name == name }); i >= 0 {
		return feed.Rules[i]
	}
	return nil
}

func describeRules(feed *compiler.Feed, names []string) string {
	reasons := make([]string, len(names))
	for i, name := range names {
		switch rule := findRule(feed, name); {
		case rule != nil:
			reasons[i] = "needs " + prove.Format(rule.Check)
		case builtInRules[name] != "":
			reasons[i] = builtInRules[name]
		default:
			reasons[i] = "rule " + name + " is no longer in the spec"
		}
	}
	return strings.Join(reasons, "; ")
}

// WhyQuarantined finds the values that made a row break rules. With isEscaped, some text had bytes that the
// target cannot store, and stands as a quoted string.
func WhyQuarantined(feed *compiler.Feed, d sqlgen.Dialect, rules []string, row []value.Value, isEscaped bool) Cause {
	var faulty []*compiler.Column
	var reasons []string
	for _, name := range rules {
		before := len(reasons)
		for _, c := range feed.Columns {
			if fault := builtInFault(feed, d, name, c, row[c.Index], isEscaped); fault != "" {
				faulty, reasons = append(faulty, c), append(reasons, c.Name+" "+fault)
			}
		}
		if rule := findRule(feed, name); rule != nil {
			faulty = append(faulty, compiler.ColumnsRead(rule.Check)...)
		}
		if len(reasons) == before {
			reasons = append(reasons, describeRules(feed, []string{name}))
		}
	}
	slices.SortFunc(faulty, func(a, b *compiler.Column) int { return a.Index - b.Index })
	return Cause{Values: compiler.Cells(slices.Compact(faulty), row), Rules: rules, Why: strings.Join(reasons, "; ")}
}

func builtInFault(feed *compiler.Feed, d sqlgen.Dialect, rule string, c *compiler.Column, v value.Value, isEscaped bool) string {
	limit := sqlgen.KeyLimit(d, feed, c)
	switch {
	case rule == sqlgen.RequiredRule && v.State == value.Null && sqlgen.IsRequired(feed, c):
		return "is null"
	case rule != sqlgen.TypeRule:
		return ""
	case v.State == value.Misfit && c.Format != nil:
		return fmt.Sprintf("is no %s in the format %s", c.Type, c.Format.Text)
	case v.State == value.Misfit:
		return "does not fit " + c.Type.String()
	case limit > 0 && len(v.Text) > limit:
		return fmt.Sprintf("has more than the %d bytes that a key may have on %s", limit, d.Name())
	case isEscaped && strings.HasPrefix(v.Text, `"`) && strings.Contains(v.Text, `\x`):
		return "has bytes that " + d.Name() + " cannot store as text"
	default:
		return ""
	}
}
