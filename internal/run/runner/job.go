package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// job is one run of one feed. Its methods are the phases, in order.
type job struct {
	feed    *compiler.Feed
	options Options

	address connector.Address
	target  *store.Target
	source  *connector.Source
	layout  store.Existing
	load    *sqlgen.Load
	// isMigrating is set when the load changes the stored tables, which other sessions then cannot read.
	isMigrating bool
	// hasTrapped is set when the last batch left rows in the trap.
	hasTrapped bool
	// inTransaction is set when a publication has begun the transaction.
	inTransaction bool
	// isApplying is set once the load may have changed the table of rows.
	isApplying bool
	// batch has a Number once the log has the run, and counts once the rows are judged.
	batch store.Batch
}

func (j *job) run(ctx context.Context) error {
	defer j.disconnect()
	for _, phase := range []func(context.Context) error{j.connect, j.start, j.judge, j.apply, j.commit} {
		if err := phase(ctx); err != nil {
			return j.fail(ctx, err)
		}
	}
	return nil
}

func (j *job) result(err error) store.Result {
	if err != nil {
		failure := store.Batch{Feed: j.feed.Name, Number: j.batch.Number, Status: sqlgen.Failed, StartedAt: j.batch.StartedAt, Error: err.Error()}
		return store.Result{Batch: failure, DryRun: j.options.DryRun, Err: err}
	}
	return store.Result{Batch: j.batch, DryRun: j.options.DryRun, Late: j.batch.IsLate(j.feed.SLA)}
}

// sharesSession reports whether the engine can move the rows by itself.
func (j *job) sharesSession() bool { return j.source.DB == j.target.DB }

// connect checks the source before it opens the target, so that a wrong source leaves nothing behind.
func (j *job) connect(ctx context.Context) (err error) {
	if j.address, err = j.options.Book.Resolve(j.feed.Target.Connection); err != nil {
		return err
	}
	from, err := j.options.Book.Resolve(j.feed.Source.Connection)
	if err != nil {
		return err
	}
	if table, ok := j.address.Reaches(from, j.feed.Source.Table); ok {
		reached := *j.feed
		reached.Source.Table = table
		if err = j.openTarget(ctx, connector.Update); err == nil {
			j.source, err = connector.SourceOn(ctx, j.target.DB, &reached)
		}
		if err == nil && !j.source.SQL.CanMove() {
			j.source, err = connector.OpenSource(ctx, from, j.feed)
		}
	} else if j.source, err = connector.OpenSource(ctx, from, j.feed); err == nil {
		err = j.openTarget(ctx, connector.Create)
	}
	if err != nil {
		return err
	}
	if findings := sqlgen.CheckFor(j.feed, j.source.DB.Dialect(), j.target.DB.Dialect()); len(findings) > 0 {
		first, at := findings[0], findings[0].Range.Position()
		return fmt.Errorf("%s:%d:%d: %s; %s", first.Range.Source.Path, at.Line, at.Column, first.Message, first.Help)
	}
	return nil
}

func (j *job) openTarget(ctx context.Context, access connector.Access) error {
	if j.target != nil {
		return nil // A publication has opened it.
	}
	if j.options.DryRun {
		access = connector.Update
	}
	db, err := connector.Open(ctx, j.address, access)
	if j.options.DryRun && errors.Is(err, connector.ErrNoDatabase) {
		db, err = connector.Private()
	}
	if err == nil {
		j.target = store.On(db, j.feed)
	}
	return err
}

func (j *job) lock(ctx context.Context) error {
	return j.target.Lock(ctx, j.options.Patience, func() { j.options.Progress.Waiting(j.feed.Name) })
}

// start takes the lock, and commits the run's log entry so that even a kill leaves a trace.
func (j *job) start(ctx context.Context) (err error) {
	t := j.target
	if err := j.lock(ctx); err != nil {
		return unlogged{err}
	}
	if j.layout, err = t.Inspect(ctx); err != nil {
		return unlogged{err}
	}
	if j.options.DryRun {
		return nil
	}
	var steps []sqlgen.Step
	if !j.layout.HasShared {
		steps = t.SQL.CreateShared()
	}
	if err := t.Transact(ctx, append(steps, t.SQL.LogStart())...); err != nil {
		return err
	}
	j.layout.HasShared = true
	j.batch, err = t.ReadBatch(ctx, t.SQL.History(1))
	return err
}

// unlogged is an error that keeps a run away from the log: the target is not its own, or not yet.
type unlogged struct{ error }

func (e unlogged) Unwrap() error { return e.error }

