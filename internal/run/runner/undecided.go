package runner

import (
	"context"
	"errors"
	"time"

	"gatec/internal/run/connector"
	"gatec/internal/run/store"
)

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

// undecided is the error of a run that stopped while it changed the target, and could not learn how far it got.
type undecided struct{ error }

func (e undecided) Unwrap() error { return e.error }

func (e undecided) Error() string {
	cause := e.error.Error()
	if errors.Is(e.error, errInterrupted) {
		cause = "the run was interrupted"
	}
	return cause + "; " + store.Undecided
}
