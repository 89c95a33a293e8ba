package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatec/internal/render"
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

// textual is a result that can show itself as text.
type textual interface{ WriteText(io.Writer) error }

// write prints a result as JSON or as text.
func (f *sharedFlags) write(cmd *cobra.Command, result textual) error {
	if f.wantsJSON() {
		return render.JSON(cmd.OutOrStdout(), result)
	}
	return result.WriteText(cmd.OutOrStdout())
}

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
