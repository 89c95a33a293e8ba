package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"gatec/internal/edit/lsp"
)

func newLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor over standard input and output",
		Long: `Speak the Language Server Protocol: findings as you type, quick fixes, completion,
hover, go to definition and formatting. An editor starts this; see docs/editors.md.`,
		Example: "  gatec lsp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			relax()
			return lsp.Serve(cmd.Context(), struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}, currentVersion())
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted because many editors pass it; there is no other transport")
	return cmd
}
