package store

import (
	"context"
	"errors"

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
	found, err := t.Inspect(ctx)
	if err != nil {
		return err
	}
	if judged, ok := t.SQL.Judged(leftovers); ok && found.Tables[sqlgen.RowsRole].Exists() {
		if found.Version < sqlgen.FormatVersion {
			return errors.New(sqlgen.HalfApplied)
		}
		columns, err := connector.Describe(ctx, t.DB, judged)
		if err != nil {
			return err
		}
		if err := t.RunNeeded(ctx, t.SQL.Finish(func(c *compiler.Column) bool {
			_, has := columns.Find(c.Name)
			return has
		})); err != nil {
			return err
		}
	}
	return t.Run(ctx, t.SQL.DropLeftovers(leftovers))
}

// Undecided is what is known of a batch that stopped on an engine without transactions.
const Undecided = "the target has the whole batch or none of it, and the next run will log which"

// RunNeeded asks once which steps have work to do, where a statement is slow even if it has none.
func (t *Target) RunNeeded(ctx context.Context, steps []sqlgen.Step) error {
	query, canTell := sqlgen.Needed(steps)
	if !canTell {
		return t.Run(ctx, steps...)
	}
	answers, err := t.DB.Query(ctx, query).All()
	for i, step := range steps {
		if err == nil && connector.IsTrue(answers[0][i]) {
			err = t.Run(ctx, step)
		}
	}
	return err
}
