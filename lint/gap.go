package lint

import (
	"fmt"

	"gatec/finding"
	"gatec/lang"
	"gatec/prove"
)

// checkGap finds known rows that neither half matches and no `allow gap` covers.
func checkGap(p *pass) {
	const mostGaps = 20
	gap := p.space.Not(p.space.Or(p.exclude.rows, p.include.rows, p.space.Matching(p.feed.AllowedGaps)))
	regions, more := p.space.Regions(gap, p.known, mostGaps)
	for _, region := range regions {
		where := prove.Format(region.Where())
		f := finding.Finding{
			Code: finding.Gap, Range: p.include.Range, Where: where, Example: region.Example(),
			Message: fmt.Sprintf("feed %s neither excludes nor includes %s", lang.QuoteName(p.feed.Name), rowsWhere(where)),
			Help:    fmt.Sprintf("add `when %s` to one half, or let the rows wait in the trap with `allow gap when … because \"…\"`", shorten(where)),
			Fixes:   []finding.Fix{p.addToHalf(p.include, region.Where()), p.addToHalf(p.exclude, region.Where())},
		}
		if p.exclude.Range != p.feed.Range {
			f.Related = append(f.Related, finding.Related{Range: p.exclude.Range, Message: "this half does not match them either"})
		}
		if column, listed := region.Lead(); column != nil {
			f.Related = append(f.Related, finding.Related{Range: listed.Range, Message: "the value is known from here"})
		}
		p.fail(f)
	}
	if more {
		p.noteMore()
	}
}
