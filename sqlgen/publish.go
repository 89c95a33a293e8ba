package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// A file extract's pool is an ordinary target. An incremental one also keeps the rows as its receiver has
// them, and a file is the difference between the two. So no failure can lose a change or repeat one.

const (
	// Pending is the status of a batch, and of its file, from the commit until the file has its name.
	Pending = "pending"
	// Published is the status of a file after that.
	Published = "published"
)

func (t *Target) sendsChanges() bool { return t.feed.Target.File != nil && t.feed.Incremental }

// FileColumns are those that a feed's file needs: for its records, its groups and its totals, and to name a row.
func FileColumns(feed *compiler.Feed) []*compiler.Column {
	layout := &feed.Target.File.Layout
	return union(feed, feed.Key, layout.Shown(), layout.Frame().Columns(), layout.GroupBy)
}

// fileOrder is by group, with nulls first, and then by key.
func (t *Target) fileOrder(alias sql.Alias) (terms []sql.Value) {
	for _, c := range t.feed.Target.File.Layout.GroupBy {
		column := alias.Col(t.name(c))
		terms = append(terms, sql.Flag(sql.NotNull(column)))
		if c.Type.Kind == value.String {
			column = t.d.Exact(t.d.Spell(c.Type, column))
		}
		terms = append(terms, t.d.OrderBy(c.Type, column, false)...)
	}
	// Not every engine takes a column twice.
	rest := filter(t.feed.Key, func(c *compiler.Column) bool { return !slices.Contains(t.feed.Target.File.Layout.GroupBy, c) })
	return append(terms, t.storedRow(alias).order(rest, false)...)
}

// FileRows is a query for the FileColumns of every live row, in the file's order.
func (t *Target) FileRows() string {
	alias := t.as("t")
	return sql.Select{
		Columns: alias.Copy(t.names(FileColumns(t.feed))...), From: sql.Table(t.all).As(alias), OrderBy: t.fileOrder(alias),
		// Without statistics, a planner takes a bare IS NULL to hold for few rows, and sorts them all in place of reading the key's index.
		Where: sql.Compare(sql.Flag(isLive(alias)), "<>", zero),
	}.String()
}

// SentThrough is a query for a batch after which no row has been sent, and up to which all have.
func (t *Target) SentThrough() string {
	return sql.Select{Columns: sql.Unnamed(sql.Valuef("COALESCE(MAX(?), 0)", sql.Name(BatchColumn))), From: sql.Table(t.own(SentRole))}.String()
}

// differsFromSent holds when a row's record is not the one that was sent for its key.
func (t *Target) differsFromSent(row, sent sql.Alias) sql.Cond {
	return sql.Not(t.areSame(row, sent, t.outsideKey(t.feed.Target.File.Layout.Shown())))
}

// FileChanges is like FileRows for the rows whose record differs from the one last sent. One more column has
// 0 for an insert, 1 for an update and 2 for a delete, which shows the row as it was sent.
func (t *Target) FileChanges(sentThrough int64) string {
	const operation sql.Name = "_gate_operation"
	live, s, c := t.as("t"), t.as("s"), t.as("c")
	sent, columns, isNew := sql.Table(t.own(SentRole)).As(s), t.names(FileColumns(t.feed)), sql.IsNull(s.Col(t.key[0]))
	changes := sql.Combine("UNION ALL",
		sql.Select{
			Columns: append(live.Copy(columns...), sql.Flag(sql.Not(isNew)).As(operation)),
			From:    sql.Table(t.all).As(live), Joins: []sql.Join{sql.LeftJoin(sent, t.sameKey(s, live))},
			Where: sql.And(isLive(live), sql.Compare(live.Col(BatchColumn), ">", sql.Int(sentThrough)), sql.Or(isNew, t.differsFromSent(live, s))),
		},
		sql.Select{
			Columns: append(s.Copy(columns...), sql.Int(2).As(operation)), From: sent,
			Where: sql.And(sql.Bool(t.sendsDeletes()), sql.Not(t.hasKey(sql.Table(t.all), s, isLive(t.as("x"))))),
		})
	return sql.Select{Columns: c.Copy(append(columns, operation)...), From: sql.Derived(changes).As(c), OrderBy: t.fileOrder(c)}.String()
}

