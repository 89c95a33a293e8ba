package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/review/explain"
	"gatec/lint"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain FEED COL=VALUE...",
		Short: "Say what happens to one row, and why",
		Long: `Say what happens to one row, and which clause or rule decided. Omitted columns get values
that stand in the row's way as little as possible. The value null is a null; a value in
double quotes is a string with Go's escapes. No connection is used.`,
		Example: `  gatec explain invoices country=France
  gatec explain -C specs invoices country=Wales amount=-5 postcode=null`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("explain takes a feed's name and at least one COL=VALUE")
			}
			return nil
		},
	}
	flags := &sharedFlags{}
	flags.format.addTo(cmd)
	path := cmd.Flags().StringP("project", "C", ".", "the project's `path`")
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return feedNamesAt(*path), cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A gap or an overlap does not stop it, as that is when a row most needs explaining.
		flags.feeds = args[:1]
		result, err := flags.compile(*path)
		if err == nil {
			err = flags.refuseErrors(cmd, lint.Within(result.project, result.feeds, result.findings))
		}
		if err != nil {
			return err
		}
		explanation, err := explainRow(cmd, result.feeds[0], args[1:])
		if err != nil {
			return err
		}
		return flags.write(cmd, explanation)
	}
	return cmd
}

func explainRow(cmd *cobra.Command, feed *compiler.Feed, arguments []string) (*explain.Explanation, error) {
	// A private column may be given, so that the columns computed from it are worked out.
	cells, err := parseCells(&compiler.Feed{Columns: feed.Declared()}, arguments)
	if err != nil {
		return nil, err
	}
	given := map[*compiler.Column]value.Value{}
	for _, cell := range cells {
		if _, repeated := given[cell.Column]; repeated {
			return nil, fmt.Errorf("column %s is given twice", cell.Column.Name)
		}
		given[cell.Column] = cell.Value
	}
	return explain.Row(cmd.Context(), feed, given)
}
