package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by a release build, with -ldflags "-X main.version=…".
var version string

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gatec",
		Short: "Check, compile and run data feeds that have two gates",
		Long: `gatec moves rows from a source to a target through two gates. The source excludes the
values known to be unwanted, the target includes those known to be wanted, and anything
new waits in the trap until someone decides.

Exit codes: 0 done, 1 findings, 2 could not do the job.`,
		Example: `  gatec lint specs
  gatec diff --against main`,
		Version:           currentVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: prepareConnections,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	addGroup(root, "Write specs",
		newDecideCommand(),
		newFmtCommand(),
		newImportCommand(),
		newInitCommand(),
		newLSPCommand(),
		newPinCommand(),
	)
	addGroup(root, "Check and review them",
		newDiffCommand(),
		newDriftCommand(),
		newExplainCommand(),
		newLintCommand(),
		newTestCommand(),
	)
	addGroup(root, "Move rows",
		newBuildCommand(),
		newMigrateCommand(),
		newRunCommand(),
	)
	addGroup(root, "Watch feeds",
		newQuarantineCommand(),
		newReconcileCommand(),
		newReportCommand(),
		newStatusCommand(),
		newTrapCommand(),
	)
	addWaitFlags(root)
	return root
}

// addGroup adds commands under a heading of --help.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, cmd := range commands {
		cmd.GroupID = heading
	}
	root.AddCommand(commands...)
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
