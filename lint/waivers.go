package lint

import (
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
)

func waives(feed *compiler.Feed, code finding.Code) bool {
	return slices.ContainsFunc(feed.AllowedWarnings, func(w compiler.Waiver) bool { return w.Code == string(code) })
}

// applyWaivers warns of the waivers that do nothing, and returns the findings that none accepts.
func (p *pass) applyWaivers(hasLookalikes map[*compiler.Domain]bool) []finding.Finding {
	occurs := map[finding.Code]bool{}
	for _, f := range p.findings {
		occurs[f.Code] = occurs[f.Code] || !isError(f)
	}
	if slices.ContainsFunc(p.feed.Columns, func(column *compiler.Column) bool { return hasLookalikes[column.Domain] }) {
		occurs[finding.LookalikeValue] = true
	}
	var idle []compiler.Waiver
	for _, waiver := range p.feed.AllowedWarnings {
		if !occurs[finding.Code(waiver.Code)] {
			idle = append(idle, waiver)
		}
	}
	// A waiver of `unused` accepts the other idle waivers, but not itself.
	waivesIdle := waives(p.feed, finding.Unused) && slices.ContainsFunc(idle, func(w compiler.Waiver) bool { return w.Code != string(finding.Unused) })
	p.findings = slices.DeleteFunc(p.findings, func(f finding.Finding) bool { return !isError(f) && waives(p.feed, f.Code) })
	for _, waiver := range idle {
		if !waivesIdle && !p.unproved {
			p.add(finding.Unused, finding.Finding{
				Range:   waiver.Range,
				Message: fmt.Sprintf("the feed has no %q warning for this waiver to accept", waiver.Code), Help: "remove it",
			})
		}
	}
	return p.findings
}
