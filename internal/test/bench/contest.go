package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// errMissing marks a program or server that this machine lacks. It is reported, and is no failure.
var errMissing = errors.New("missing")

func needProgram(name string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("%s is %w", name, errMissing)
	}
	return nil
}

// contest is one job for gatec and for its peer, which may have no commands.
type contest struct {
	work        string
	gatec, peer entrant
}

// entrant is one way to do the job. Each of its functions may be nil, and none is timed.
type entrant struct {
	name string
	// control runs once. It shows that the program does the work, by having it find a planted fault.
	control func() error
	// before sets the scene for each run.
	before func() error
	// commands run in order, and their times add up.
	commands []command
	// check judges each run by what its commands printed, and what they left.
	check func(stdout string) error
	// timeOfPart reads, from what the commands printed, the time of the only part that counts.
	timeOfPart func(stdout string) (time.Duration, error)
	// rows, if not 0, is how many a run moves.
	rows int
}

// tally holds an entrant's runs.
type tally struct {
	times []time.Duration
	peak  int64
	rows  int
	// absent says why there are none.
	absent error
}

func (t tally) median() time.Duration {
	sorted := slices.Sorted(slices.Values(t.times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

type result struct {
	work, peerName string
	gatec, peer    tally
}

func runCase(ctx context.Context, c benchCase, w *workspace) (r result, err error) {
	defer func() { err = errors.Join(err, w.close()) }()
	job, err := c.prepare(ctx, w)
	if err != nil {
		return r, err
	}
	r.work, r.peerName = job.work, job.peer.name
	entrants, tallies := []entrant{job.gatec}, []*tally{&r.gatec, &r.peer}
	if len(job.peer.commands) > 0 {
		if r.peer.absent = needProgram(job.peer.commands[0].args[0]); r.peer.absent == nil {
			entrants = append(entrants, job.peer)
		}
	}
	// The median of a few quick runs is mostly noise, so those get more.
	const quick, mostPerRun = 500 * time.Millisecond, 10
	start := time.Now()
	for round := 0; round < w.runs || round < mostPerRun*w.runs && w.runs > 1 && time.Since(start) < quick*time.Duration(w.runs); round++ {
		for i, e := range entrants {
			if err := e.runOnce(ctx, w.timeout, tallies[i]); err != nil {
				return r, fmt.Errorf("%s: %w", e.name, err)
			}
		}
	}
	return r, nil
}

func (e entrant) runOnce(ctx context.Context, timeout time.Duration, t *tally) error {
	if e.control != nil && len(t.times) == 0 {
		if err := e.control(); err != nil {
			return fmt.Errorf("with a planted fault: %w", err)
		}
	}
	if e.before != nil {
		if err := e.before(); err != nil {
			return err
		}
	}
	var total time.Duration
	var stdout string
	for _, c := range e.commands {
		m, err := c.measure(ctx, timeout)
		if err != nil {
			return err
		}
		total, t.peak, stdout = total+m.Time, max(t.peak, m.PeakBytes), stdout+m.Stdout
	}
	if e.timeOfPart != nil {
		var err error
		if total, err = e.timeOfPart(stdout); err != nil {
			return err
		}
	}
	t.times, t.rows = append(t.times, total), e.rows
	if e.check == nil {
		return nil
	}
	return e.check(stdout)
}

// expect is the usual check.
func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("wrong %s: got %+v, want %+v", what, got, want)
	}
	return nil
}
