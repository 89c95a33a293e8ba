package lint

import (
	"fmt"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/lang"
)

// checkUnusedInputs finds the lookups and private columns that nothing reads.
func checkUnusedInputs(p *pass) {
	if len(p.feed.Lookups) == 0 && len(p.feed.Private) == 0 {
		return
	}
	columnIsRead, lookupIsRead := map[*compiler.Column]bool{}, map[*compiler.Lookup]bool{}
	for _, column := range p.feed.Declared() {
		lookupIsRead[column.Lookup] = true
		for _, input := range column.Inputs() {
			columnIsRead[input] = true
		}
	}
	for _, lookup := range p.feed.Lookups {
		for _, join := range lookup.On {
			lookupIsRead[join.From] = true
		}
	}
	for _, lookup := range p.feed.Lookups {
		if name := lang.QuoteName(lookup.Name); !lookupIsRead[lookup] {
			p.report(finding.Finding{
				Range:   lookup.Range,
				Message: fmt.Sprintf("no column comes from lookup %s", name),
				Help:    fmt.Sprintf("give a column `from %s.COLUMN`, or remove the lookup", name),
			})
		}
	}
	for _, column := range p.feed.Private {
		if !columnIsRead[column] {
			p.report(finding.Finding{
				Range:   column.Range,
				Message: fmt.Sprintf("no computed column reads private column %s", lang.QuoteName(column.Name)),
				Help:    "remove it: a column that is not declared never leaves the source either",
			})
		}
	}
}
