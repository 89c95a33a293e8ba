package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/internal/run/connector"
	"gatec/sqlgen"
	"gatec/sqlgen/dialect"
)

// An engine that cannot undo a change to a table gets the steps written down first. One statement then commits
// the target to them, and from there on whoever next has the target's lock takes those that are left.

// takeSteps takes all of the steps or none. The preparation must change nothing that a run would notice.
func (t *Target) takeSteps(ctx context.Context, preparation, steps []sqlgen.Step) error {
	d := t.DB.Dialect()
	if d.Capabilities().Transactions == dialect.Transactional {
		return connector.RunPolitely(ctx, t.DB, slices.Concat([]sqlgen.Step{sqlgen.Begin(d)}, preparation, steps, []sqlgen.Step{sqlgen.Commit(d)})...)
	}
	journal, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	preparation = append(preparation, t.SQL.Remember(sqlgen.ChangeTopic, string(journal)), t.SQL.MarkProgress(0))
	if err := connector.RunPolitely(ctx, t.DB, preparation...); err != nil {
		return err
	}
	return t.takeStepsFrom(ctx, steps, 0)
}

func (t *Target) takeStepsFrom(ctx context.Context, steps []sqlgen.Step, done int) error {
	for ; done < len(steps); done++ {
		err := connector.RunPolitely(ctx, t.DB, steps[done])
		if err == nil && t.afterStep != nil {
			err = t.afterStep(done)
		}
		if err == nil && done+1 < len(steps) {
			err = t.Run(ctx, t.SQL.MarkProgress(done+1))
		}
		if err != nil {
			return fmt.Errorf("the migration has begun, and the next migrate or run finishes it: %w", err)
		}
	}
	return nil
}

// stoppedChange says that a migration was committed to, and has steps left.
type stoppedChange struct {
	// target has the name that the steps are stored under.
	target *Target
	mark   string
}

func (s *stoppedChange) Error() string {
	return s.target.NameOf(s.target.SQL.View()) + " is being migrated; if that was stopped, gatec migrate or gatec run finishes it"
}

func (s *stoppedChange) finish(ctx context.Context) error {
	memories, err := s.target.Memories(ctx, Existing{HasShared: true})
	if err != nil {
		return err
	}
	var steps []sqlgen.Step
	done, err := strconv.Atoi(strings.TrimPrefix(s.mark, sqlgen.MigratingMark))
	if err == nil {
		err = json.Unmarshal([]byte(memories[sqlgen.ChangeTopic]), &steps)
	}
	if err != nil {
		return fmt.Errorf("the record of a stopped migration, in %s, is damaged; restore it: %w", sqlgen.MemoryTable, err)
	}
	return s.target.takeStepsFrom(ctx, steps, done)
}
