package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"gatec/compiler"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
)

// DefaultJobs is how many feeds the command runs at once. So many stay within the limit on memory.
const DefaultJobs = 3

// scheduler runs feeds side by side.
type scheduler struct {
	options Options
	// feeds is in the order of the output, in which each follows all that it waits for.
	feeds    []*compiler.Feed
	waitsFor map[*compiler.Feed][]*compiler.Feed
	slots    *semaphore.Weighted
	// isSolitary marks the feeds that take turns: those on files, which have one writer and whose pages gatec's own
	// memory holds, and those on Trino, whose shared tables have no transactions.
	isSolitary map[*compiler.Feed]bool
	turn       sync.Mutex
}

func newScheduler(feeds []*compiler.Feed, options Options) *scheduler {
	if options.Progress == nil {
		options.Progress = silence{}
	}
	options.Progress, options.Jobs = &serialProgress{progress: options.Progress}, max(options.Jobs, 1)
	s := &scheduler{
		options: options, slots: semaphore.NewWeighted(int64(options.Jobs)),
		waitsFor: map[*compiler.Feed][]*compiler.Feed{}, isSolitary: map[*compiler.Feed]bool{},
	}
	databases := map[*compiler.Connection]string{}
	writers := map[string][]*compiler.Feed{}
	for _, feed := range feeds {
		for _, connection := range []*compiler.Connection{feed.Source.Connection, feed.Target.Connection} {
			at, _ := options.Book.Resolve(connection) // If it fails, so does the feed.
			databases[connection] = databaseOf(at)
			s.isSolitary[feed] = s.isSolitary[feed] || at.Path != "" || at.Scheme == address.Trino
		}
		written := databases[feed.Target.Connection]
		writers[written] = append(writers[written], feed)
	}
	s.order(compiler.RunOrder(feeds), func(feed *compiler.Feed) []*compiler.Feed { return writers[databases[feed.Source.Connection]] })
	return s
}

// databaseOf leaves out the host, which has many spellings. Taking two databases for one costs only time.
func databaseOf(at address.Address) string {
	if at.Path != "" || at.Scheme == "" {
		return at.Scheme + ":" + filepath.Base(at.Path)
	}
	if at.Scheme == address.Trino {
		return at.Scheme
	}
	return at.Scheme + ":" + at.Server().Path
}

// order puts each feed after those whose targets it names. A view may hide such a name, so a feed also waits for each
// earlier one that writes to the database which it reads.
func (s *scheduler) order(feeds []*compiler.Feed, writersOfSource func(*compiler.Feed) []*compiler.Feed) {
	isSeen, isPlaced := map[*compiler.Feed]bool{}, map[*compiler.Feed]bool{}
	isWanted := map[*compiler.Feed]bool{}
	for _, feed := range feeds {
		isWanted[feed] = true
	}
	var place func(feed *compiler.Feed)
	// A feed cannot be brought forward past one that it needs, which is still waiting for its own place.
	var canPlace func(feed *compiler.Feed) bool
	canPlace = func(feed *compiler.Feed) bool {
		return isPlaced[feed] || !isSeen[feed] && !slices.ContainsFunc(feed.Needs(), func(parent *compiler.Feed) bool { return !canPlace(parent) })
	}
	place = func(feed *compiler.Feed) {
		if isSeen[feed] {
			return
		}
		isSeen[feed] = true
		var before []*compiler.Feed
		for _, parent := range feed.Needs() {
			place(parent)
			before = append(append(before, parent), s.waitsFor[parent]...)
		}
		for _, writer := range writersOfSource(feed) {
			if readsTargetOf(feed, writer) && canPlace(writer) {
				place(writer)
			}
		}
		isPlaced[feed] = true
		isWaitedFor := map[*compiler.Feed]bool{feed: true}
		for _, other := range append(before, writersOfSource(feed)...) {
			if isWanted[other] && isPlaced[other] && !isWaitedFor[other] {
				isWaitedFor[other] = true
				s.waitsFor[feed] = append(s.waitsFor[feed], other)
			}
		}
		if isWanted[feed] {
			s.feeds = append(s.feeds, feed)
		}
	}
	for _, feed := range feeds {
		place(feed)
	}
}

func readsTargetOf(reader, writer *compiler.Feed) bool {
	names := func(table compiler.Table) bool {
		target := writer.Target.Table
		name, written := table[len(table)-1], target[len(target)-1]
		if len(table) > 1 && len(target) > 1 && !strings.EqualFold(table[len(table)-2], target[len(target)-2]) {
			return false
		}
		if len(name) < len(written) || !strings.EqualFold(name[:len(written)], written) {
			return false
		}
		return len(name) == len(written) || slices.Contains(compiler.TableSuffixes, name[len(written):])
	}
	return names(reader.Source.Table) || slices.ContainsFunc(reader.Lookups, func(lookup *compiler.Lookup) bool { return names(lookup.Table) })
}

