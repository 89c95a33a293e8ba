package conformance

import (
	"slices"
	"strconv"

	"gatec/compiler/value"
	"gatec/sqlgen"
)

// This file checks a history against the world's own settings. It uses neither the compiled spec nor the model,
// so a mistake that those share with the SQL still shows.

// keepsPromises requires that every readable row passes today's spec, and that no source row is unaccounted for.
func (h *history) keepsPromises() {
	w := h.world
	live, trap := h.read(h.stored().SQL.View()), h.read(h.storedTable(sqlgen.TrapRole))
	quarantine := h.read(h.storedTable(sqlgen.QuarantineRole))
	for _, cells := range live {
		if !w.lets(cells) || len(w.versionsIn(live, cells)) > 1 {
			h.t.Errorf("the row %s is readable, and today's spec does not let it be", show(cells))
		}
	}
	visible := each(slices.Concat(live, trap, quarantine), show)
	// A tombstone, or a held row that is the only copy, can be newer than all that the source still has.
	successors := slices.Concat(h.read(h.storedTable(sqlgen.RowsRole)), trap, quarantine)
	if w.isJournal {
		successors = append(successors, w.rows...)
	}
	for _, cells := range w.declaredRows() {
		switch {
		case slices.Contains(visible, show(cells)):
		case slices.ContainsFunc(w.versionsIn(successors, cells), func(other row) bool { return w.isLater(other, cells) }):
		case w.hasMarkers && cells[opCell].Text == "D":
			if len(w.versionsIn(live, cells)) > 0 && len(w.versionsIn(quarantine, cells)) == 0 {
				h.t.Errorf("the marker %s has left its row live", show(cells))
			}
		case w.halves[cells[landCell].Text] != "exclude":
			h.t.Errorf("the source's row %s is not excluded, live, held or outdated", show(cells))
		}
	}
}

// lets reports whether a row may be read.
func (w *world) lets(cells row) bool {
	amount, _ := strconv.ParseFloat(cells[amountCell].Text, 64)
	needsNote := w.requiresNote || w.noteElse == "quarantine"
	return allValid(cells[:noteCell]) && allValid(cells[createdCell:tagCell]) &&
		w.halves[cells[landCell].Text] == "include" &&
		(w.amountElse != "quarantine" || amount > float64(w.leastAmount)) &&
		(!needsNote || cells[noteCell].State == value.Valid)
}

func (w *world) versionsIn(rows []row, of row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(cells row) bool { return w.keyOf(cells) != w.keyOf(of) })
}

func (w *world) isLater(a, b row) bool {
	if !w.hasModified || timeOf(a) == "" || timeOf(b) == "" {
		return false
	}
	if timeOf(a) != timeOf(b) {
		return timeOf(a) > timeOf(b)
	}
	first, firstErr := strconv.Atoi(a[seqCell].Text)
	second, secondErr := strconv.Atoi(b[seqCell].Text)
	return w.hasTieBreaker && firstErr == nil && secondErr == nil && first > second
}
