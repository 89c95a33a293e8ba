// Package alert says what a batch has left for a person to see to.
package alert

import (
	"cmp"
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/internal/run/store"
)

// Kind is a reason for an alert. These are the words that --fail-on takes.
type Kind string

// The kinds.
const (
	Trap       Kind = "trap"
	Quarantine Kind = "quarantine"
	Stale      Kind = "stale"
	SLA        Kind = "sla"
	Deletes    Kind = "deletes"
)

// The kinds that no committed batch has.
const (
	Failure Kind = "failure"
	Overdue Kind = "overdue"
	// Log says that the source's change log cannot be read.
	Log Kind = "log"
)

// Kinds lists the kinds that For gives.
func Kinds() []Kind { return []Kind{Trap, Quarantine, Stale, SLA, Deletes} }

// Alert is one thing to see to.
type Alert struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// Fact is the message without the command to see more with.
func (a Alert) Fact() string {
	fact, _, _ := strings.Cut(a.Message, "; see gatec ")
	return fact
}

// For returns the alerts of a batch that committed. Their messages have counts, and no data from rows.
func For(feed *compiler.Feed, batch store.Batch) (alerts []Alert) {
	count := func(kind Kind, rows int64, message string) {
		if rows > 0 {
			alerts = append(alerts, Alert{kind, render.Count(rows, "row") + " " + message})
		}
	}
	count(Trap, batch.InTrap, "in the trap; see gatec trap")
	count(Quarantine, batch.InQuarantine, "in the quarantine; see gatec quarantine")
	count(Stale, batch.Stale, "not loaded, as the target has a newer version; if the source was restored, run with --accept-stale")
	if batch.IsLate(feed.SLA) {
		delay, sla := render.SpanAgainst(batch.Delay(), feed.SLA), render.Span(feed.SLA)
		alerts = append(alerts, Alert{SLA, fmt.Sprintf("a change took %s to load, and the SLA is %s", delay, sla)})
	}
	const usualRows, usualPercent = 10, 10
	if live := couldRetire(batch); batch.Deleted > usualRows && batch.Deleted*100 > live*usualPercent {
		const message = "%d of %d rows retired; if that was not meant, check that the source is whole"
		alerts = append(alerts, Alert{Deletes, fmt.Sprintf(message, batch.Deleted, live)})
	}
	return alerts
}

// Of is For with what only the run itself knows.
func Of(feed *compiler.Feed, result store.Result) []Alert {
	alerts := For(feed, result.Batch)
	if result.LogProblem != "" {
		alerts = append(alerts, Alert{Log, "every row was read, as " + result.LogProblem})
	}
	return alerts
}

// couldRetire counts the live rows that a batch looked for at the source.
func couldRetire(batch store.Batch) int64 {
	// The built files, and format version 1, do not log the number.
	return cmp.Or(batch.LiveBefore, batch.Deleted+batch.Updated+batch.Unchanged+batch.Stale)
}
