package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// A file extract's pool is an ordinary target. An incremental one also keeps the rows as its receiver has
// them, and a file is the difference between the two. So no failure can lose a change or repeat one.

const (
	sentSuffix      = "__sent"
	filesTable      = "gatec_files"
	operationColumn = "_gate_operation"

	// Pending is the status of a batch, and of its file, from the commit until the file has its name.
	Pending = "pending"
	// Published is the status of a file after that.
	Published = "published"
)

func (t *Target) sendsChanges() bool { return t.feed.Target.File != nil && t.feed.Incremental }

// Sent is the table of the rows that an incremental file's receiver has.
func (t *Target) Sent() compiler.Table { return t.table(sentSuffix) }

func (t *Target) storedSent() Stored {
	return Stored{
		Table: t.Sent(), Columns: t.feed.Columns, Typed: true, primaryKey: t.key, extras: []string{t.define(BatchColumn, value.Int)},
		purpose: "The live rows as of the last published file. The next file holds what differs from these.",
	}
}

// committedLoad picks the batches that changed the tables. Where DDL commits, a pool can have a batch whose file failed.
func (t *Target) committedLoad() []string {
	if t.feed.Target.File != nil {
		return []string{notNull("fingerprint")}
	}
	return []string{"status = '" + OK + "'", "mode <> '" + DiscardMode + "'"}
}

// loadedStatus keeps a batch from being logged as ok before its file is published.
func (l *Load) loadedStatus() string {
	if l.feed.Target.File != nil && l.Batch > 0 {
		return Running
	}
	return OK
}

// awaitsFile stops load.sql from changing a pool before the rows of its pending file are recorded as sent.
func (l *Load) awaitsFile() branch {
	if !l.sendsChanges() || l.Managed {
		return branch{when: never}
	}
	return branch{exists(anyRow(l.log, l.thisTarget, "status = "+plainText(Pending))), plainText("a file is pending; gatec run publishes it")}
}

// FileColumns are those that a feed's file needs: for its records, for its totals, and to name a row.
func FileColumns(feed *compiler.Feed) []*compiler.Column {
	layout := &feed.Target.File.Layout
	return union(feed, feed.Key, layout.Row.Columns(), layout.Frame().Columns())
}

func (t *Target) keyOrder(alias string) []string {
	return each(t.feed.Key, func(c *compiler.Column) string { return t.d.orderBy(c.Type, alias+"."+t.d.quote(c.Name), false) })
}

// FileRows is a query for the FileColumns of every live row, in key order.
func (t *Target) FileRows() string {
	// Without statistics, a planner takes a bare IS NULL to hold for few rows, and sorts them all in place of reading the key's index.
	isLive := definite(t.isLive("t"))
	return query{columns: of("t", columnNames(t.d, FileColumns(t.feed))), from: t.all + " AS t", where: []string{isLive}, orderBy: t.keyOrder("t")}.String()
}

// SentThrough is a query for a batch after which no row has been sent, and up to which all have.
func (t *Target) SentThrough() string {
	return query{columns: []string{"COALESCE(MAX(" + BatchColumn + "), 0)"}, from: tableName(t.d, t.Sent())}.String()
}

// FileChanges is like FileRows for the rows whose record differs from the one last sent. One more column has
// 0 for an insert, 1 for an update and 2 for a delete, which shows the row as it was sent.
func (t *Target) FileChanges(sentThrough int64) string {
	record, sent := t.feed.Target.File.Layout.Row, tableName(t.d, t.Sent())+" AS s"
	columns := columnNames(t.d, FileColumns(t.feed))
	shown := filter(columnNames(t.d, record.Columns()), func(name string) bool { return !slices.Contains(t.key, name) })
	isNew, differs := isNull("s."+t.key[0]), never
	if len(shown) > 0 {
		differs = not(parens(t.areSame("t", "s", shown)))
	}
	changes := query{
		columns: append(of("t", columns), cases("1", branch{isNew, "0"})+" AS "+operationColumn),
		from:    t.all + " AS t", joins: []string{leftJoin(sent, matching("s", "t", t.key)...)},
		where: []string{t.isLive("t"), "t." + BatchColumn + " > " + number(sentThrough), or(isNew, differs)},
	}.String()
	if record.Has(compiler.OperationField) {
		isLive := exists(anyRow(t.all+" AS t", append(matching("t", "s", t.key), t.isLive("t"))...))
		changes += "\nUNION ALL\n" + query{columns: append(of("s", columns), "2"), from: sent, where: []string{not(isLive)}}.String()
	}
	return query{columns: of("c", append(columns, operationColumn)), from: block(changes) + " AS c", orderBy: t.keyOrder("c")}.String()
}