func (t *Target) sendsDeletes() bool {
	return t.feed.Target.File.Layout.Row.Has(compiler.OperationField)
}

// RecordSent makes the sent rows equal to the live ones, in the given columns. It is safe to run again, also after half of it.
// A receiver that is told of no deletes and takes no key twice still has the rows that were retired, so they stay.
func (t *Target) RecordSent(columns []*compiler.Column, sentThrough int64) Step {
	sent, x, live := t.own(SentRole), t.as("x"), t.as("t")
	isNewer := func(alias sql.Alias) sql.Cond { return sql.Compare(alias.Col(BatchColumn), ">", sql.Int(sentThrough)) }
	leaves := sql.Not(t.hasKey(sql.Table(t.all), sql.Alias(sent), isLive(x), sql.Refuted(isNewer(x))))
	if t.feed.Target.File.Layout.HoldsUpdates && !t.sendsDeletes() {
		leaves = t.hasKey(sql.Table(t.all), sql.Alias(sent), isLive(x), isNewer(x))
	}
	return step("", sql.Delete(sent, leaves), sql.Insert(sent, sql.Select{
		Columns: live.Copy(append(t.names(columns), BatchColumn)...), From: sql.Table(t.all).As(live), Where: sql.And(isLive(live), isNewer(live)),
	}))
}

// fileFields are the columns of gatec_files, after feed and target.
var fileFields = []field{
	{batchColumn, value.Int}, {"sequence_number", value.Int}, {statusColumn, value.String}, {modeColumn, value.String},
	{"path", value.String}, {"staged_path", value.String}, {"file_format", value.String},
	{"row_count", value.Int}, {"other_records", value.Int}, {"byte_count", value.Int}, {"sha256", value.String},
}

// CreateFileLog makes the table of pending and published files. It needs a transaction.
func (t *Target) CreateFileLog() []Step {
	columns := []dialect.Definition{t.defineName(feedColumn), t.defineName(targetColumn)}
	for _, f := range fileFields {
		columns = append(columns, dialect.Definition{Name: f.name, Type: t.defineField(f).Type, NotNull: true})
	}
	return t.amongTargets(step("", t.d.CreateTable(t.shared(FilesTable), columns, []sql.Name{targetColumn, batchColumn})...))
}

// LoggedFiles is a query for the target's last files, newest first, or for all of them if most is 0. The columns are batch,
// sequence number, status, mode, path, staged path, format, rows, other records, bytes and checksum.
func (t *Target) LoggedFiles(most int) string {
	q := sql.Select{
		Columns: each(fileFields, func(f field) sql.Column { return sql.Column{Value: f.name.Value()} }),
		From:    sql.Table(t.shared(FilesTable)), Where: t.isMine, OrderBy: []sql.Value{sql.Descending(batchColumn.Value())},
	}
	if most > 0 {
		q = t.d.Limit(q, most)
	}
	return q.String()
}

func withStatus(status string) []sql.Column { return []sql.Column{sql.Quoted(status).As(statusColumn)} }

// LogPending records a file, given as the canonical texts of a row of LoggedFiles, and marks its batch.
func (t *Target) LogPending(batch int64, file []string) Step {
	row := t.logRow()
	for i, f := range fileFields {
		row = append(row, t.d.Literal(value.Type{Kind: f.kind}, file[i]).As(f.name))
	}
	return step("", sql.InsertValues(t.shared(FilesTable), row...), t.updateLog(withStatus(Pending), isBatch(batch)))
}

// LogPublished marks a batch and then its file, so that the file is pending for as long as anything is left to do.
func (t *Target) LogPublished(batch int64) Step {
	done := slices.Concat(withStatus(OK), []sql.Column{t.d.Now().As(finishedColumn), sql.Null.As(errorColumn)})
	return step("", t.updateLog(done, isBatch(batch)),
		sql.Update(sql.Table(t.shared(FilesTable)), withStatus(Published), sql.Relation{}, t.isMine, isBatch(batch)))
}

// AbandonPending gives up on a pending file that can no longer be published.
func (t *Target) AbandonPending() Step {
	isPending := is(statusColumn, Pending)
	return step("", t.updateLog(t.failure("the batch's file was lost before it could be published"), isPending),
		sql.Delete(t.shared(FilesTable), t.isMine, isPending))
}
