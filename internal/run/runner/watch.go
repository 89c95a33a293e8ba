package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/changelog"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

const (
	// pollEvery is the least time between two looks at a slot.
	pollEvery = 100 * time.Millisecond
	// advanceEvery is the most time for which an idle feed's slot stays where it is.
	advanceEvery = 10 * time.Second
	// A feed that fails runs again after firstRetry, and then after twice as long each time, up to lastRetry.
	firstRetry, lastRetry = 250 * time.Millisecond, 30 * time.Second
	// stopGrace is how long the batches under way may go on after the watch is told to stop.
	stopGrace = 5 * time.Second
)

// Watch runs feeds until the context ends: each at an interval, and one that reads a log also whenever that has a change.
// A batch that changes nothing stays out of the batch log, and is reported as IsEmpty. No two reports are made at once.
func Watch(ctx context.Context, feeds []*compiler.Feed, options Options, every time.Duration, report func(*compiler.Feed, store.Result)) {
	pool := &connector.Pool{}
	defer pool.Close()
	work, abandon := context.WithCancel(connector.WithPool(context.WithoutCancel(ctx), pool))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, abandon) })()
	options.isWatching = true
	s := newScheduler(feeds, options)
	var reporting sync.Mutex
	var groups sync.WaitGroup
	for _, group := range s.groups() {
		w := &watcher{scheduler: s, every: every, group: group, states: map[*compiler.Feed]*watched{}}
		w.report = func(feed *compiler.Feed, result store.Result) {
			reporting.Lock()
			defer reporting.Unlock()
			if result.Err == nil || work.Err() == nil {
				report(feed, result)
			}
		}
		groups.Go(func() { w.watch(ctx, work) })
	}
	groups.Wait()
}

// groups splits the feeds into those that have nothing to do with each other, so that a slow one delays no others.
func (s *scheduler) groups() (groups [][]*compiler.Feed) {
	leaders := map[*compiler.Feed]*compiler.Feed{}
	leaderOf := func(feed *compiler.Feed) *compiler.Feed {
		for leaders[feed] != nil {
			feed = leaders[feed]
		}
		return feed
	}
	var lastFile []*compiler.Feed
	for _, feed := range s.feeds {
		others := s.waitsFor[feed]
		if feed.Target.File != nil {
			others, lastFile = slices.Concat(others, lastFile), []*compiler.Feed{feed}
		}
		for _, other := range others {
			if mine, theirs := leaderOf(feed), leaderOf(other); mine != theirs {
				leaders[mine] = theirs
			}
		}
	}
	places := map[*compiler.Feed]int{}
	for _, feed := range s.feeds {
		leader := leaderOf(feed)
		if _, isKnown := places[leader]; !isKnown {
			places[leader], groups = len(groups), append(groups, nil)
		}
		groups[places[leader]] = append(groups[places[leader]], feed)
	}
	return groups
}

// watcher runs one group's feeds, round after round.
type watcher struct {
	*scheduler
	every  time.Duration
	group  []*compiler.Feed
	states map[*compiler.Feed]*watched
	report func(*compiler.Feed, store.Result)
}

// watched is the state of one feed.
type watched struct {
	due time.Time
	// retry is 0 unless the last run failed.
	retry  time.Duration
	hasRun bool
	// poller is nil unless the feed can expect its changes from a log.
	poller *changelog.Poller
}

func (w *watcher) watch(stop, ctx context.Context) {
	for _, feed := range w.group {
		w.states[feed] = &watched{}
	}
	for stop.Err() == nil {
		start := time.Now()
		due := w.findDue(ctx)
		// Decoding a busy log takes the source's time, of which an idle feed gets a small share.
		const idleShare = 4
		pause := max(pollEvery, min(idleShare*time.Since(start), 5*pollEvery))
		if len(due) > 0 {
			w.runRound(ctx, due)
			pause = pollEvery - time.Since(start)
		}
		select {
		case <-stop.Done():
		case <-time.After(pause):
		}
	}
}

func (w *watcher) findDue(ctx context.Context) []*compiler.Feed {
	isDue, isFileDue := map[*compiler.Feed]bool{}, false
	for _, feed := range w.group {
		state := w.states[feed]
		isDue[feed] = !time.Now().Before(state.due) || state.poller != nil && w.hasChanges(ctx, feed)
		isFileDue = isFileDue || isDue[feed] && feed.Target.File != nil
	}
	return slices.DeleteFunc(slices.Clone(w.group), func(feed *compiler.Feed) bool {
		return !isDue[feed] && !(isFileDue && feed.Target.File != nil)
	})
}

