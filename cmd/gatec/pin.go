package main

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/review/pin"
)

func newPinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pin [path]",
		Short: "Record the sources' columns and keys in sources.lock",
		Long: `Write each source's columns, types, nullability, collations and unique keys to sources.lock,
at the project's root. It reads no row, and records no host or user.

With that file, lint checks the specs against the sources without a database, build writes
typed SQL, and diff shows how the sources changed.`,
		Example: `  gatec pin
  gatec pin --check
  gatec pin --feed invoices --conn erp=postgres://reader@erp.internal/erp`,
	}
	flags, connections, options := addSharedFlags(cmd), addConnectionFlags(cmd), pin.Options{}
	cmd.Flags().BoolVar(&options.Check, "check", false, "write nothing, and exit 1 if a source differs from the file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		specs, err := flags.compile(pathOf(args))
		if err != nil {
			return err
		}
		options.Prune = len(flags.feeds) == 0 && !isLoneSpec(pathOf(args))
		if options.Prune && !options.Check {
			// Nothing of the old file is kept, so it may be damaged.
			specs.findings = slices.DeleteFunc(specs.findings, isInLock)
		}
		if err := flags.refuseErrors(cmd, specs.findings); err != nil {
			return err
		}
		if options.Book, err = connections.book(specs.project); err != nil {
			return err
		}
		result, err := pin.Feeds(cmd.Context(), specs.project, specs.feeds, options)
		if err != nil {
			return err
		}
		if err = flags.write(cmd, result); err == nil && options.Check && len(result.Changes) > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}

func isInLock(f finding.Finding) bool { return filepath.Base(f.Range.Source.Path) == compiler.LockFile }

// isLoneSpec reports whether a path is a spec outside any project, which shares its lock with those beside it.
func isLoneSpec(path string) bool {
	_, inProject := compiler.FindRoot(compiler.Disk{}, filepath.Dir(path))
	return filepath.Ext(path) == compiler.Extension && !inProject
}
