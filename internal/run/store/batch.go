package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"time"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// Batch is one entry of the log. Scripts depend on its JSON.
type Batch struct {
	Feed   string `json:"feed"`
	Number int64  `json:"batch"`
	Status string `json:"status"`
	Mode   string `json:"mode,omitempty"`
	// Backfill is set for a first load, and for the first after a change to the spec's meaning.
	Backfill bool `json:"backfill"`

	// Each extracted row is in one of the next six counts, except for a delete marker that is in Deleted.
	Extracted   int64 `json:"extracted"`
	Inserted    int64 `json:"inserted"`
	Updated     int64 `json:"updated"`
	Unchanged   int64 `json:"unchanged"`
	Stale       int64 `json:"stale"`
	Trapped     int64 `json:"trapped"`
	Quarantined int64 `json:"quarantined"`

	Flagged   int64 `json:"flagged"`
	Released  int64 `json:"released"`
	Deleted   int64 `json:"deleted"`
	Discarded int64 `json:"discarded,omitempty"`
	// Skipped counts the rows of a file that are not data, such as titles and totals.
	Skipped int64 `json:"skipped,omitempty"`
	// LiveBefore is how many rows the batch could have retired. Only `gatec run` logs it, and the Plan.
	LiveBefore int64  `json:"-"`
	Plan       string `json:"plan,omitempty"`
	// InTrap and InQuarantine count all that is held, whichever batch brought it.
	InTrap       int64 `json:"in_trap"`
	InQuarantine int64 `json:"in_quarantine"`
	// Violations counts the rows that broke each rule.
	Violations map[string]int64 `json:"violations,omitempty"`

	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// EarliestModified is that of the rows which count toward the SLA.
	EarliestModified time.Time `json:"earliest_modified,omitzero"`

	Fingerprint       string `json:"fingerprint,omitempty"`
	SourceFingerprint string `json:"-"`
	Error             string `json:"error,omitempty"`
}

// Delay is the longest that a change took to get from the source to the target, or 0 if none counts.
func (b Batch) Delay() time.Duration {
	if b.Backfill || b.EarliestModified.IsZero() {
		return 0
	}
	return max(b.FinishedAt.Sub(b.EarliestModified), 0)
}

// IsLate reports whether the batch missed an SLA, which is 0 for a feed that has none.
func (b Batch) IsLate(sla time.Duration) bool { return sla > 0 && b.Delay() > sla }

// readBatches runs a query whose columns are sqlgen.LogFields.
func readBatches(ctx context.Context, db connector.DB, feed, query string) (batches []Batch, err error) {
	err = db.Query(ctx, query)(func(row connector.Row) error {
		batch := Batch{Feed: feed}
		for i, field := range sqlgen.LogFields() {
			if row[i].State == value.Null {
				continue
			}
			if err := batch.set(field, row[i]); err != nil {
				return fmt.Errorf("the batch log has a bad %s: %w", field, err)
			}
		}
		batches = append(batches, batch)
		return nil
	})
	return batches, err
}

func (b *Batch) set(field string, cell value.Value) (err error) {
	counts := map[string]*int64{
		"batch": &b.Number, "extracted": &b.Extracted, "inserted": &b.Inserted, "updated": &b.Updated, "unchanged": &b.Unchanged,
		"stale": &b.Stale, "trapped": &b.Trapped, "quarantined": &b.Quarantined, "flagged": &b.Flagged, "released": &b.Released,
		"deleted": &b.Deleted, "discarded": &b.Discarded, "in_trap": &b.InTrap, "in_quarantine": &b.InQuarantine,
		"skipped": &b.Skipped, "live_before": &b.LiveBefore,
	}
	texts := map[string]*string{
		"status": &b.Status, "mode": &b.Mode, "fingerprint": &b.Fingerprint, "source_fingerprint": &b.SourceFingerprint,
		"error": &b.Error, "load_plan": &b.Plan,
	}
	times := map[string]*time.Time{"started_at": &b.StartedAt, "finished_at": &b.FinishedAt, "earliest_modified": &b.EarliestModified}
	switch {
	case counts[field] != nil:
		*counts[field], err = strconv.ParseInt(cell.Text, 10, 64)
	case texts[field] != nil:
		*texts[field] = cell.Text
	case times[field] != nil:
		*times[field], _ = value.ParseTime(cell.Text)
	case field == "backfill":
		b.Backfill = connector.IsTrue(cell)
	case field == "violations":
		err = json.Unmarshal([]byte(cell.Text), &b.Violations)
		maps.DeleteFunc(b.Violations, func(_ string, rows int64) bool { return rows == 0 })
	}
	return err
}
