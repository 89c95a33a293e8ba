// Command bench times gatec beside its peers, and prints a Markdown table.
//
//	go run ./internal/test/bench [flags] [CASE...]
//
// It makes each case's input, runs gatec and the peer in turn as whole processes, and checks every result.
// To add a case, write a function that returns a contest, and list it in cases.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"
)

// settings are the command's flags.
type settings struct {
	gatec, postgres, keep string
	runs                  int
	seed                  uint64
	scale                 float64
	timeout               time.Duration
}

func main() {
	measureIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string, stderr io.Writer) (s settings, patterns []string, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&s.gatec, "gatec", "", "the `binary` to time (default: build ./cmd/gatec)")
	flags.StringVar(&s.postgres, "postgres", "", "`URL` of a server on which to make databases (default: $GATEC_TEST_POSTGRES)")
	flags.StringVar(&s.keep, "keep", "", "make the input files under this `folder`, and leave them there")
	flags.IntVar(&s.runs, "runs", 3, "the least `number` of runs; quick cases get more")
	flags.Uint64Var(&s.seed, "seed", 1, "seed of the inputs")
	flags.Float64Var(&s.scale, "scale", 1, "multiply the size of each input by this")
	flags.DurationVar(&s.timeout, "timeout", 10*time.Minute, "give up on a process after this long")
	flags.Usage = func() {
		fmt.Fprint(stderr, "usage: go run ./internal/test/bench [flags] [CASE...]\n\nA CASE may be a pattern, such as 'prove*' or '*'. Without one, those marked * run.\n\n")
		listCases(stderr)
		fmt.Fprintln(stderr)
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return s, nil, err
	}
	if s.runs < 1 || s.scale <= 0 {
		return s, nil, errors.New("-runs and -scale must be above zero")
	}
	if s.postgres == "" { // Not the flag's default, as the help would print its password.
		s.postgres = os.Getenv("GATEC_TEST_POSTGRES")
	}
	return s, flags.Args(), nil
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, patterns, err := parseFlags(args, stderr)
	if err != nil {
		return err
	}
	chosen, err := chooseCases(patterns)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp(s.keep, "gatec-bench-")
	if err != nil {
		return err
	}
	if s.keep == "" {
		defer os.RemoveAll(root)
	}
	if root, err = filepath.Abs(root); err != nil {
		return err
	}
	if s.gatec, err = gatecBinary(ctx, s.gatec, root); err != nil {
		return err
	}
	printHeading(stdout, s)
	var failures []error
	for _, c := range chosen {
		result, err := runCase(ctx, c, &workspace{settings: s, dir: filepath.Join(root, c.name)})
		printRow(stdout, c, result, err)
		if err != nil && !errors.Is(err, errMissing) {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

func gatecBinary(ctx context.Context, given, root string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	path := filepath.Join(root, "gatec.exe")
	_, err := command{args: []string{"go", "build", "-o", path, "gatec/cmd/gatec"}, env: []string{"CGO_ENABLED=0"}}.output(ctx)
	return path, err
}
