package sqlgen

import (
	"strings"

	"gatec/compiler/value"
)

// logColumn is a column of gatec_batches, after feed, target and batch.
type logColumn struct {
	name string
	kind value.Kind
}

var logColumns = []logColumn{
	{"status", value.String},
	{"mode", value.String},
	{"backfill", value.Bool},
	{"started_at", value.Timestamp},
	{"finished_at", value.Timestamp},
	{"extracted", value.Int},
	{"inserted", value.Int},
	{"updated", value.Int},
	{"unchanged", value.Int},
	{"stale", value.Int},
	{"trapped", value.Int},
	{"quarantined", value.Int},
	{"flagged", value.Int},
	{"released", value.Int},
	{"deleted", value.Int},
	{"discarded", value.Int},
	{"in_trap", value.Int},
	{"in_quarantine", value.Int},
	{"violations", value.String},
	{"earliest_modified", value.Timestamp},
	{"fingerprint", value.String},
	{"source_fingerprint", value.String},
	{"error", value.String},
}

// The values of the log's status.
const (
	Running = "running"
	OK      = "ok"
	Failed  = "failed"
)

// The values of the log's mode.
const (
	FullMode        = "full"
	IncrementalMode = "incremental"
	DiscardMode     = "discard"
)

// LogFields names the columns that History and Load.Summary give, in their order.
func LogFields() []string {
	return append([]string{"batch"}, each(logColumns, func(c logColumn) string { return c.name })...)
}

func (t *Target) logged(table string, where ...string) query {
	columns := each(logColumns, func(c logColumn) string {
		if c.kind == value.Timestamp {
			return t.d.spell(timestampType, "b."+c.name)
		}
		return "b." + c.name
	})
	return query{columns: append([]string{"b.batch"}, columns...), from: table + " AS b", where: where}
}

// History is a query for the target's last batches, newest first.
func (t *Target) History(most int) string { return t.lastBatches(most) }

// LoggedBatch is a query for one batch.
func (t *Target) LoggedBatch(batch int64) string { return t.lastBatches(1, "batch = "+number(batch)) }

// LastFullLoad is a query for the last batch that read every row and committed.
func (t *Target) LastFullLoad() string {
	return t.lastBatches(1, "status = '"+OK+"'", "mode = '"+FullMode+"'")
}

// LastLoad is a query for the last batch that read the source and committed.
func (t *Target) LastLoad() string { return t.lastBatches(1, t.committedLoad()...) }

func (t *Target) lastBatches(most int, where ...string) string {
	q := t.logged(t.log, append([]string{t.thisTarget}, where...)...)
	q.orderBy, q.limit = []string{"b.batch DESC"}, most
	return q.String()
}

func (t *Target) nextBatch() string {
	return scalar("COALESCE(MAX(batch), 0) + 1", t.log, t.thisTarget)
}

func (t *Target) logRow(batch string, set ...assignment) []assignment {
	return append([]assignment{{"feed", t.d.text(t.feed.Name)}, {"target", t.d.text(t.name())}, {"batch", batch}}, set...)
}

// LogStart records a run that has the lock. Any earlier run that is still recorded as running must have died.
func (t *Target) LogStart() Step {
	const died = "the run stopped before it could commit, and changed nothing"
	return step("",
		update(t.log, []assignment{{"status", plainText(Failed)}, {"error", plainText(died)}}, "", t.thisTarget, "status = '"+Running+"'"),
		insertAssigned(t.log, t.logRow("n.batch", assignment{"status", plainText(Running)}, assignment{"started_at", t.d.now()}),
			query{from: "(SELECT " + t.nextBatch() + " AS batch) AS n"}))
}

// LogFailure records why a run failed, unless its commit went through after all.
func (t *Target) LogFailure(batch int64, reason string) Step {
	reason = strings.ToValidUTF8(strings.ReplaceAll(reason, "\x00", ""), "?")
	return step("", update(t.log,
		[]assignment{{"status", plainText(Failed)}, {"finished_at", t.d.now()}, {"error", t.d.text(reason)}},
		"", t.thisTarget, "batch = "+number(batch), "status = '"+Running+"'"))
}
