package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatec/internal/ops/alert"
	"gatec/internal/ops/held"
	"gatec/internal/ops/status"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

const timeLayout = "2 Jan 2006, 15:04"

// live is what a feed's target holds.
type live struct {
	NeverRun, HasFailed        bool
	Rows, Trapped, Quarantined int64
	Problems                   []string
	Held                       []heldGroup
	// MoreHeld counts the groups that Held leaves out.
	MoreHeld int64
	SLA      string
	Batches  []batch
}

func (l *live) heldRows() int64 {
	if l == nil {
		return 0
	}
	return l.Trapped + l.Quarantined
}

type heldGroup struct {
	Place          badge
	What, Why, Age string
	Rows           int64
}

type batch struct {
	Number                  int64
	Started, Delay, Summary string
	Result                  badge
	// Bar is the delay, on a scale from 0 to 100 that has the SLA at 50.
	Bar int
}

// AddLive reads each feed's target, with at most so many batches of history. It goes on past one that cannot be read, which the page then says.
func (p *Page) AddLive(ctx context.Context, book connector.Book, history int) error {
	p.ReadAt = time.Now().UTC()
	var errs []error
	for _, f := range p.Feeds {
		state, err := status.Of(ctx, f.spec, book, history)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			f.Unreadable, errs = render.Brief(err.Error()), append(errs, fmt.Errorf("%s: %w", f.spec.Name, err))
		default:
			f.Live = liveOf(state, f.spec.SLA)
		}
	}
	return errors.Join(errs...)
}

func liveOf(state status.Feed, sla time.Duration) *live {
	l := &live{
		NeverRun: state.NeverRun, Rows: state.Live, Trapped: state.Trap.Rows, Quarantined: state.Quarantine.Rows,
		MoreHeld: state.Trap.MoreGroups + state.Quarantine.MoreGroups,
	}
	for _, problem := range state.Problems {
		// Held rows have a table of their own.
		if problem.Kind != alert.Trap && problem.Kind != alert.Quarantine {
			l.Problems = append(l.Problems, render.Brief(problem.Fact()))
		}
		l.HasFailed = l.HasFailed || problem.Kind == alert.Failure
	}
	for _, group := range slices.Concat(state.Trap.Groups, state.Quarantine.Groups) {
		l.Held = append(l.Held, heldGroupOf(group, state.CheckedAt))
	}
	if sla > 0 {
		l.SLA = render.Span(sla)
	}
	for _, b := range state.Batches {
		l.Batches = append(l.Batches, batchOf(b, sla))
	}
	return l
}

func heldGroupOf(group held.Group, now time.Time) heldGroup {
	h := heldGroup{Place: badge{"trap", "Trap"}, Why: render.Brief(group.Why), Age: render.Span(now.Sub(group.Since)), Rows: group.Rows}
	if len(group.Rules) > 0 {
		h.Place, h.What = badge{"quarantine", "Quarantine"}, render.Brief("rule: "+strings.Join(group.Rules, ", "))
		return h
	}
	var values []string
	for _, cell := range group.Values {
		values = append(values, render.Brief(cell.Column)+": "+label(render.Cell(cell)))
	}
	h.What = strings.Join(values, ", ")
	return h
}

func batchOf(b status.Batch, sla time.Duration) batch {
	row := batch{Number: b.Number, Started: b.StartedAt.UTC().Format(timeLayout), Summary: render.Brief(b.Summary())}
	switch {
	case b.Status == sqlgen.Failed || b.Status == status.Dead:
		row.Result = badge{"fault", "Failed"}
	case b.Status == sqlgen.Running:
		row.Result = badge{"excluded", "Running"}
	case b.Status == sqlgen.Pending:
		row.Result = badge{"trap", "File pending"}
	case b.Mode == sqlgen.DiscardMode:
		row.Result = badge{"excluded", "Discard"}
	case b.Late:
		row.Result = badge{"fault", "Late"}
	default:
		row.Result = badge{"included", "Loaded"}
	}
	if delay := b.Delay(); delay > 0 {
		if row.Delay = render.Span(delay); sla > 0 {
			row.Bar = int(min(max(50*delay.Seconds()/sla.Seconds(), 1), 100))
		}
	}
	return row
}
