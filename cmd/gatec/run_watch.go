package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/internal/ops/alert"
	"gatec/internal/render"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
)

// watchFlags are --watch and --every.
type watchFlags struct {
	isOn  bool
	every time.Duration
}

func addWatchFlags(cmd *cobra.Command) *watchFlags {
	flags := &watchFlags{}
	cmd.Flags().BoolVar(&flags.isOn, "watch", false, "keep running, and load each change as it comes")
	cmd.Flags().DurationVar(&flags.every, "every", 5*time.Second, "with --watch, how often to run a feed that reads no change log")
	return flags
}

func (f *watchFlags) check(cmd *cobra.Command) error {
	if !f.isOn && cmd.Flags().Changed("every") {
		return errors.New("--every needs --watch")
	}
	if f.every <= 0 {
		return errors.New("--every must be more than zero")
	}
	for _, name := range []string{"full", "dry-run", "allow-deletes", "allow-held", "accept-source", "accept-stale", "fail-on"} {
		if f.isOn && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for a single run, which may be made beside a watch; leave it or --watch out", name)
		}
	}
	return nil
}

// watchReport tells of each batch that changes something, and of a feed's trouble when that starts, changes or ends.
type watchReport struct {
	cmd       *cobra.Command
	wantsJSON bool
	alerts    *alerter
	options   runner.Options

	troubles   map[*compiler.Feed][]string
	lastErrors map[*compiler.Feed]string
	// posts keeps a slow webhook from delaying the feeds.
	posts chan func()
}

func (r *watchReport) watch(feeds []*compiler.Feed, every time.Duration) {
	const backlog = 1000
	r.troubles, r.posts = map[*compiler.Feed][]string{}, make(chan func(), backlog)
	r.lastErrors = map[*compiler.Feed]string{}
	var posting sync.WaitGroup
	posting.Go(func() {
		for post := range r.posts {
			post()
		}
	})
	r.options.Progress = &progress{w: r.cmd.ErrOrStderr()}
	runner.Watch(r.cmd.Context(), feeds, r.options, every, r.add)
	close(r.posts)
	posting.Wait()
}

func (r *watchReport) add(feed *compiler.Feed, result store.Result) {
	name, before := render.Safe(feed.Name), r.troubles[feed]
	for _, notice := range result.Notices {
		r.cmd.PrintErrf("note: %s: %s\n", name, render.Safe(notice))
	}
	var troubles []string
	tell := func(trouble, line string) {
		troubles = append(troubles, trouble)
		if !slices.Contains(before, trouble) {
			r.cmd.PrintErrln(line)
		}
	}
	if result.Err != nil {
		// Other words for a failure are printed, but are no new state.
		if result.Error != r.lastErrors[feed] {
			r.cmd.PrintErrf("error: %s: %s\n", name, render.Safe(result.Err.Error()))
		}
		troubles = []string{string(alert.Failure)}
	} else {
		for _, a := range alert.Of(feed, result) {
			tell(string(a.Kind), fmt.Sprintf("alert: %s: %s", name, a.Message))
		}
	}
	r.lastErrors[feed], r.troubles[feed] = result.Error, troubles
	r.print(name, result, !slices.Equal(before, troubles))
	if slices.Equal(before, troubles) {
		return
	}
	if len(troubles) == 0 {
		r.cmd.PrintErrf("note: %s: all is well again\n", name)
	}
	isNews := slices.ContainsFunc(troubles, func(trouble string) bool { return !slices.Contains(before, trouble) })
	if isNews && r.alerts.webhook != nil {
		r.posts <- func() {
			r.alerts.send(alert.NewMessage([]alert.Notice{alert.NoticeOf(r.cmd.Context(), feed, result, r.options.Book)}))
		}
	}
}

func (r *watchReport) print(name string, result store.Result, isNewState bool) {
	if result.IsEmpty || result.Err != nil && !isNewState {
		return
	}
	if r.wantsJSON {
		_ = json.NewEncoder(r.cmd.OutOrStdout()).Encode(result)
	} else if result.Err == nil {
		fmt.Fprintf(r.cmd.OutOrStdout(), "%s: %s\n", name, describeResult(result))
	}
	(&runReport{cmd: r.cmd, wantsJSON: r.wantsJSON}).addFiles(name, result.Files)
}
