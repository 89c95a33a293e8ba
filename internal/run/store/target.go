// Package store reads and keeps the tables of a target: their layout, their lock and their log. It runs no feed.
package store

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

func On(db connector.DB, feed *compiler.Feed) *Target {
	return &Target{feed, db, sqlgen.NewTarget(feed, db.Dialect())}
}

func (t *Target) Run(ctx context.Context, steps ...sqlgen.Step) error {
	return connector.Run(ctx, t.DB, steps...)
}

// Transact runs steps as one transaction.
func (t *Target) Transact(ctx context.Context, steps ...sqlgen.Step) error {
	d := t.DB.Dialect()
	return t.Run(ctx, append(append([]sqlgen.Step{sqlgen.Begin(d)}, steps...), sqlgen.Commit(d))...)
}

func (t *Target) NameOf(table compiler.Table) string { return sqlgen.TableName(t.DB.Dialect(), table) }

// History returns the last batches, newest first.
func (t *Target) History(ctx context.Context, most int) ([]Batch, error) {
	return readBatches(ctx, t.DB, t.Feed.Name, t.SQL.History(most))
}

// ReadBatch returns the one batch that a query finds, or the zero Batch.
func (t *Target) ReadBatch(ctx context.Context, query string) (Batch, error) {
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
			return fmt.Errorf("another run has the lock on %s, and did not finish within %s; nothing was done", t.NameOf(t.SQL.View()), patience)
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

// TrapPlace is where Existing.Tables has the trap, which follows the table of rows.
const TrapPlace = 1

// Existing is what the database has of a target.
type Existing struct {
	HasShared bool
	// Tables is in the order of sqlgen.Target.Stored.
	Tables []compiler.Catalog
	view   compiler.Catalog
	// IsNew is set when none of the tables exists.
	IsNew bool
}

// Inspect reads the layout, and refuses one that is not this feed's.
func (t *Target) Inspect(ctx context.Context) (found Existing, err error) {
	registry, err := connector.Describe(ctx, t.DB, t.SQL.Registry())
	if err != nil {
		return found, err
	}
	var registration []connector.Row
	if found.HasShared = registry.Exists(); found.HasShared {
		if registration, err = t.DB.Query(ctx, t.SQL.Registration()).All(); err != nil {
			return found, err
		}
	}
	describe := func(table compiler.Table, holdsRows bool) (compiler.Catalog, error) {
		catalog, err := connector.Describe(ctx, t.DB, table)
		if _, isMarked := catalog.Find(sqlgen.BatchColumn); err == nil && catalog.Exists() && (len(registration) == 0 || holdsRows && !isMarked) {
			err = fmt.Errorf("%s exists, but gatec did not create it; give the feed another target, or rename that table", t.NameOf(table))
		}
		return catalog, err
	}
	found.IsNew = true
	for _, table := range t.SQL.Stored() {
		catalog, err := describe(table.Table, table.Typed)
		if err != nil {
			return found, err
		}
		found.Tables, found.IsNew = append(found.Tables, catalog), found.IsNew && !catalog.Exists()
	}
	if !found.IsNew {
		if err := t.checkRegistration(registration[0]); err != nil {
			return found, err
		}
	}
	found.view, err = describe(t.SQL.View(), true)
	return found, err
}

func (t *Target) checkRegistration(row connector.Row) error {
	feed, key, name := row[0].Text, row[1].Text, t.NameOf(t.SQL.View())
	switch {
	case row[2].Text != strconv.Itoa(sqlgen.FormatVersion):
		return fmt.Errorf("%s has format version %s, and this gatec knows only version %d; upgrade gatec", name, row[2].Text, sqlgen.FormatVersion)
	case feed != t.Feed.Name:
		return fmt.Errorf("%s was made for feed %s; give this feed another target or, if it was only renamed, put its new name in %s",
			name, feed, t.NameOf(t.SQL.Registry()))
	case key != t.SQL.KeyNames():
		return fmt.Errorf("%s was made for key %s, and the spec has key %s; give the feed a new target", name, key, t.SQL.KeyNames())
	}
	return nil
}
