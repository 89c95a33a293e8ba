// Command gatec checks, compiles and runs data feeds that have two gates.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"gatec/internal/render"
	"gatec/internal/run/address"
)

// The exit codes.
const (
	exitDone     = 0
	exitFindings = 1
	exitFailed   = 2
)

// errFindings ends a command that has done its job and reported something that needs a person.
var errFindings = errors.New("findings")

func main() { os.Exit(execute()) }

func execute() int {
	// The first Ctrl-C asks the command to stop cleanly. A second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	switch err := newRootCommand().ExecuteContext(ctx); {
	case err == nil:
		return exitDone
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "gatec: interrupted")
		return exitFailed
	default:
		fmt.Fprintln(os.Stderr, "gatec:", render.SafeLines(address.Conceal(err.Error())))
		return exitFailed
	}
}