func (j *job) judge(ctx context.Context) error {
	t, d := j.target, j.target.DB.Dialect()
	steps, err := t.Migration(j.layout)
	if err != nil {
		return err
	}
	j.isMigrating = len(steps) > 0
	if err := j.checkParents(ctx); err != nil {
		return err
	}
	if !j.layout.HasShared {
		steps = append(t.SQL.CreateShared(), steps...)
	}
	switch {
	case d.Traits().CommitsDDL, j.inTransaction:
	case j.sharesSession():
		steps = append([]sqlgen.Step{sqlgen.BeginSnapshot(d)}, steps...)
	default:
		steps = append([]sqlgen.Step{sqlgen.Begin(d)}, steps...)
	}
	j.load = t.SQL.NewLoad(sqlgen.Options{
		Managed: true, Batch: j.batch.Number, AllowDeletes: j.options.AllowDeletes, AcceptStale: j.options.AcceptStale,
		SourceFingerprint: j.source.SQL.Fingerprint(), UniqueKeys: j.source.UniqueKeys,
		KeyLater: !j.layout.Tables[0].Exists(), TrapKeyLater: !j.layout.Tables[store.TrapPlace].Exists(),
	})
	if j.options.DryRun && d.Traits().CommitsDDL {
		if steps, err = t.StandIns(ctx, j.load, j.layout); err != nil {
			return err
		}
	}
	if err := t.Run(ctx, append(steps, j.load.Open()...)...); err != nil {
		return err
	}
	if err := j.extract(ctx); err != nil {
		return err
	}
	j.options.Progress.Loading(j.feed.Name)
	if err := t.Run(ctx, j.load.Judge()...); err != nil {
		return err
	}
	summary, err := t.ReadBatch(ctx, j.load.Summary())
	if err != nil {
		return err
	}
	if j.batch = summary; summary.Error != "" {
		return errors.New(summary.Error)
	}
	return nil
}

func (j *job) checkParents(ctx context.Context) error {
	for _, parent := range sqlgen.Parents(j.feed) {
		view, err := connector.Describe(ctx, j.target.DB, store.On(j.target.DB, parent).SQL.View())
		if err != nil {
			return err
		}
		if !view.Exists() {
			return fmt.Errorf("a rule looks at the rows of feed %s, which has not run yet", parent.Name)
		}
	}
	return nil
}

func (j *job) apply(ctx context.Context) error {
	if j.options.DryRun {
		return j.rehearse(ctx)
	}
	steps := j.load.Apply()
	if d := j.target.DB.Dialect(); d.Traits().CommitsDDL && !j.load.HasBegun() {
		steps = append([]sqlgen.Step{sqlgen.Begin(d)}, steps...)
	}
	j.isApplying = true
	return j.target.RunNeeded(ctx, steps)
}

func (j *job) commit(ctx context.Context) (err error) {
	t, d := j.target, j.target.DB.Dialect()
	if j.options.DryRun {
		return t.Run(ctx, j.load.Close())
	}
	if j.batch, err = t.ReadBatch(ctx, t.SQL.LoggedBatch(j.batch.Number)); err != nil {
		return err
	}
	steps := []sqlgen.Step{j.load.Close(), sqlgen.Commit(d)}
	if d.Traits().CommitsDDL {
		steps = []sqlgen.Step{sqlgen.Commit(d), j.load.Close()}
	}
	// An interrupt in the middle of a commit would leave its outcome unknown.
	return t.Run(context.WithoutCancel(ctx), steps...)
}

// fail logs the cause where the target can be reached, on a new session because the old one may be broken.
// It returns nil if the log shows that the batch committed, and only the answer was lost.
func (j *job) fail(ctx context.Context, cause error) error {
	const logTimeout = 20 * time.Second
	cause = explainCancel(ctx, cause)
	hasLeftovers := j.load != nil && j.load.Autocommits()
	j.disconnect()
	if hasLeftovers {
		if err := j.tidy(ctx); err != nil && j.isApplying {
			return undecided{cause}
		}
	}
	if j.options.DryRun || errors.As(cause, new(unlogged)) || j.address.Scheme == "" {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logTimeout)
	defer cancel()
	if j.openTarget(ctx, connector.Update) != nil {
		return cause
	}
	if j.batch.Number == 0 {
		// The run has no entry yet. It gets one only if that creates nothing, and waits for nobody.
		j.options.Patience = 0
		if found, err := j.target.Inspect(ctx); err != nil || found.IsNew || j.start(ctx) != nil {
			return cause
		}
	}
	if j.target.Run(ctx, j.target.SQL.LogFailure(j.batch.Number, cause.Error())) != nil {
		return cause
	}
	if logged, err := j.target.ReadBatch(ctx, j.target.SQL.LoggedBatch(j.batch.Number)); err == nil && logged.Status == sqlgen.OK {
		j.batch = logged
		return nil
	}
	return cause
}

// disconnect undoes whatever is not committed. Errors in closing cannot change that, so they are dropped.
func (j *job) disconnect() {
	if j.source != nil && (j.target == nil || !j.sharesSession()) {
		_ = j.source.DB.Close()
	}
	if j.target != nil {
		_ = j.target.DB.Close()
	}
	j.source, j.target = nil, nil
}
