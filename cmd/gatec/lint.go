package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gatec/compiler/finding"
	"gatec/internal/render"
	"gatec/internal/review/deployed"
	"gatec/lint"
)

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [path]",
		Short: "Prove that the two gates of each feed agree",
		Long: `Prove that each known row is either excluded or included, and that no clause decides
about a value that nobody has seen. Prove too that each deployed file of SQL keeps just the rows
that its half says. Exits 1 if there are errors.`,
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
		proved, err := interruptibly(cmd.Context(), func() ([]finding.Finding, error) { return deployed.Files(result.feeds), nil })
		if err != nil {
			return err
		}
		result.findings = append(result.findings, proved...)
		report := render.Report{Findings: result.findings, Feeds: feedNames(result.feeds), Strict: *strict, Version: currentVersion()}
		if err := report.Write(cmd.OutOrStdout(), flags.format.Format); err != nil {
			return err
		}
		if flags.format.Format == render.Text {
			fmt.Fprintln(cmd.OutOrStdout(), report.Summary())
		}
		if at := slices.IndexFunc(proved, func(f finding.Finding) bool { return f.Code == finding.Syntax }); at >= 0 {
			return fmt.Errorf("%s: deployed SQL does not parse, so it was not checked", render.PlaceOf(proved[at].Range))
		}
		if lint.HasErrors(result.findings) || *strict && len(result.findings) > 0 {
			return errFindings
		}
		return nil
	}
	return cmd
}
