package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// command is a process to run.
type command struct {
	args  []string
	dir   string
	env   []string
	stdin string
	// exit is the status that it must end with.
	exit int
}

// output runs c, untimed, and returns what it printed.
func (c command) output(ctx context.Context) (string, error) {
	stdout, _, err := c.execute(ctx)
	return stdout, err
}

func (c command) execute(ctx context.Context) (string, *os.ProcessState, error) {
	var stdout, stderr strings.Builder
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	process.Dir, process.Env, process.WaitDelay = c.dir, append(os.Environ(), c.env...), time.Second
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
	err := process.Run()
	if process.ProcessState == nil || ctx.Err() != nil {
		return "", nil, errors.Join(err, context.Cause(ctx))
	}
	if status := process.ProcessState.ExitCode(); status != c.exit {
		return "", nil, fmt.Errorf("%s ended with status %d, not %d:\n%.1000s%.1000s", filepath.Base(c.args[0]), status, c.exit, stderr.String(), stdout.String())
	}
	return stdout.String(), process.ProcessState, nil
}

type measurement struct {
	Time      time.Duration
	PeakBytes int64
	Stdout    string
	Error     string
}

type measureRequest struct {
	Args    []string
	Stdin   string
	Exit    int
	Timeout time.Duration
}

const measureArgument = "-measure-one-process"

// measure times c under a fresh copy of this program. A child's peak memory starts
// from its parent's, and this process has grown by making the inputs.
func (c command) measure(ctx context.Context, timeout time.Duration) (m measurement, err error) {
	self, err := os.Executable()
	if err != nil {
		return m, err
	}
	request, err := json.Marshal(measureRequest{Args: c.args, Stdin: c.stdin, Exit: c.exit, Timeout: timeout})
	if err != nil {
		return m, err
	}
	reply, err := command{args: []string{self, measureArgument}, dir: c.dir, env: c.env, stdin: string(request)}.output(ctx)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal([]byte(reply), &m); err != nil || m.Error == "" {
		return m, err
	}
	return m, errors.New(m.Error)
}

// measureIfAsked is the fresh copy's side of measure. It does not return if this process is one.
func measureIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != measureArgument {
		return
	}
	var request measureRequest
	err := json.NewDecoder(os.Stdin).Decode(&request)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(request.serve())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (r measureRequest) serve() measurement {
	ctx, cancel := context.WithTimeoutCause(context.Background(), r.Timeout, fmt.Errorf("no answer in %v", r.Timeout))
	defer cancel()
	start := time.Now()
	stdout, state, err := command{args: r.Args, stdin: r.Stdin, exit: r.Exit}.execute(ctx)
	if err != nil {
		return measurement{Error: err.Error()}
	}
	return measurement{Time: time.Since(start), PeakBytes: peakBytes(state), Stdout: stdout}
}
