// Package status says how a feed's last runs went, and whether anything needs a person.
package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gatec/compiler"
	"gatec/internal/ops/alert"
	"gatec/internal/ops/held"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// Feed is the state of one feed. Scripts depend on its JSON.
type Feed struct {
	Feed     string `json:"feed"`
	NeverRun bool   `json:"never_run,omitempty"`
	// Problems are what needs a person.
	Problems   []alert.Alert `json:"problems"`
	Live       int64         `json:"live"`
	Trap       Held          `json:"trap"`
	Quarantine Held          `json:"quarantine"`
	// SLASeconds is 0 for a feed that has none.
	SLASeconds float64 `json:"sla_seconds,omitempty"`
	// LastRun is the last that has ended, and LastLoad the last that committed. Either may be nil.
	LastRun  *Batch `json:"last_run,omitempty"`
	LastLoad *Batch `json:"last_load,omitempty"`
	// Batches has the newest first.
	Batches   []Batch   `json:"batches"`
	CheckedAt time.Time `json:"checked_at"`
}

// Held is what the trap or the quarantine holds.
type Held struct {
	Rows int64 `json:"rows"`
	// Since is when the oldest row arrived.
	Since      time.Time `json:"since,omitzero"`
	AgeSeconds int64     `json:"age_seconds"`
	// Groups lists the largest causes, and MoreGroups counts the rest.
	Groups     []held.Group `json:"groups"`
	MoreGroups int          `json:"more_groups,omitempty"`
}

// Batch is an entry of the log, with how it did against the SLA.
type Batch struct {
	store.Batch
	DelaySeconds float64 `json:"delay_seconds"`
	Late         bool    `json:"late"`
}

// Dead is the status of a batch that the log has as running, although no run has the lock.
const Dead = "dead"

// Of reads a feed's state, with at most so many batches of history.
func Of(ctx context.Context, feed *compiler.Feed, book connector.Book, history int) (f Feed, err error) {
	f = Feed{Feed: feed.Name, Problems: []alert.Alert{}, Batches: []Batch{}, SLASeconds: feed.SLA.Seconds(), CheckedAt: time.Now().UTC().Truncate(time.Second)}
	f.Trap.Groups, f.Quarantine.Groups = []held.Group{}, []held.Group{}
	target, hasTables, err := store.OpenLog(ctx, feed, book)
	if errors.Is(err, store.ErrNeverRun) {
		f.NeverRun = true
		return f, nil
	} else if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, target.DB.Close()) }()
	dead, err := findDead(ctx, target, book)
	if err != nil {
		return f, err
	}
	if err := target.BeginRead(ctx); err != nil {
		return f, err
	}
	if err := f.readLog(ctx, target, history, dead); err != nil {
		return f, err
	}
	if hasTables {
		if err := f.readRows(ctx, target); err != nil {
			return f, err
		}
	}
	f.NeverRun = !hasTables && f.LastRun == nil && len(f.Batches) == 0
	f.findProblems(target)
	return f, nil
}

// findDead returns the number of a batch that is logged as running while the lock is free, or 0.
// It tries the lock on a session of its own, so as to give it back at once.
func findDead(ctx context.Context, target *store.Target, book connector.Book) (number int64, err error) {
	last, err := target.History(ctx, 1)
	if err != nil || len(last) == 0 || last[0].Status != sqlgen.Running {
		return 0, err
	}
	probe, _, err := store.OpenLog(ctx, target.Feed, book)
	if err != nil {
		return 0, err
	}
	isFree, err := probe.DB.TryLock(ctx, target.SQL.View())
	if err = errors.Join(err, probe.DB.Close()); err != nil || !isFree {
		return 0, err
	}
	return last[0].Number, nil
}

func (f *Feed) readLog(ctx context.Context, target *store.Target, history int, dead int64) error {
	judged := func(batches ...store.Batch) (list []Batch) {
		for _, b := range batches {
			// A batch that ended just before the lock was tried no longer says that it is running.
			if b.Number == dead && b.Status == sqlgen.Running {
				b.Status = Dead
			}
			list = append(list, Batch{b, b.Delay().Seconds(), b.IsLate(target.Feed.SLA)})
		}
		return list
	}
	batches, err := target.History(ctx, max(history, 1))
	if err != nil {
		return err
	}
	f.Batches = append(f.Batches, judged(batches[:min(history, len(batches))]...)...)
	runs, err := target.LastRuns(ctx, 2)
	if err != nil {
		return err
	}
	if ended := slices.DeleteFunc(judged(runs...), func(b Batch) bool { return b.Status == sqlgen.Running }); len(ended) > 0 {
		f.LastRun = &ended[0]
	}
	load, err := target.LastLoad(ctx)
	if load.Number > 0 {
		f.LastLoad = &judged(load)[0]
	}
	return err
}

func (f *Feed) readRows(ctx context.Context, target *store.Target) (err error) {
	if f.Live, err = target.DB.Query(ctx, target.SQL.LiveCount()).Count(); err != nil {
		return err
	}
	if err := target.RequireColumns(ctx, target.SQL.GateColumns()); err != nil {
		return err
	}
	if f.Trap, err = readHeld(ctx, target, sqlgen.Trap, f.CheckedAt); err != nil {
		return err
	}
	f.Quarantine, err = readHeld(ctx, target, sqlgen.Quarantine, f.CheckedAt)
	return err
}

func readHeld(ctx context.Context, target *store.Target, place sqlgen.Place, now time.Time) (Held, error) {
	const mostGroups = 20
	listing, err := held.List(ctx, target, place, sqlgen.Choice{})
	if err != nil || listing.Held == 0 {
		return Held{Groups: []held.Group{}}, err
	}
	since := slices.MinFunc(listing.Groups, func(a, b held.Group) int { return a.Since.Compare(b.Since) }).Since
	shown := min(len(listing.Groups), mostGroups)
	return Held{listing.Held, since, int64(max(now.Sub(since), 0).Seconds()), slices.Clone(listing.Groups[:shown]), len(listing.Groups) - shown}, nil
}

func (f *Feed) findProblems(target *store.Target) {
	feed := target.Feed
	add := func(kind alert.Kind, format string, arguments ...any) {
		f.Problems = append(f.Problems, alert.Alert{Kind: kind, Message: fmt.Sprintf(format, arguments...)})
	}
	if run := f.LastRun; run != nil && run.Status == Dead && target.SQL.Autocommits() {
		add(alert.Failure, "batch %d stopped; %s", run.Number, store.Undecided)
	} else if run != nil && run.Status == Dead {
		add(alert.Failure, "batch %d stopped before it could commit, and changed nothing", run.Number)
	} else if run != nil && run.Status == sqlgen.Failed {
		add(alert.Failure, "batch %d failed: %s", run.Number, run.Error)
	} else if run != nil && run.Status == sqlgen.Pending {
		add(alert.Failure, "the file of batch %d is pending; the next run finishes its publication", run.Number)
	}
	if f.LastLoad == nil {
		return
	}
	// A discard may have changed what is held since that load.
	current := f.LastLoad.Batch
	current.InTrap, current.InQuarantine = f.Trap.Rows, f.Quarantine.Rows
	f.Problems = append(f.Problems, alert.For(feed, current)...)
	if idle := f.CheckedAt.Sub(current.FinishedAt); feed.SLA > 0 && idle > feed.SLA {
		add(alert.Overdue, "the last load was %s ago, and the SLA is %s", render.Span(idle), render.Span(feed.SLA))
	}
}

// Age is how long the oldest row has waited.
func (h Held) Age() time.Duration { return time.Duration(h.AgeSeconds) * time.Second }
