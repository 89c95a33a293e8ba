package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// publication runs the feeds whose files must appear together. Those on one database share a session, which holds
// all their locks to the end, and one transaction where the engine allows that.
type publication struct {
	members []*member
	// sessions has the first member on each database.
	sessions []*member
	// blocked says why a feed cannot run.
	blocked func(*compiler.Feed) error
	// culprit is the first member that failed.
	culprit *member
	// isLockedOut is set when another run is at work, whose folders this one must leave alone.
	isLockedOut bool
}

// stages splits feeds, which are in their run order, into those that run before the files, with them and after them.
// A table runs with the files only if it both needs one and is needed by one.
func stages(feeds []*compiler.Feed) (before, together, after []*compiler.Feed) {
	needsFile, neededByFile := map[*compiler.Feed]bool{}, map[*compiler.Feed]bool{}
	for _, feed := range feeds {
		needsFile[feed] = feed.Target.File != nil || slices.ContainsFunc(feed.Needs(), func(parent *compiler.Feed) bool { return needsFile[parent] })
	}
	for _, feed := range slices.Backward(feeds) {
		neededByFile[feed] = neededByFile[feed] || feed.Target.File != nil
		if neededByFile[feed] {
			for _, parent := range feed.Needs() {
				neededByFile[parent] = true
			}
		}
	}
	for _, feed := range feeds {
		switch {
		case !needsFile[feed]:
			before = append(before, feed)
		case neededByFile[feed]:
			together = append(together, feed)
		default:
			after = append(after, feed)
		}
	}
	return before, together, after
}

// publish returns a result for each feed.
func publish(ctx context.Context, feeds []*compiler.Feed, options Options, blocked func(*compiler.Feed) error) []store.Result {
	ctx, cancel := options.bound(ctx)
	defer cancel()
	p := &publication{blocked: blocked}
	for _, feed := range feeds {
		p.members = append(p.members, &member{job: &job{feed: feed, options: options}})
	}
	if p.prepare(ctx) && p.load(ctx) && p.commit(ctx) {
		p.release(context.WithoutCancel(ctx), p.members)
	}
	return p.finish(ctx)
}

// try records a member's failure, and reports whether there was none.
func (p *publication) try(ctx context.Context, m *member, err error) bool {
	if err != nil && m.err == nil {
		m.err = explainCancel(ctx, err)
	}
	if err != nil && p.culprit == nil {
		p.culprit = m
	}
	return err == nil
}

// prepare goes on after a failure, so that every file has a batch to name its log by, and pending files go out regardless.
func (p *publication) prepare(ctx context.Context) bool {
	for _, m := range p.members {
		if p.try(ctx, m, p.join(ctx, m)) && !p.try(ctx, m, m.lock(ctx)) {
			p.isLockedOut = true
			return false
		}
	}
	var earlier []*member
	for _, m := range p.members {
		if m.err != nil || !p.try(ctx, m, m.start(ctx)) || m.feed.Target.File == nil {
			continue
		}
		if pending, err := m.openOutbox(ctx); p.try(ctx, m, err) && pending != nil {
			earlier = append(earlier, pending)
		}
	}
	p.recover(ctx, earlier)
	for _, m := range p.members {
		if m.outbox != nil && m.err == nil {
			m.outbox.Sweep()
			p.try(ctx, m, p.checkPath(m))
		}
	}
	return p.culprit == nil
}

// join gives a member the session of its database.
func (p *publication) join(ctx context.Context, m *member) (err error) {
	if m.address, err = m.options.Book.Resolve(m.feed.Target.Connection); err != nil {
		return err
	}
	if i := slices.IndexFunc(p.sessions, func(first *member) bool { return first.address.SameAs(m.address) }); i >= 0 {
		m.target = store.On(p.sessions[i].target.DB, m.feed)
		return nil
	}
	if err = m.openTarget(ctx, connector.Create); err == nil {
		p.sessions = append(p.sessions, m)
	}
	return err
}

// recover publishes the files that an earlier run left pending. Each is a member that shares its job with one of this run.
func (p *publication) recover(ctx context.Context, earlier []*member) {
	past := publication{}
	past.release(ctx, earlier)
	for _, e := range earlier {
		m := p.members[slices.IndexFunc(p.members, func(m *member) bool { return m.job == e.job })]
		if p.try(ctx, m, e.err) {
			m.recovered = e.report()
		}
	}
}

