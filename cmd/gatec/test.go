package main

import (
	"github.com/spf13/cobra"

	"gatec/internal/review/trial"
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
		if err = flags.write(cmd, report); err == nil && report.Failed > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}
