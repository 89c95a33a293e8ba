package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"gatec/drift"
	"gatec/lint"
	"gatec/render"
)

func newDriftCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drift [path]",
		Short: "Show what each half does with each known value",
		Long: `Show what the exclude and include halves do with each known value. Rows in a gap are
trapped; rows in an overlap are lost, as the target wants them and the source holds them
back. Exits 1 if there are any.`,
		Example: `  gatec drift --feed invoices
  gatec drift --source-at v41 --target-at v42`,
	}
	flags := addSharedFlags(cmd)
	source, target := &projectVersion{role: "source"}, &projectVersion{role: "target"}
	addRefFlag(cmd, &source.ref, "source-at", "take the exclude halves from this git `ref`")
	addRefFlag(cmd, &target.ref, "target-at", "take the include halves from this git `ref`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source.path, target.path = pathOf(args), pathOf(args)
		report, err := interruptibly(cmd.Context(), func() (drift.Report, error) { return judgeVersions(cmd, flags, source, target) })
		if err != nil {
			return err
		}
		if flags.wantsJSON() {
			err = render.JSON(cmd.OutOrStdout(), report)
		} else {
			err = report.WriteText(cmd.OutOrStdout())
		}
		if err == nil && report.HasDrift() {
			return errFindings
		}
		return err
	}
	return cmd
}

// judgeVersions loads both versions, and leaves the chosen feeds in each.
func judgeVersions(cmd *cobra.Command, flags *sharedFlags, source, target *projectVersion) (report drift.Report, err error) {
	if source.ref == "" && target.ref == "" {
		if source.loaded, err = flags.compile(source.path); err == nil {
			err = flags.refuseErrors(cmd, lint.Within(source.project, source.feeds, source.findings))
		}
		target.loaded = source.loaded
	} else {
		loadVersions(cmd.Context(), source, target)
		if err = errors.Join(source.check(cmd), target.check(cmd)); err == nil {
			// A feed may be in one version only.
			source.feeds, _ = chooseFeeds(source.project.Feeds, flags.feeds)
			target.feeds, _ = chooseFeeds(target.project.Feeds, flags.feeds)
			err = requireNames("feed", flags.feeds, feedNames(slices.Concat(source.project.Feeds, target.project.Feeds)))
		}
	}
	if err != nil {
		return report, err
	}
	return drift.Between(source.feeds, target.feeds), nil
}