func (p *publication) load(ctx context.Context) bool {
	for _, first := range p.sessions {
		if !first.commitsDDL() && !p.try(ctx, first, p.begin(ctx, first)) {
			return false
		}
	}
	for _, m := range p.members {
		if !p.try(ctx, m, p.blocked(m.feed)) || !p.try(ctx, m, m.loadAndStage(ctx)) {
			return false
		}
	}
	return true
}

// on lists the members that share a session.
func (p *publication) on(first *member) []*member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return m.target.DB != first.target.DB })
}

// begin starts a session's transaction. All the sources on that session must be held before its snapshot is taken.
func (p *publication) begin(ctx context.Context, first *member) error {
	var sources []*compiler.Feed
	for _, m := range p.on(first) {
		feed, isReached := m.reached()
		if !isReached {
			continue
		}
		catalog, err := connector.Describe(ctx, first.target.DB, feed.Source.Table)
		if err != nil {
			return err
		}
		if catalog.Exists() {
			sources = append(sources, feed)
		}
	}
	if err := first.target.Run(ctx, sqlgen.BeginSnapshot(first.target.DB.Dialect())); err != nil || len(sources) == 0 {
		return err
	}
	return connector.HoldSource(ctx, first.target.DB, sources...)
}

// commit logs the files as pending. From then on they are due, and nothing may take them back.
func (p *publication) commit(ctx context.Context) bool {
	// Every database does all that can still be refused before any commits.
	for _, first := range p.sessions {
		if first.commitsDDL() && !p.try(ctx, first, first.target.Run(ctx, sqlgen.Begin(first.target.DB.Dialect()))) {
			return false
		}
		for _, m := range p.on(first) {
			if !p.try(ctx, m, m.logPending(ctx)) {
				return false
			}
		}
	}
	if !p.try(ctx, p.members[0], ctx.Err()) {
		return false
	}
	ctx = context.WithoutCancel(ctx)
	for _, first := range p.sessions {
		for _, m := range p.on(first) {
			m.mayBeDue = true
		}
		if !p.try(ctx, first, first.target.Run(ctx, sqlgen.Commit(first.target.DB.Dialect()))) {
			return false
		}
		for _, m := range p.on(first) {
			m.isDue, m.isDone = true, m.outbox == nil
		}
	}
	return true
}

// release renames all the files, as close together as can be, and only then does the slow work of recording that.
func (p *publication) release(ctx context.Context, members []*member) {
	members = slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.outbox == nil })
	for _, m := range members {
		if !m.isOut {
			m.isOut = p.try(ctx, m, m.stillPending(m.outbox.Publish(&m.file)))
		}
	}
	for _, m := range members {
		if m.isOut {
			p.try(ctx, m, m.stillPending(m.logPublished(ctx)))
		}
	}
}

// finish leaves word of a failure beside the files while it has the locks, and then in the log.
func (p *publication) finish(ctx context.Context) (results []store.Result) {
	for _, m := range p.members {
		if p.culprit != nil && !m.isDone && m.err == nil {
			m.err = fmt.Errorf("%w, and the files of a run appear together", heldBack{p.culprit.feed.Name})
		}
		if m.err != nil && m.feed.Target.File != nil && !p.isLockedOut {
			m.explain(p.culprit)
		}
	}
	for _, first := range p.sessions {
		_ = first.target.DB.Close() // That undoes whatever is not committed.
	}
	for _, m := range p.members {
		m.target = nil
		if p.isLockedOut {
			m.err = unlogged{m.err}
		}
		if m.err != nil && !m.isDue && m.fail(ctx, m.err) == nil && m.feed.Target.File == nil {
			m.err = nil
		}
		m.disconnect()
		if m.isDue {
			m.advance(ctx)
		}
		results = append(results, m.outcome())
	}
	return results
}

// heldBack is the error of a feed that did nothing wrong.
type heldBack struct{ culprit string }

func (e heldBack) Error() string { return "it was held back, because feed " + e.culprit + " failed" }

func isHeldBack(err error) bool { return errors.As(err, new(heldBack)) }
