package diff

import (
	"strings"

	"gatec/internal/review/deployed"
	"gatec/sqlgen"
)

// compareDeployedSQL notes each edit of a deployed file. One that is not shown to let nothing new out needs both owners.
func (f *Feed) compareDeployedSQL() {
	text := func(half deployed.Half) string { return strings.ReplaceAll(half.File().Text, "\r\n", "\n") }
	for i, side := range []sqlgen.Side{sqlgen.SourceSide, sqlgen.TargetSide} {
		old, updated := deployed.Halves(f.old.Feed)[i], deployed.Halves(f.updated.Feed)[i]
		if old.File() == nil || updated.File() == nil || text(old) == text(updated) {
			continue
		}
		subject := []string{"exclude deployed", "include deployed"}[i]
		switch deployed.Compare(old, updated) {
		case deployed.KeepsMeaning:
			f.note(Change{Subject: subject, Effect: Neutral, Note: "its SQL is reworded, and keeps the same rows"})
			continue
		case deployed.Narrows:
			f.note(Change{Subject: subject, Effect: Narrows, Note: "its SQL keeps fewer rows"})
		case deployed.Widens:
			f.noteForBoth(Change{Subject: subject, Effect: Widens, Note: "its SQL keeps more rows"})
		case deployed.MayWiden:
			f.noteForBoth(Change{Subject: subject, Effect: Mixed, Note: "its SQL changes, and may let out other rows or columns"})
		}
		f.mustDeploy(side)
	}
}
