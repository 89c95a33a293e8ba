package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatec/internal/edit/scaffold"
	"gatec/internal/render"
)

const starterSteps = `  gatec lint    prove that the two gates agree
  gatec run     load build/dwh.db
  gatec trap    see the order from a country that nobody has decided on
`

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [dir]",
		Short: "Write a small project, or draft one from a table",
		Long: `Write a project with one feed, from a CSV file into SQLite. It needs no database server.
If one of its files is already there, nothing is written.

With --from, draft the feed from a table that exists: its columns, its key, and a domain for a column
with few values. The draft decides nothing, so lint then lists the values to decide.`,
		Example: `  gatec init shop
  cd shop && gatec run
  gatec init crm --from postgres://me@localhost/crm --table sales.invoices --gate country
  gatec init codes --from codes.csv`,
		Args: cobra.MaximumNArgs(1),
	}
	var format formatFlag
	format.addTo(cmd)
	drafting := addDraftFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := scaffold.Starter()
		next := starterSteps
		if drafting.areGiven(cmd) {
			files, next, err = drafting.files(cmd.Context(), pathOf(args))
		}
		if err != nil {
			return err
		}
		written, err := scaffold.Write(pathOf(args), files)
		if err != nil {
			return err
		}
		if format.Format == render.JSONText {
			return render.JSON(cmd.OutOrStdout(), map[string][]string{"files": written})
		}
		for _, path := range written {
			fmt.Fprintln(cmd.OutOrStdout(), "wrote", render.SafeLines(path))
		}
		cmd.PrintErr("\nNext, in that folder:\n", next)
		return nil
	}
	return cmd
}
