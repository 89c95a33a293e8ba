package decide

import (
	"fmt"
	"io"
	"strings"

	"gatec/internal/render"
	"gatec/lang"
)

// Print tells what the decision moves, which files it edits or with dryRun would, and what to deploy.
func (r *Result) Print(w io.Writer, dryRun bool) {
	say := func(format string, args ...any) { fmt.Fprintln(w, render.Safe(fmt.Sprintf(format, args...))) }
	for _, move := range r.Moves {
		say("%s: %s: %s -> %s", lang.QuoteName(r.Feed), move.Where, move.From, move.To)
	}
	switch {
	case len(r.Files) == 0:
		say("The spec says so already; nothing was changed.")
		return
	case dryRun:
		say("Would edit %s.", strings.Join(r.Files, ", "))
	default:
		say("Edited %s.", strings.Join(r.Files, ", "))
	}
	switch len(r.Deploy) {
	case 0:
		say("No row changes its outcome, so there is nothing to deploy.")
	case 1:
		say("Deploy the %s side only.", r.Deploy[0])
	default:
		say("Deploy both sides: each gate now passes other rows.")
	}
	if len(r.Deploy) > 0 && len(r.Followers) > 0 {
		say("These follow it, so their rows move too, and their SQL changes: %s.", strings.Join(r.Followers, ", "))
	}
	if len(r.Pending) > 0 {
		say("These go on trapping the value, and need a decision of their own:")
	}
	for _, pending := range r.Pending {
		say("  %s: %s", lang.QuoteName(pending.Feed), pending.Where)
	}
}
