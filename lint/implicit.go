package lint

import (
	"fmt"
	"slices"

	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/lang"
)

// checkImplicitInclude warns of domain columns on which the include half is silent.
func checkImplicitInclude(p *pass) {
	if len(p.include.Clauses) == 0 || p.include.Implied {
		return
	}
	mentioned := prove.Columns(prove.Predicates(p.include.Clauses)...)
	for _, column := range p.feed.Columns {
		if column.Domain == nil || slices.Contains(mentioned, column) {
			continue
		}
		name, domain := lang.QuoteName(column.Name), lang.QuoteName(column.Domain.Name)
		p.report(finding.Finding{
			Range:   p.include.Range,
			Message: fmt.Sprintf("the include half never mentions %s, so it admits each value that is added to %s", name, domain),
			Related: []finding.Related{{Range: column.Range, Message: "the column has that domain"}},
			Help:    fmt.Sprintf("list the wanted values, or add `and %s is known` to say that this is meant", name),
		})
	}
}
