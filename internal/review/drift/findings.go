package drift

import (
	"cmp"
	"strings"

	"gatec/compiler/finding"
	"gatec/internal/render"
	"gatec/internal/review/deployed"
	"gatec/lang"
)

// AsLint gives all drift as findings, for the formats that CI systems read.
func (r Report) AsLint() (report render.Report) {
	for _, f := range r.Feeds {
		report.Feeds = append(report.Feeds, f.Name)
		add := func(code finding.Code, message string, c Case) {
			report.Findings = append(report.Findings, finding.Finding{
				Code: code, Severity: finding.Error, Feed: f.Name, Range: cmp.Or(f.target, f.source).Range,
				Message: "feed " + lang.QuoteName(f.Name) + message, Where: c.Where, Example: c.Example,
			})
		}
		for _, c := range f.Cases {
			switch c.State {
			case Gap:
				add(finding.Gap, " neither excludes nor includes "+deployed.RowsWhere(c.Where), c)
			case Overlap:
				add(finding.Overlap, " both excludes and includes "+deployed.RowsWhere(c.Where), c)
			default:
			}
		}
		for _, problem := range f.Problems {
			add(finding.Drifted, ": "+problem, Case{})
		}
		if f.Live != nil && f.Live.hasDrift() {
			add(finding.Drifted, ": "+strings.Join(strings.Fields(f.Live.text(false)), " "), Case{})
		}
		report.Findings = append(report.Findings, f.Findings...)
	}
	return report
}
