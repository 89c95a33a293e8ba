package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatec/internal/render"
	"gatec/lint"
)

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [path]",
		Short: "Prove that the two gates of each feed agree",
		Long: `Prove that each known row is either excluded or included, and that no clause decides
about a value that nobody has seen. Exits 1 if there are errors.`,
		Example: `  gatec lint
  gatec lint specs --feed invoices --strict
  gatec lint --format sarif > gatec.sarif`,
	}
	flags := addSharedFlags(cmd, render.GitHub, render.SARIF, render.JUnit)
	strict := cmd.Flags().Bool("strict", false, "exit 1 on warnings too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		putOffFirstCollection()
		result, err := flags.lint(cmd.Context(), pathOf(args))
		if err != nil {
			return err
		}
		report := render.Report{Findings: result.findings, Feeds: feedNames(result.feeds), Strict: *strict, Version: currentVersion()}
		if err := report.Write(cmd.OutOrStdout(), flags.format.Format); err != nil {
			return err
		}
		if flags.format.Format == render.Text {
			fmt.Fprintln(cmd.OutOrStdout(), report.Summary())
		}
		if lint.HasErrors(result.findings) || *strict && len(result.findings) > 0 {
			return errFindings
		}
		return nil
	}
	return cmd
}
