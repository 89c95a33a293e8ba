package draft

import (
	"slices"
	"strings"
)

// NextSteps lists, a line each, what to do with the draft.
func (d *Draft) NextSteps() (next string) {
	if !d.keepsURL() {
		next = "  set " + variable(SourceName) + " to the URL, which the draft leaves out as it may hold a secret\n"
	}
	if example := d.example(); example != "" {
		next += "  gatec lint    list the values to decide\n" +
			"  gatec decide  include or exclude them, as in: gatec decide " + d.Feed + " " + example + " include\n" +
			"                with --rest COLUMN in place of the values, it takes all that are left\n"
	} else {
		next += "  write the halves in " + d.Feed + ".gate, as no column has few values; or start again with --gate\n"
	}
	return next + "  gatec run     load build/dwh.db\n"
}

// example returns COL=VALUE arguments for gatec decide that any shell takes as they stand.
func (d *Draft) example() string {
	isPlain := func(text string) bool {
		return strings.Join(words(strings.ReplaceAll(text, "_", "")), "") == strings.ReplaceAll(text, "_", "")
	}
	if len(d.gates) == 0 {
		return ""
	}
	if gate := d.gates[0]; isPlain(gate.Name) {
		values := slices.DeleteFunc(slices.Clone(gate.values), func(v string) bool { return v == "" || v == "null" || !isPlain(v) })
		if len(values) > 1 {
			return gate.Name + "=" + values[0] + " " + gate.Name + "=" + values[1]
		}
	}
	return "COL=VALUE COL=VALUE"
}
