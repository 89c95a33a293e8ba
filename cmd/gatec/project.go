package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/finding"
	"gatec/lang"
	"gatec/lint"
	"gatec/render"
)

// sharedFlags are --feed and --format.
type sharedFlags struct {
	feeds  []string
	format formatFlag
}

// addSharedFlags gives a command its [path], unless it has Args of its own, --feed, and --format with text, json and any more formats.
func addSharedFlags(cmd *cobra.Command, moreFormats ...render.Format) *sharedFlags {
	flags := &sharedFlags{}
	if cmd.Args == nil {
		cmd.Args = cobra.MaximumNArgs(1)
	}
	cmd.Flags().StringArrayVar(&flags.feeds, "feed", nil, "only the feed with this `name` (may be repeated)")
	_ = cmd.RegisterFlagCompletionFunc("feed", func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return feedNamesAt(pathOf(args)), cobra.ShellCompDirectiveNoFileComp
	})
	flags.format.addTo(cmd, moreFormats...)
	return flags
}

// wantsJSON reports whether the result is to be written with render.JSON.
func (f *sharedFlags) wantsJSON() bool { return f.format.Format == render.JSONText }

// formatFlag is a --format that takes only the formats of its command.
type formatFlag struct {
	render.Format
	allowed []string
}

func (f *formatFlag) addTo(cmd *cobra.Command, moreFormats ...render.Format) {
	f.Format = render.Text
	for _, format := range append([]render.Format{render.Text, render.JSONText}, moreFormats...) {
		f.allowed = append(f.allowed, string(format))
	}
	cmd.Flags().Var(f, "format", "output format: "+strings.Join(f.allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(f.allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (f *formatFlag) String() string { return string(f.Format) }

func (f *formatFlag) Type() string { return "format" }

func (f *formatFlag) Set(name string) error {
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("the formats are %s", strings.Join(f.allowed, ", "))
	}
	f.Format = render.Format(name)
	return nil
}

// pathOf returns a command's [path].
func pathOf(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// loaded is a project, the feeds that --feed chose, and what is wrong with them.
type loaded struct {
	project  *compiler.Project
	feeds    []*compiler.Feed
	findings []finding.Finding
}

// loadClean loads and lints the project at a path. If there are errors, it shows them and returns errFindings.
func (f *sharedFlags) loadClean(cmd *cobra.Command, path string) (*compiler.Project, []*compiler.Feed, error) {
	result, err := f.lint(cmd.Context(), path)
	if err != nil {
		return nil, nil, err
	}
	return result.project, result.feeds, f.refuseErrors(cmd, result.findings)
}

// refuseErrors shows the errors among some findings, and returns errFindings if there are any.
func (f *sharedFlags) refuseErrors(cmd *cobra.Command, findings []finding.Finding) error {
	failures := lint.Errors(findings)
	if len(failures) == 0 {
		return nil
	}
	w := cmd.ErrOrStderr()
	if f.wantsJSON() {
		w = cmd.OutOrStdout()
	}
	if err := (render.Report{Findings: failures}).Write(w, f.format.Format); err != nil {
		return err
	}
	cmd.PrintErrf("gatec: the spec has %s, so nothing was done\n", render.Count(len(failures), "error"))
	return errFindings
}

func (f *sharedFlags) lint(ctx context.Context, path string) (loaded, error) {
	return interruptibly(ctx, func() (loaded, error) {
		result, err := f.compile(path)
		if err == nil {
			result.findings = lint.Project(result.project, result.feeds, result.findings)
		}
		return result, err
	})
}

func (f *sharedFlags) compile(path string) (result loaded, err error) {
	// This comes of a space in place of the = in --conn, and "cannot read" would print the password.
	if strings.Contains(path, "://") {
		return result, errors.New("the path is a URL (it is not shown, as it may hold a password); a connection is given as --conn NAME=URL")
	}
	if result.project, result.findings, err = compiler.Load(path); err != nil {
		return result, err
	}
	// A syntax error may be why a feed is missing, and is then the better thing to report.
	if result.feeds, err = chooseFeeds(result.project.Feeds, f.feeds); err != nil && lint.HasErrors(result.findings) {
		result.feeds, err = result.project.Feeds, nil
	}
	return result, err
}

// chooseFeeds returns the feeds with the given names, in their own order, or all of them if no name is given.
func chooseFeeds(feeds []*compiler.Feed, names []string) ([]*compiler.Feed, error) {
	if len(names) == 0 {
		return feeds, nil
	}
	return slices.DeleteFunc(slices.Clone(feeds), func(feed *compiler.Feed) bool { return !slices.Contains(names, feed.Name) }),
		requireNames("feed", names, feedNames(feeds))
}

// requireNames fails on the first name that is not among the known ones.
func requireNames(kind string, names, known []string) error {
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if strings.Contains(name, "://") {
			return fmt.Errorf("a URL stands in place of a %s's name (it is not shown, as it may hold a password)", kind)
		}
		if nearest, ok := lang.Nearest(name, slices.Values(known)); ok {
			return fmt.Errorf("there is no %s %q; did you mean %q?", kind, name, nearest)
		}
		return fmt.Errorf("there is no %s %q", kind, name)
	}
	return nil
}

func feedNames(feeds []*compiler.Feed) []string {
	names := make([]string, len(feeds))
	for i, feed := range feeds {
		names[i] = feed.Name
	}
	return names
}

// feedNamesAt completes a feed's name, so it reports no errors.
func feedNamesAt(path string) []string {
	project, _, err := compiler.Load(path)
	if err != nil {
		return nil
	}
	return feedNames(project.Feeds)
}

// interruptibly does work on specs, which changes nothing and so may be abandoned on Ctrl-C.
func interruptibly[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = relaxed(work)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

// relax makes collections fewer, as in work on specs each would find most of the heap still in use.
// Runs keep the usual pace, and their small heap.
func relax() (previousPercent int) {
	const relaxedGCPercent = 400
	return debug.SetGCPercent(relaxedGCPercent)
}

func relaxed[T any](work func() (T, error)) (T, error) {
	defer debug.SetGCPercent(relax())
	return work()
}
