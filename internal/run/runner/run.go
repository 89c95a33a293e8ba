// Package runner runs feeds: it connects, locks, moves the rows, and executes the load that sqlgen writes.
package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gatec/compiler"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
	"gatec/internal/run/export"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// Options say how to run.
type Options struct {
	Book address.Book
	// Full reads every row of an incremental feed.
	Full bool
	// DryRun judges the rows and changes nothing.
	DryRun                    bool
	AllowDeletes, AllowHeld   bool
	AcceptStale, AcceptSource bool
	// Timeout, if not 0, bounds each feed's whole run.
	Timeout time.Duration
	// Choose, if not nil, picks the plans to try among the legal ones, which are the fastest first.
	Choose func(legal []sqlgen.Plan) []sqlgen.Plan
	// Changed, if not nil, stands in for a change log: it gives the keys that have changed since a feed's last load.
	Changed func(*compiler.Feed) (keys sqlgen.KeyValues, areKnown bool)
	// Jobs is how many feeds may run at once. 0 is as 1.
	Jobs int
	// Patience is how long to wait for another run of a feed.
	Patience time.Duration
	// Progress, if not nil, hears what each feed is doing.
	Progress Progress
	// Disk, if not nil, takes the files of file extracts in place of the operating system.
	Disk export.Disk

	isWatching bool

	// now is the same for all feeds of a run, so that a child agrees with its parent.
	now time.Time
}

// Progress follows a run. Its methods are never called at once.
type Progress interface {
	// Waiting says that another run has the feed's lock.
	Waiting(feed string)
	// Reading starts a count of rows, of which about so many are expected, or 0 if nobody knows.
	Reading(feed string, expected int64)
	Read(rows int)
	// Loading says that the rows have arrived, and the target is at work.
	Loading(feed string)
	Finished(feed string)
}

type silence struct{}

func (silence) Waiting(string)        {}
func (silence) Reading(string, int64) {}
func (silence) Read(int)              {}
func (silence) Loading(string)        {}
func (silence) Finished(string)       {}

// Run runs feeds side by side, each after those that it depends on. A failure stops only the feeds that look at the
// rows of the one that failed, except that files succeed or fail together. The results go to report in order.
func Run(ctx context.Context, feeds []*compiler.Feed, options Options, report func(*compiler.Feed, store.Result)) {
	pool := &connector.Pool{}
	defer pool.Close()
	ctx = connector.WithPool(ctx, pool)
	r := newScheduler(feeds, options).newRound()
	before, together, after := stages(r.feeds)
	r.runEach(ctx, before, report)
	if options.DryRun {
		r.runEach(ctx, together, report)
	} else {
		r.publish(ctx, together, report)
	}
	r.runEach(ctx, after, report)
}

var errInterrupted = errors.New("the run was interrupted, and changed nothing")

// bound applies the Timeout.
func (o Options) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the run did not end within --timeout %s, and changed nothing", o.Timeout))
}

// explainCancel replaces whatever a driver makes of Ctrl-C or of the Timeout.
func explainCancel(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() == nil || errors.As(err, new(undecided)):
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return context.Cause(ctx)
	default:
		return errInterrupted
	}
}
