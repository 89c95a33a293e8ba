package lint

import (
	"fmt"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/lang"
)

func unusedDeclarations(project *compiler.Project) (findings []finding.Finding) {
	report := func(at lang.Range, format, name string) {
		findings = append(findings, finding.Finding{
			Code: finding.Unused, Severity: finding.Warning, Range: at, Message: fmt.Sprintf(format, lang.QuoteName(name)), Help: "use it or remove it",
		})
	}
	used := make(map[*compiler.Domain]bool, len(project.Domains))
	for _, feed := range project.Feeds {
		for _, column := range feed.Columns {
			used[column.Domain] = true
		}
	}
	for _, domain := range project.Domains {
		if !used[domain] {
			report(domain.Range, "no column has domain %s as its type", domain.Name)
		}
	}
	for _, set := range project.Sets {
		if !set.Used {
			report(set.Range, "no predicate uses set %s", set.Name)
		}
	}
	return findings
}

// checkAllowedGaps finds waivers of a gap that is no longer there.
func checkAllowedGaps(p *pass) {
	for _, allowed := range p.feed.AllowedGaps {
		if p.isEmpty(p.space.Minus(p.space.And(p.space.Of(allowed.When), p.known), p.exclude.rows, p.include.rows)) {
			p.report(finding.Finding{
				Range:   allowed.Range,
				Message: "the halves decide every known row that this waiver matches", Help: "remove it",
			})
		}
	}
}
