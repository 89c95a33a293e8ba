package status

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"gatec/internal/render"
	"gatec/sqlgen"
)

// WriteText shows a feed's state as text.
func (f Feed) WriteText(w io.Writer) error {
	name := render.Safe(f.Feed)
	switch {
	case f.NeverRun:
		_, err := fmt.Fprintf(w, "%s: has not run yet\n", name)
		return err
	case len(f.Problems) > 0:
		fmt.Fprintf(w, "%s: %s\n", name, render.PainterFor(w)(render.Red, "needs attention"))
	default:
		fmt.Fprintf(w, "%s: %s\n", name, render.PainterFor(w)(render.Green, "ok"))
	}
	for _, problem := range f.Problems {
		fmt.Fprintf(w, "  ! %s\n", render.Safe(problem.Message))
	}
	fmt.Fprintf(w, "  %d live, %s, %s", f.Live, f.Trap.describe("trapped"), f.Quarantine.describe("quarantined"))
	if f.SLASeconds > 0 {
		fmt.Fprintf(w, "; the SLA is %s", render.Span(time.Duration(f.SLASeconds)*time.Second))
	}
	fmt.Fprintln(w)
	f.ChangeLog.writeText(w)
	if f.HasNeverLoaded() {
		fmt.Fprintln(w, "  nothing has been loaded, as every run has failed")
	}
	for _, column := range f.DroppedColumns {
		fmt.Fprintf(w, "  column %s has left the spec, and is still stored; gatec migrate --drop-columns removes it\n", render.Safe(column))
	}
	if len(f.Batches) == 0 {
		return nil
	}
	var table [][]string
	for _, b := range f.Batches {
		table = append(table, []string{
			"", strconv.FormatInt(b.Number, 10), b.StartedAt.Format(time.DateTime),
			b.Status, b.Took(), b.Lag(), b.Summary(),
		})
	}
	return render.Table(w, []string{"", "BATCH", "STARTED (UTC)", "STATUS", "TOOK", "DELAY", "ROWS"}, table)
}

func (h Held) describe(adjective string) string {
	if h.Rows == 0 {
		return "0 " + adjective
	}
	return fmt.Sprintf("%d %s (the oldest for %s)", h.Rows, adjective, render.Span(h.Age()))
}

// Took is how long the batch ran, or empty if nobody knows.
func (b Batch) Took() string {
	if b.FinishedAt.IsZero() {
		return ""
	}
	return fmt.Sprintf("%.1fs", b.FinishedAt.Sub(b.StartedAt).Seconds())
}

// Lag is the delay that counts toward the SLA, or empty if none does.
func (b Batch) Lag() string {
	switch {
	case b.Late:
		return render.SpanAgainst(b.Delay(), b.sla) + ", late"
	case b.Delay() > 0:
		return render.Span(b.Delay())
	default:
		return ""
	}
}

// Summary is the batch's counts, or its error.
func (b Batch) Summary() string {
	const longestError = 200
	switch {
	case b.Mode == sqlgen.DiscardMode:
		return fmt.Sprintf("%d discarded", b.Discarded)
	case b.Status == Dead || b.Status == sqlgen.Running:
		return ""
	default:
		return cmp.Or(render.Shorten(b.Error, longestError), b.Counts())
	}
}
