package held

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// GateColumns returns the columns that decide what the gates do with a row: those with a domain, and those that a
// half or an allowed gap tests.
func GateColumns(feed *compiler.Feed) []*compiler.Column {
	return withDomains(feed, slices.Concat(feed.Clauses(), feed.AllowedGaps)...)
}

// withDomains returns the domain columns and those that the clauses test, in the feed's order.
func withDomains(feed *compiler.Feed, clauses ...compiler.Clause) []*compiler.Column {
	tested := prove.Columns(prove.Predicates(clauses)...)
	return slices.DeleteFunc(slices.Clone(feed.Columns), func(c *compiler.Column) bool {
		return c.Domain == nil && !slices.Contains(tested, c)
	})
}

// gates explains trapped rows by today's spec, which may have changed since they were trapped.
type gates struct {
	feed    *compiler.Feed
	columns []*compiler.Column
}

func gatesOf(feed *compiler.Feed) gates { return gates{feed, GateColumns(feed)} }

func (g gates) whyTrapped(row []value.Value) Cause {
	feed := g.feed
	cause := func(awaits Awaited, columns []*compiler.Column, why string) Cause {
		for _, c := range columns {
			if origin := Origin(c); origin != "" && awaits == Decision {
				why += "; " + c.Name + " is " + origin
			}
		}
		return Cause{Values: compiler.Cells(columns, row), Why: why, Awaits: awaits}
	}
	switch outcome := prove.Outcome(feed, row); {
	case outcome == compiler.Excluded:
		clause := prove.FirstMatch(feed.Exclude.Clauses, row)
		return cause(Drop, withDomains(feed, *clause), "now excluded; the next run drops it")
	case outcome == compiler.Included && feed.Follows != nil:
		return cause(Parent, nil, "waits for its parent in feed "+feed.Follows.Parent.Name+
			", which is trapped, quarantined or missing; see gatec trap --feed "+DecidingFeed(feed).Name)
	case outcome == compiler.Included:
		clause := prove.FirstMatch(feed.Include.Clauses, row)
		return cause(Release, withDomains(feed, *clause), "now included; the next run releases it")
	}
	if unknown := prove.UnknownColumns(feed, row); len(unknown) > 0 {
		var domains []string
		for _, c := range unknown {
			domains = append(domains, c.Domain.Name)
		}
		return cause(Decision, unknown, "not in domain "+strings.Join(domains, ", "))
	}
	if gap := prove.FirstMatch(feed.AllowedGaps, row); gap != nil {
		return cause(Decision, withDomains(feed, *gap), "a decision is pending: "+gap.Because)
	}
	return cause(Decision, g.columns, "neither half matches")
}

// DecidingFeed is the nearest feed above a child whose gates look at anything.
func DecidingFeed(child *compiler.Feed) *compiler.Feed {
	parent := child.Follows.Parent
	if parent.Follows != nil && len(GateColumns(parent)) == 0 {
		return DecidingFeed(parent)
	}
	return parent
}

// Origin says where a column's values come from. It is empty for a column of the feed's own table.
func Origin(c *compiler.Column) string {
	switch {
	case c.Computed != nil:
		return "computed as " + compiler.FormatOperand(c.Computed)
	case c.Lookup != nil:
		return "looked up in " + c.Lookup.Table.Spell()
	default:
		return ""
	}
}