// RecordSent makes the sent rows equal to the live ones, in the given columns. It is safe to run again, also after half of it.
func (t *Target) RecordSent(columns []*compiler.Column, sentThrough int64) Step {
	sent, through := tableName(t.d, t.Sent()), number(sentThrough)
	stands := anyRow(t.all+" AS t", append(matching("t", sent, t.key), t.isLive("t"), "t."+BatchColumn+" <= "+through)...)
	return step("", deleteFrom(sent, not(exists(stands))),
		insertAssigned(sent, copied("t", append(columnNames(t.d, columns), BatchColumn)),
			query{from: t.all + " AS t", where: []string{t.isLive("t"), "t." + BatchColumn + " > " + through}}))
}

// fileColumns are those of gatec_files, after feed and target.
var fileColumns = []logColumn{
	{"batch", value.Int}, {"sequence_number", value.Int}, {"status", value.String}, {"mode", value.String}, {"path", value.String},
	{"staged_path", value.String}, {"file_format", value.String}, {"row_count", value.Int}, {"other_records", value.Int}, {"byte_count", value.Int}, {"sha256", value.String},
}

// FileLog is the table of pending and published files, which the targets in a schema share.
func (t *Target) FileLog() compiler.Table {
	return t.d.qualify(beside(t.feed.Target.Table, filesTable))
}

func (t *Target) fileLog() string { return tableName(t.d, t.FileLog()) }

// CreateFileLog makes that table. It needs a transaction.
func (t *Target) CreateFileLog() Step {
	definitions := each(fileColumns, func(c logColumn) string { return t.define(c.name, c.kind) + " NOT NULL" })
	return step("", join(t.d.lock(t.Registry()),
		t.d.createTable(t.fileLog(), join([]string{t.defineName("feed"), t.defineName("target")}, definitions), []string{"target", "batch"}),
		t.d.unlock(t.Registry()))...)
}

// LoggedFiles is a query for the target's last files, newest first, or for all of them if most is 0. The columns are batch,
// sequence number, status, mode, path, staged path, format, rows, other records, bytes and checksum.
func (t *Target) LoggedFiles(most int) string {
	columns := each(fileColumns, func(c logColumn) string { return c.name })
	return query{columns: columns, from: t.fileLog(), where: []string{t.thisTarget}, orderBy: []string{"batch DESC"}, limit: most}.String()
}

// LogPending records a file, given as the canonical texts of a row of LoggedFiles, and marks its batch.
func (t *Target) LogPending(batch int64, file []string) Step {
	row := t.logRow(number(batch))
	for i, c := range fileColumns[1:] {
		row = append(row, assignment{c.name, t.d.literal(value.Type{Kind: c.kind}, file[i+1])})
	}
	return step("", insertAssigned(t.fileLog(), row, query{from: "(SELECT 1 AS one) AS o"}),
		update(t.log, []assignment{{"status", plainText(Pending)}}, "", t.thisTarget, "batch = "+number(batch)))
}

// LogPublished marks a batch and then its file, so that the file is pending for as long as anything is left to do.
func (t *Target) LogPublished(batch int64) Step {
	this := []string{t.thisTarget, "batch = " + number(batch)}
	return step("",
		update(t.log, []assignment{{"status", plainText(OK)}, {"finished_at", t.d.now()}, {"error", t.d.null(t.typeOf(value.String))}}, "", this...),
		update(t.fileLog(), []assignment{{"status", plainText(Published)}}, "", this...))
}

// AbandonPending gives up on a pending file that can no longer be published.
func (t *Target) AbandonPending() Step {
	const lost = "the batch's file was lost before it could be published"
	pending := []string{t.thisTarget, "status = " + plainText(Pending)}
	return step("", update(t.log, []assignment{{"status", plainText(Failed)}, {"error", plainText(lost)}}, "", pending...), deleteFrom(t.fileLog(), pending...))
}
