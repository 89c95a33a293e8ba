package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/internal/run/export"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// member is one feed of a publication.
type member struct {
	*job
	err error

	// outbox is nil for a table, and until the batch has a number.
	outbox   *export.Outbox
	file     export.File
	created  time.Time
	duration time.Duration
	// The file is due once it is logged as pending, out once it has its name, and done once the log says so.
	// It may be due if a commit gave no answer.
	mayBeDue, isDue, isOut, isDone bool

	recovered *store.FileReport
	bad, log  string
}

func (m *member) newOutbox() *export.Outbox {
	database, disk := m.address.String(), m.options.Disk
	if path, err := filepath.Abs(m.address.Path); err == nil && m.address.Path != "" {
		database = path
	}
	if disk == nil {
		disk = export.OS{}
	}
	return export.NewOutbox(disk, m.feed, database)
}

func (m *member) path() string { return m.feed.Target.File.Locate(m.file.Path) }

// openOutbox names the batch's file, and returns the one that an earlier run left pending, if any.
func (m *member) openOutbox(ctx context.Context) (*member, error) {
	t := m.target
	m.outbox, m.created = m.newOutbox(), m.batch.StartedAt
	m.file.Path = m.feed.Target.File.Expand(m.batch.Number, m.created)
	last, err := t.LoggedFiles(ctx, 1)
	if err != nil {
		return nil, err
	}
	m.file.Sequence = 1
	if len(last) == 0 {
		return nil, t.Transact(ctx, append(t.SQL.CreateFileLog(), t.SQL.AbandonPending())...)
	}
	m.file.Sequence = last[0].Sequence + 1
	if !last[0].IsPending {
		return nil, t.Transact(ctx, t.SQL.AbandonPending())
	}
	earlier := &member{job: m.job, outbox: m.outbox, file: last[0].File}
	waits, err := m.outbox.Inspect(&earlier.file)
	switch {
	case errors.Is(err, export.ErrLost) && !earlier.file.Incremental:
		m.file.Sequence-- // This run's file has all that the lost one had.
		return nil, t.Transact(ctx, t.SQL.AbandonPending())
	case errors.Is(err, export.ErrLost):
		err = fmt.Errorf("%w; if the receiver does not, delete the batch's row from %s, and the next file has its changes", err, t.NameOf(t.SQL.SharedTable(sqlgen.FilesTable)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is pending from batch %d, but %w", earlier.path(), earlier.file.Batch, err)
	}
	earlier.isOut = !waits
	return earlier, nil
}

// checkPath finds what lint cannot: a clash that comes of a connection's URL, a link or this batch's number.
func (p *publication) checkPath(m *member) error {
	clashes := func(other string) bool {
		mine, myErr := os.Stat(m.path())
		theirs, theirErr := os.Stat(other)
		return strings.EqualFold(m.path(), other) || myErr == nil && theirErr == nil && os.SameFile(mine, theirs)
	}
	for _, other := range p.members {
		if other != m && other.outbox != nil && clashes(other.path()) {
			return fmt.Errorf("feed %s writes %s too", other.feed.Name, m.path())
		}
		source, _ := m.options.Book.Resolve(other.feed.Source.Connection) // If it fails, so does that feed.
		if path, err := connector.PathInFolder(source, other.feed.Source.Table); err == nil {
			source.Path = path
		}
		if clashes(source.Path) || clashes(other.address.Path) {
			return fmt.Errorf("%s is the source or the pool of feed %s; give the file another path", m.path(), other.feed.Name)
		}
	}
	return nil
}

// loadAndStage writes the file before the pool commits, so that a row which cannot be written never becomes live.
func (m *member) loadAndStage(ctx context.Context) error {
	defer m.options.Progress.Finished(m.feed.Name)
	defer func() {
		if m.source != nil && !m.sharesSession() {
			_ = m.source.DB.Close() // It was only read.
		}
		m.source = nil
	}()
	m.inTransaction = true
	for _, phase := range []func(context.Context) error{m.connect, m.judge, m.apply, m.stage} {
		if err := phase(ctx); err != nil {
			return err
		}
	}
	if m.commitsDDL() {
		return m.commit(ctx)
	}
	return m.target.Run(ctx, m.load.Close(m.scratch))
}

func (m *member) stage(ctx context.Context) error {
	if m.outbox == nil {
		return nil
	}
	start := time.Now()
	contents, err := m.contents(ctx, m.file.Sequence, m.created)
	if err == nil {
		err = m.outbox.Stage(&m.file, contents)
	}
	m.duration = time.Since(start)
	return err
}

func (j *job) contents(ctx context.Context, sequence int64, created time.Time) (export.Contents, error) {
	t, query := j.target, j.target.SQL.FileRows()
	if j.feed.Incremental {
		through, err := t.SentThrough(ctx)
		if err != nil {
			return export.Contents{}, err
		}
		if through >= j.batch.Number {
			return export.Contents{}, fmt.Errorf("%s has rows of batch %d, which the log lacks; restore the log", t.NameOf(t.SQL.Table(sqlgen.SentRole)), through)
		}
		query = t.SQL.FileChanges(through)
	}
	return export.Contents{
		Feed: j.feed, Batch: j.batch.Number, Sequence: sequence, Created: created,
		Columns: sqlgen.FileColumns(j.feed), Rows: t.DB.Query(ctx, query).Ahead(ctx),
	}, nil
}

// rehearse lets a dry run find a row that does not fit, on an engine that can take back all that this does.
func (j *job) rehearse(ctx context.Context) error {
	if j.feed.Target.File == nil || j.commitsDDL() || len(j.migration.StandIns) > 0 {
		return nil
	}
	if err := j.target.Run(ctx, j.load.Apply()...); err != nil {
		return err
	}
	contents, err := j.contents(ctx, 1, j.batch.StartedAt)
	if err == nil {
		_, err = export.Write(io.Discard, contents)
	}
	return err
}

func (m *member) logPending(ctx context.Context) error {
	if m.outbox == nil {
		return nil
	}
	// Without transactions, the first statement is as good as a commit.
	m.mayBeDue = m.target.SQL.Autocommits()
	return m.target.Run(ctx, m.target.SQL.LogPending(m.file.Batch, store.PendingRow(&m.file)))
}

func (m *member) logPublished(ctx context.Context) error {
	t := m.target
	if err := m.outbox.Sync(&m.file); err != nil {
		return err
	}
	var steps []sqlgen.Step
	if m.file.Incremental {
		// The spec may have gained a column since the file was written.
		sent, err := connector.Describe(ctx, t.DB, t.SQL.Table(sqlgen.SentRole))
		if err != nil {
			return err
		}
		columns := slices.DeleteFunc(slices.Clone(m.feed.Columns), func(c *compiler.Column) bool { _, found := sent.Find(c.Name); return !found })
		through, err := t.SentThrough(ctx)
		if err != nil {
			return err
		}
		steps = append(steps, t.SQL.RecordSent(columns, through))
	}
	if err := t.Transact(ctx, append(steps, t.SQL.LogPublished(m.file.Batch))...); err != nil {
		_ = t.Run(ctx, sqlgen.Rollback(t.DB.Dialect())) // The session has other feeds to serve, if it still works.
		return err
	}
	m.isDone = true
	m.outbox.Tidy(&m.file)
	if logged, err := t.ReadBatch(ctx, t.SQL.LoggedBatch(m.file.Batch)); err == nil && m.file.Batch == m.batch.Number {
		m.batch = logged
	}
	return nil
}

func (m *member) stillPending(err error) error {
	switch {
	case err == nil:
		return nil
	case m.isOut:
		return fmt.Errorf("%s is published, but the log does not say so yet, which the next run mends: %w", m.path(), err)
	default:
		return fmt.Errorf("%s is pending, and the next run publishes it: %w", m.path(), err)
	}
}

// explain leaves PATH.bad and PATH.log.
func (m *member) explain(culprit *member) {
	if m.outbox == nil {
		m.outbox, m.file.Path = m.newOutbox(), m.feed.Target.File.Expand(m.batch.Number, time.Now())
	}
	state := "not published. Mend the cause and run again; the next file has these rows."
	switch {
	case m.isOut:
		state = "published. Run again to bring the log up to date; nothing is sent twice."
	case m.isDue:
		state = "pending. Mend the cause and run again, which publishes it. Leave the hidden .gatec files in place."
	case m.mayBeDue:
		state = "not published yet. Run again: if the commit went through, that publishes it. Leave the hidden .gatec files in place."
	default:
		m.bad = m.outbox.Condemn(&m.file)
	}
	var text strings.Builder
	line := func(name, content string) { fmt.Fprintf(&text, "%-7s %s\n", name+":", render.Safe(content)) }
	line("feed", m.feed.Name)
	line("batch", fmt.Sprint(m.batch.Number))
	line("time", time.Now().UTC().Format(time.RFC3339))
	line("file", m.path())
	line("state", state)
	if row := (*export.RowError)(nil); errors.As(m.err, &row) {
		line("key", row.Key)
		line("field", row.Field)
		line("cause", row.Cause.Error())
	} else {
		line("cause", connector.Redacted(m.err))
	}
	if isHeldBack(m.err) {
		line("because", connector.Redacted(culprit.err))
	}
	if log, err := m.outbox.Explain(&m.file, text.String()); err == nil {
		m.log = log
	}
}

func (m *member) report() *store.FileReport {
	return &store.FileReport{Path: m.path(), Batch: m.file.Batch, Sequence: m.file.Sequence, Digest: m.file.Digest, Seconds: m.duration.Seconds()}
}

func (m *member) outcome() store.Result {
	if m.err == nil && m.outbox != nil {
		m.batch.Status = sqlgen.OK
	}
	result := m.result(m.err)
	if m.err != nil && m.isDue {
		result.Status = sqlgen.Pending
	}
	result.Recovered, result.BadFile, result.LogFile = m.recovered, m.bad, m.log
	if m.isOut {
		result.File = m.report()
	}
	return result
}