// task is a feed in a round. Its result may be read once done is closed.
type task struct {
	result store.Result
	done   chan struct{}
}

// round is one run of some feeds. Its methods take them in the scheduler's order, and report them in that order.
type round struct {
	*scheduler
	options Options
	tasks   map[*compiler.Feed]*task
}

func (s *scheduler) newRound() round { return round{s, s.options, map[*compiler.Feed]*task{}} }

func (r round) publish(ctx context.Context, feeds []*compiler.Feed, report func(*compiler.Feed, store.Result)) {
	if len(feeds) == 0 {
		return
	}
	r.turn.Lock()
	results := publish(ctx, feeds, r.options, func(feed *compiler.Feed) error { return r.obstacle(ctx, feed) })
	r.turn.Unlock()
	for i, feed := range feeds {
		r.tasks[feed] = &task{result: results[i], done: make(chan struct{})}
		close(r.tasks[feed].done)
		r.options.Progress.Finished(feed.Name)
		report(feed, results[i])
	}
}

func (r round) runEach(ctx context.Context, feeds []*compiler.Feed, report func(*compiler.Feed, store.Result)) {
	for _, feed := range feeds {
		r.tasks[feed] = &task{done: make(chan struct{})}
	}
	go r.launch(ctx, feeds)
	for _, feed := range feeds {
		<-r.tasks[feed].done
		r.options.Progress.Finished(feed.Name)
		report(feed, r.tasks[feed].result)
	}
}

// launch starts the feeds in order. One that has to wait for others stands aside, and takes no slot meanwhile.
func (r round) launch(ctx context.Context, feeds []*compiler.Feed) {
	var lastSolitary []*compiler.Feed
	for _, feed := range feeds {
		before := r.waitsFor[feed]
		if r.isSolitary[feed] {
			before, lastSolitary = slices.Concat(before, lastSolitary), []*compiler.Feed{feed}
		}
		if r.options.Jobs == 1 {
			r.perform(ctx, feed, func() {})
			continue
		}
		isUnderWay := make(chan struct{})
		moveOn := sync.OnceFunc(func() { close(isUnderWay) })
		go func() {
			for _, other := range before {
				if earlier := r.tasks[other]; earlier != nil {
					moveOn()
					<-earlier.done
				}
			}
			r.perform(ctx, feed, moveOn)
		}()
		<-isUnderWay
	}
}

// perform runs a feed once there is a slot for it. If a server has no room for its sessions, it runs again alone.
func (r round) perform(ctx context.Context, feed *compiler.Feed, started func()) {
	t := r.tasks[feed]
	defer close(t.done)
	if r.isSolitary[feed] {
		r.turn.Lock()
		defer r.turn.Unlock()
	}
	for _, slots := range []int{1, r.options.Jobs} {
		_ = r.slots.Acquire(context.WithoutCancel(ctx), int64(slots)) // It fails only with its context.
		started()
		j := &job{feed: feed, options: r.options, mayYield: slots < r.options.Jobs}
		err := j.run(ctx, r.obstacle(ctx, feed))
		r.slots.Release(int64(slots))
		t.result = j.result(err)
		if !j.mayYield || !connector.IsCrowded(err) {
			return
		}
	}
}

// obstacle says why a feed cannot run. Those that it needs have ended, or are not in the round.
func (r round) obstacle(ctx context.Context, feed *compiler.Feed) error {
	for _, parent := range feed.Needs() {
		if t := r.tasks[parent]; t != nil && t.result.Err != nil {
			return fmt.Errorf("it was not run, because it depends on feed %s, which failed", parent.Name)
		}
	}
	return ctx.Err()
}

// serialProgress keeps the methods of a Progress from being called at once.
type serialProgress struct {
	mutex    sync.Mutex
	progress Progress
}

func (s *serialProgress) tell(event func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	event()
}

func (s *serialProgress) Waiting(feed string) { s.tell(func() { s.progress.Waiting(feed) }) }

func (s *serialProgress) Reading(feed string, expected int64) {
	s.tell(func() { s.progress.Reading(feed, expected) })
}

func (s *serialProgress) Read(rows int) { s.tell(func() { s.progress.Read(rows) }) }

func (s *serialProgress) Loading(feed string) { s.tell(func() { s.progress.Loading(feed) }) }

func (s *serialProgress) Finished(feed string) { s.tell(func() { s.progress.Finished(feed) }) }
