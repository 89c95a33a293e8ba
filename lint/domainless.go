package lint

import (
	"fmt"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

// eachDomainlessList visits the lists that the halves hold of string columns with no domain.
func (p *pass) eachDomainlessList(visit func(*compiler.In)) {
	for _, h := range p.writtenHalves() {
		for _, c := range h.Clauses {
			compiler.Walk(c.When, func(term compiler.Predicate) {
				if in, ok := term.(*compiler.In); ok && len(in.Values) > 0 && in.Column.Domain == nil && in.Column.Type.Kind == value.String {
					visit(in)
				}
			})
		}
	}
}

// checkDomainless warns once of each column whose values are listed but can never be new.
func checkDomainless(p *pass) {
	seen := map[*compiler.Column]bool{}
	p.eachDomainlessList(func(in *compiler.In) {
		if seen[in.Column] {
			return
		}
		seen[in.Column] = true
		p.report(finding.Finding{
			Range:   in.Range,
			Message: fmt.Sprintf("%s has no domain, so every value counts as known and a new one is never trapped", lang.QuoteName(in.Column.Name)),
			Related: []finding.Related{{Range: in.Column.Range, Message: "declared as a plain string"}},
			Help:    fmt.Sprintf("list the values in `domain Name string { %s, … }`, and make that the column's type", shorten(lang.QuoteString(in.Values[0].Text))),
		})
	})
}
