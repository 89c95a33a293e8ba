package runner

import (
	"context"
	"errors"
	"time"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// clearLeftovers deals with the scratch tables of a load that stopped on an engine without transactions.
// If that load had changed the target, they hold what it still had to do. The caller has the lock.
func (t *Target) clearLeftovers(ctx context.Context) error {
	if !t.SQL.Autocommits() {
		return nil
	}
	var leftovers []string
	err := t.DB.Query(ctx, t.SQL.Leftovers())(func(row connector.Row) error {
		leftovers = append(leftovers, row[0].Text)
		return nil
	})
	if err != nil || len(leftovers) == 0 {
		return err
	}
	found, err := t.survey(ctx)
	if err != nil {
		return err
	}
	if judged, ok := t.SQL.Judged(leftovers); ok && found.tables[0].Exists() {
		columns, err := connector.Describe(ctx, t.DB, judged)
		if err != nil {
			return err
		}
		if err := t.runNeeded(ctx, t.SQL.Finish(func(c *compiler.Column) bool {
			_, has := columns.Find(c.Name)
			return has
		})); err != nil {
			return err
		}
	}
	return t.run(ctx, t.SQL.DropLeftovers(leftovers))
}

// tidy does at once, for a run that has failed, what the next would otherwise do.
func (j *job) tidy(ctx context.Context) error {
	const timeout, patience = 2 * time.Minute, 30 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if err := j.openTarget(ctx, connector.Update); err != nil {
		return err
	}
	return j.target.Lock(ctx, patience, func() {})
}

// Undecided is what is known of a batch that stopped on an engine without transactions.
const Undecided = "the target has the whole batch or none of it, and the next run will log which"

// undecided is the error of a run that stopped while it changed the target, and could not learn how far it got.
type undecided struct{ error }

func (e undecided) Error() string {
	cause := e.error.Error()
	if errors.Is(e.error, errInterrupted) {
		cause = "the run was interrupted"
	}
	return cause + "; " + Undecided
}

// runNeeded asks once which steps have work to do, where a statement is slow even if it has none.
func (t *Target) runNeeded(ctx context.Context, steps []sqlgen.Step) error {
	query := sqlgen.Needed(steps)
	if query == "" {
		return t.run(ctx, steps...)
	}
	answers, err := t.DB.Query(ctx, query).All()
	for i, step := range steps {
		if err == nil && connector.IsTrue(answers[0][i]) {
			err = t.run(ctx, step)
		}
	}
	return err
}