// hasChanges holds also if the source gives no answer, so that a run finds out why.
func (w *watcher) hasChanges(ctx context.Context, feed *compiler.Feed) bool {
	ctx, cancel := w.options.bound(ctx)
	defer cancel()
	db, err := w.options.openSource(ctx, feed)
	if err != nil {
		return true
	}
	defer db.Close()
	hasChanges, err := w.states[feed].poller.HasChanges(ctx, db)
	return hasChanges || err != nil
}

func (w *watcher) runRound(ctx context.Context, due []*compiler.Feed) {
	before, together, after := stages(due)
	r := w.newRound()
	r.runEach(ctx, before, w.note)
	if !w.areFilesIdle(ctx, together) {
		r.publish(ctx, together, w.note)
	}
	r.runEach(ctx, after, w.note)
}

// areFilesIdle finds out by a dry run, so that no file goes out with nothing new in it.
func (w *watcher) areFilesIdle(ctx context.Context, feeds []*compiler.Feed) bool {
	if slices.ContainsFunc(feeds, func(feed *compiler.Feed) bool { return !w.states[feed].hasRun || w.states[feed].retry > 0 }) {
		return false
	}
	trial := w.newRound()
	trial.options.DryRun = true
	areIdle := true
	trial.runEach(ctx, feeds, func(_ *compiler.Feed, result store.Result) { areIdle = areIdle && result.IsEmpty })
	if areIdle {
		for _, feed := range feeds {
			w.note(feed, trial.tasks[feed].result)
		}
	}
	return areIdle
}

// note sets when a feed runs next, and those that look at its rows.
func (w *watcher) note(feed *compiler.Feed, result store.Result) {
	state, pause := w.states[feed], w.every
	state.hasRun = true
	switch {
	case result.Err != nil:
		state.retry = min(max(2*state.retry, firstRetry), max(lastRetry, w.every))
		pause, state.poller = state.retry, nil
	case result.FollowsLog:
		pause, state.retry = min(pause, advanceEvery), 0
		if state.poller == nil {
			state.poller = changelog.NewPoller(feed)
		}
	default:
		state.retry, state.poller = 0, nil
	}
	state.due = time.Now().Add(pause)
	for _, other := range w.group {
		looksAtIt := slices.Contains(other.Needs(), feed) || slices.Contains(w.waitsFor[other], feed) && readsTargetOf(other, feed)
		if looksAtIt && result.Err == nil && !result.IsEmpty && w.states[other].retry == 0 {
			w.states[other].due = time.Time{}
		}
	}
	w.report(feed, result)
}

// foundNothing reports whether a watched batch, which has been judged, has nothing to add to the last one's entry.
func (j *job) foundNothing() bool {
	b, last, read := j.batch, j.past.last, j.load.Plan.Read
	isEvent := b.Backfill || b.Number != last.Number+1 || len(j.past.granted) > 0 || j.past.isFullDue ||
		j.changes.WillServe && read == sqlgen.ReadAll
	changed := b.Inserted + b.Updated + b.Deleted + b.Released
	if read == sqlgen.ReadKeys {
		changed += b.Trapped + b.Quarantined + b.Stale
	} else if b.Stale != last.Stale || read == sqlgen.ReadAll && b.Flagged != last.Flagged {
		return false
	}
	// Each member of a publication keeps its entry, which has its file's number.
	return j.options.isWatching && !j.inTransaction && !isEvent && changed == 0 && b.InTrap == last.InTrap && b.InQuarantine == last.InQuarantine
}

// checked is what an empty batch leaves in place of its entry.
func (j *job) checked() sqlgen.Step {
	return j.target.SQL.Remember(sqlgen.CheckedTopic, value.FormatTime(j.batch.StartedAt))
}

// settleTrial keeps, of a dry run that found nothing, that it did, so that an idle file's slot moves on too.
func (j *job) settleTrial(ctx context.Context) error {
	if !j.commitsDDL() {
		if err := j.target.Run(ctx, sqlgen.Rollback(j.target.DB.Dialect())); err != nil {
			return err
		}
	}
	if err := j.target.Transact(ctx, append(j.remember(), j.checked())...); err != nil {
		return err
	}
	j.advance(ctx)
	return nil
}
