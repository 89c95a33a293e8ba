// Package alert says what a batch has left for a person to see to.
package alert

import (
	"fmt"
	"time"

	"gatec/compiler"
	"gatec/render"
	"gatec/runner"
)

// Kind is a reason for an alert. These are the words that --fail-on takes.
type Kind string

// The kinds.
const (
	Trap       Kind = "trap"
	Quarantine Kind = "quarantine"
	Stale      Kind = "stale"
	SLA        Kind = "sla"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Trap, Quarantine, Stale, SLA} }

// Alert is one thing to see to. Its message has counts, and no data from rows.
type Alert struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// For returns the alerts of a batch that committed.
func For(feed *compiler.Feed, batch runner.Batch) (alerts []Alert) {
	count := func(kind Kind, rows int64, message string) {
		if rows > 0 {
			alerts = append(alerts, Alert{kind, render.Count(int(rows), "row") + " " + message})
		}
	}
	count(Trap, batch.InTrap, "in the trap; see gatec trap")
	count(Quarantine, batch.InQuarantine, "in the quarantine; see gatec quarantine")
	count(Stale, batch.Stale, "not loaded, as the target has a newer version; if the source was restored, run with --accept-stale")
	if batch.IsLate(feed.SLA) {
		alerts = append(alerts, Alert{SLA, fmt.Sprintf("a change took %s to load, and the SLA is %s", batch.Delay().Round(time.Second), feed.SLA)})
	}
	return alerts
}
