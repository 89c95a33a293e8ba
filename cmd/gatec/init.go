package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatec/internal/edit/draft"
	"gatec/internal/edit/scaffold"
	"gatec/internal/render"
)

const starterSteps = `  gatec lint    prove that the two gates agree
  gatec run     load build/dwh.db
  gatec trap    see the order from a country that nobody has decided on
`

type initResult struct {
	Files   []string `json:"files"`
	LeftOut []string `json:"left_out,omitempty"`
	next    string
}

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [dir]",
		Short: "Write a small project, or draft feeds from tables",
		Long: `Write a project with one feed, from a CSV file into SQLite. It needs no database server.
If one of its files is already there, nothing is written.

With --from, draft a feed from each table that you name: its columns, its key, and a domain for a column
with few values. The draft decides nothing, so lint then lists the values to decide. In a project that
exists, the feeds are added to it.`,
		Example: `  gatec init shop
  cd shop && gatec run
  gatec init crm --from postgres://me@localhost/crm --table sales.invoices --gate country
  gatec init crm --from postgres://me@localhost/crm --schema sales
  gatec init codes --from codes.csv --encoding windows-1252`,
		Args: cobra.MaximumNArgs(1),
	}
	var format formatFlag
	format.addTo(cmd)
	var request draft.Request
	drafting := draftFlags(&request)
	cmd.Flags().AddFlagSet(drafting)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var result initResult
		request.Dir = pathOf(args)
		if anyIsGiven(drafting) {
			result, err = writeDraft(cmd.Context(), request)
		} else {
			result, err = writeStarter(request.Dir)
		}
		if err != nil {
			return err
		}
		if format.Format == render.JSONText {
			return render.JSON(cmd.OutOrStdout(), result)
		}
		for _, path := range result.Files {
			fmt.Fprintln(cmd.OutOrStdout(), "wrote", render.SafeLines(path))
		}
		for _, sentence := range result.LeftOut {
			cmd.PrintErrln("left out:", render.Safe(sentence))
		}
		cmd.PrintErr("\nNext, in that folder:\n", result.next)
		return nil
	}
	return cmd
}

func writeStarter(dir string) (initResult, error) {
	files, err := scaffold.Starter()
	if err != nil {
		return initResult{}, err
	}
	written, err := scaffold.Write(dir, files)
	return initResult{Files: written, next: starterSteps}, err
}
