package draft

import (
	"slices"
	"strings"
)

// NextSteps lists, a line each, what to do with the draft.
func (d *Draft) NextSteps() (next string) {
	if !d.keepsURL() {
		next = "  set " + variable(d.project.source) + " to the URL, which the draft leaves out as it may hold a secret\n"
	}
	if at := slices.IndexFunc(d.tables, func(t *table) bool { return len(t.gates) > 0 }); at >= 0 {
		gated := d.tables[at]
		next += "  gatec lint    list the values to decide\n" +
			"  gatec decide  include or exclude them, as in: gatec decide " + gated.feed + " " + gated.example() + " include\n" +
			"                with --rest COLUMN in place of the values, it takes all that are left\n"
	} else {
		next += "  read the draft: it has no gate, so it includes every row; --gate makes one\n"
	}
	if !d.project.isNewTarget {
		return next + "  gatec run     load the target\n"
	}
	return next + "  gatec run     load build/dwh.db\n"
}

// example returns COL=VALUE arguments for gatec decide that any shell takes as they stand.
func (t *table) example() string {
	isPlain := func(text string) bool {
		return strings.Join(words(strings.ReplaceAll(text, "_", "")), "") == strings.ReplaceAll(text, "_", "")
	}
	if gate := t.gates[0]; isPlain(gate.Name) {
		needsQuotes := func(v string) bool { return v == "" || v == "null" || !isPlain(v) }
		values := slices.DeleteFunc(slices.Clone(gate.values), needsQuotes)
		if len(values) > 1 {
			return gate.Name + "=" + values[0] + " " + gate.Name + "=" + values[1]
		}
	}
	return "COL=VALUE COL=VALUE"
}
