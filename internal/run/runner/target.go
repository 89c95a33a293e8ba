package runner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// Target is a session with the database that holds a feed's tables.
type Target struct {
	Feed *compiler.Feed
	DB   connector.DB
	SQL  *sqlgen.Target
}

// ErrNeverRun says that a feed has no tables yet.
var ErrNeverRun = errors.New("the feed has not run yet")

// OpenTarget connects to the tables of a feed that has run. The caller closes the DB.
func OpenTarget(ctx context.Context, feed *compiler.Feed, book connector.Book) (*Target, error) {
	t, hasTables, err := OpenLog(ctx, feed, book)
	if err == nil && !hasTables {
		return nil, errors.Join(ErrNeverRun, t.DB.Close())
	}
	return t, err
}

func targetOn(db connector.DB, feed *compiler.Feed) *Target {
	return &Target{feed, db, sqlgen.NewTarget(feed, db.Dialect())}
}

func (t *Target) run(ctx context.Context, steps ...sqlgen.Step) error {
	return connector.Run(ctx, t.DB, steps...)
}

// Transact runs steps as one transaction.
func (t *Target) Transact(ctx context.Context, steps ...sqlgen.Step) error {
	d := t.DB.Dialect()
	return t.run(ctx, append(append([]sqlgen.Step{sqlgen.Begin(d)}, steps...), sqlgen.Commit(d))...)
}

func (t *Target) nameOf(table compiler.Table) string { return sqlgen.TableName(t.DB.Dialect(), table) }

// History returns the last batches, newest first.
func (t *Target) History(ctx context.Context, most int) ([]Batch, error) {
	return readBatches(ctx, t.DB, t.Feed.Name, t.SQL.History(most))
}

// batch returns the one batch that a query finds, or the zero Batch.
func (t *Target) batch(ctx context.Context, query string) (Batch, error) {
	batches, err := readBatches(ctx, t.DB, t.Feed.Name, query)
	if err != nil || len(batches) == 0 {
		return Batch{}, err
	}
	return batches[0], nil
}

// Lock keeps other runs of the feed out until the DB is closed. If one is at work, it calls waiting, and waits at most so long.
func (t *Target) Lock(ctx context.Context, patience time.Duration, waiting func()) error {
	const retry = 50 * time.Millisecond
	for start, isFirstTry := time.Now(), true; ; isFirstTry = false {
		if locked, err := t.DB.TryLock(ctx, t.SQL.View()); err != nil {
			return err
		} else if locked {
			return t.clearLeftovers(ctx)
		}
		if time.Since(start) >= patience {
			return fmt.Errorf("another run has the lock on %s, and did not finish within %s; nothing was done", t.nameOf(t.SQL.View()), patience)
		}
		if isFirstTry {
			waiting()
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// trapPlace is where layout.tables has the trap, which follows the table of rows.
const trapPlace = 1

// layout is what the database has of a target.
type layout struct {
	hasShared bool
	// tables is in the order of sqlgen.Target.Stored.
	tables []connector.Catalog
	view   connector.Catalog
	// isNew is set when none of the tables exists.
	isNew bool
}

// survey reads the layout, and refuses one that is not this feed's.
func (t *Target) survey(ctx context.Context) (found layout, err error) {
	registry, err := connector.Describe(ctx, t.DB, t.SQL.Registry())
	if err != nil {
		return found, err
	}
	var registration []connector.Row
	if found.hasShared = registry.Exists(); found.hasShared {
		if registration, err = t.DB.Query(ctx, t.SQL.Registration()).All(); err != nil {
			return found, err
		}
	}
	describe := func(table compiler.Table, holdsRows bool) (connector.Catalog, error) {
		catalog, err := connector.Describe(ctx, t.DB, table)
		if _, isMarked := catalog.Find(sqlgen.BatchColumn); err == nil && catalog.Exists() && (len(registration) == 0 || holdsRows && !isMarked) {
			err = fmt.Errorf("%s exists, but gatec did not create it; give the feed another target, or rename that table", t.nameOf(table))
		}
		return catalog, err
	}
	found.isNew = true
	for _, table := range t.SQL.Stored() {
		catalog, err := describe(table.Table, table.Typed)
		if err != nil {
			return found, err
		}
		found.tables, found.isNew = append(found.tables, catalog), found.isNew && !catalog.Exists()
	}
	if !found.isNew {
		if err := t.checkRegistration(registration[0]); err != nil {
			return found, err
		}
	}
	found.view, err = describe(t.SQL.View(), true)
	return found, err
}

func (t *Target) checkRegistration(row connector.Row) error {
	feed, key, name := row[0].Text, row[1].Text, t.nameOf(t.SQL.View())
	switch {
	case row[2].Text != strconv.Itoa(sqlgen.FormatVersion):
		return fmt.Errorf("%s has format version %s, and this gatec knows only version %d; upgrade gatec", name, row[2].Text, sqlgen.FormatVersion)
	case feed != t.Feed.Name:
		return fmt.Errorf("%s was made for feed %s; give this feed another target or, if it was only renamed, put its new name in %s",
			name, feed, t.nameOf(t.SQL.Registry()))
	case key != t.SQL.KeyNames():
		return fmt.Errorf("%s was made for key %s, and the spec has key %s; give the feed a new target", name, key, t.SQL.KeyNames())
	}
	return nil
}
