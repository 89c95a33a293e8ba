package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gatec/internal/edit/rewrite"
	"gatec/internal/ops/report"
	"gatec/internal/render"
	"gatec/lint"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [path] --out FILE",
		Short: "Write one HTML page that shows each feed's gates",
		Long: `Write a page with each feed's flow, values, rules and owners. It stands alone, and makes no
network requests. With --live, read the targets too, for counts, held rows and the latest batches.`,
		Example: `  gatec report --out gates.html
  gatec report specs --live --out gates.html`,
	}
	flags, connections := addSharedFlags(cmd), addConnectionFlags(cmd)
	out := cmd.Flags().String("out", "", "the HTML `file` to write")
	live := cmd.Flags().Bool("live", false, "read the targets too")
	history := cmd.Flags().Uint16("history", 10, "with --live, show at most this `number` of batches for each feed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// The ending also keeps a slip from replacing a spec or a database.
		if ending := strings.ToLower(filepath.Ext(*out)); ending != ".html" && ending != ".htm" {
			return errors.New("--out needs a file whose name ends in .html")
		}
		project, feeds, err := flags.loadCompiled(cmd, pathOf(args))
		if err != nil {
			return err
		}
		book, err := connections.book(project)
		if err != nil {
			return err
		}
		page, err := interruptibly(cmd.Context(), func() (*report.Page, error) {
			root, err := filepath.Abs(project.Root)
			return report.Of(filepath.Base(root), feeds, lint.Errors(lint.Project(project, feeds, nil))), err
		})
		if err != nil {
			return err
		}
		defer page.Close()
		var liveErr error
		if *live {
			liveErr = page.AddLive(cmd.Context(), book, int(*history))
			if cmd.Context().Err() != nil {
				return cmd.Context().Err()
			}
		}
		if err := rewrite.Stream(*out, page.WriteHTML); err != nil {
			return err
		}
		if flags.wantsJSON() {
			return errors.Join(liveErr, render.JSON(cmd.OutOrStdout(), map[string][]string{"files": {*out}}))
		}
		fmt.Fprintf(cmd.OutOrStdout(), "wrote %s: %s\n", render.Safe(*out), render.Count(len(feeds), "feed"))
		return liveErr
	}
	return cmd
}
