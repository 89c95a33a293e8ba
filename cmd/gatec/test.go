package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gatec/render"
	"gatec/trial"
)

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [path]",
		Short: "Run the spec's test blocks",
		Long: `Run each row of each test block through the feed's generated SQL, on the embedded SQLite.
No connection is used. Exits 1 if a row does not get the outcome that it expects.`,
		Example: `  gatec test
  gatec test specs --feed invoices`,
	}
	flags := addSharedFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, feeds, err := flags.loadClean(cmd, pathOf(args))
		if err != nil {
			return err
		}
		report, err := relaxed(func() (trial.Report, error) { return trial.Test(cmd.Context(), feeds) })
		if err != nil {
			return err
		}
		if flags.wantsJSON() {
			err = render.JSON(cmd.OutOrStdout(), report)
		} else {
			writeTests(cmd.OutOrStdout(), report)
		}
		if err == nil && report.Failed > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}

func writeTests(w io.Writer, report trial.Report) {
	paint := render.PainterFor(w)
	for _, test := range report.Tests {
		if test.Passed {
			fmt.Fprintf(w, "%s    %s: %s\n", paint(render.Green, "ok"), render.Safe(test.Feed), render.Safe(test.Name))
			continue
		}
		fmt.Fprintf(w, "%s  %s: %s\n", paint(render.Red, "FAIL"), render.Safe(test.Feed), render.Safe(test.Name))
		for _, f := range test.Failures {
			fmt.Fprintln(w, render.Safe(fmt.Sprintf("      %s:%d:%d: expected %s, got %s", f.File, f.Line, f.Column, f.Expected, f.Got)))
		}
	}
	fmt.Fprintf(w, "%d passed, %d failed\n", report.Passed, report.Failed)
}
