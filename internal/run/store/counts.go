package store

import (
	"cmp"

	"gatec/internal/render"
)

// Parts lists the counts of a batch, the rows extracted first.
func (b Batch) Parts() []render.Part {
	part := func(name string, rows int64) render.Part { return render.Part{Count: rows, Name: name} }
	return []render.Part{
		part("extracted", b.Extracted), part("inserted", b.Inserted), part("updated", b.Updated), part("unchanged", b.Unchanged),
		part("stale", b.Stale), part("trapped", b.Trapped), part("quarantined", b.Quarantined),
		part("flagged", b.Flagged), part("released", b.Released), part("deleted", b.Deleted), part("skipped", b.Skipped),
	}
}

// Counts writes how many rows were extracted, and each other count that is not zero.
func (b Batch) Counts() string {
	parts := b.Parts()
	text := cmp.Or(render.Parts(parts[0]), "0 extracted")
	if others := render.Parts(parts[1:]...); others != "" {
		text += ", " + others
	}
	return text
}
