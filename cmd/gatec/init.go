package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatec/render"
	"gatec/scaffold"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [dir]",
		Short: "Write a small project that runs as it is",
		Long: `Write a project with one feed, from a CSV file into SQLite. It needs no database server.
If one of its files is already there, nothing is written.`,
		Example: `  gatec init shop
  cd shop && gatec run`,
		Args: cobra.MaximumNArgs(1),
	}
	var format formatFlag
	format.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		files, err := scaffold.Starter()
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
		cmd.PrintErr(`
Next, in that folder:
  gatec lint    prove that the two gates agree
  gatec run     load build/dwh.db
  gatec trap    see the order from a country that nobody has decided on
`)
		return nil
	}
	return cmd
}
