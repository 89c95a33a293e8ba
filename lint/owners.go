package lint

import (
	"fmt"

	"gatec/compiler/finding"
)

// checkOwners requires two different owners of a `dual key` feed.
func checkOwners(p *pass) {
	if p.feed.DualKey == nil {
		return
	}
	f := finding.Finding{
		Range:   *p.feed.DualKey,
		Message: "`dual key` needs a different owner for each half",
		Help:    "give each half its own, as in `owner \"@org/team\"`",
	}
	for _, h := range p.halves() {
		if !h.OwnedBy(h.Owner) {
			f.Related = append(f.Related, finding.Related{Range: h.Range, Message: "the " + h.keyword + " half has no owner"})
		} else if p.exclude.OwnedBy(p.include.Owner) {
			f.Related = append(f.Related, finding.Related{Range: h.Range, Message: fmt.Sprintf("owned by %q", h.Owner)})
		}
	}
	if f.Related != nil {
		p.report(f)
	}
}
