package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/edit/rewrite"
	"gatec/internal/render"
	"gatec/lang"
)

func newFmtCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fmt [path...]",
		Short: "Lay out spec files",
		Long: `Lay out the given files, and those under the given folders, and list the ones that changed.
Only white space changes. A file with a syntax error is left as it is, and the exit code is 1.
The path - formats standard input to standard output.`,
		Example: `  gatec fmt
  gatec fmt --check specs`,
		Args: cobra.ArbitraryArgs,
	}
	flags := addSharedFlags(cmd)
	check := cmd.Flags().Bool("check", false, "write nothing, and exit 1 if a file would change")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.Equal(args, []string{"-"}) {
			return formatStream(cmd, *check)
		}
		paths, err := specsToFormat(args, flags)
		if err != nil {
			return err
		}
		relax()
		changed, findings, err := rewrite.Format(cmd.Context(), paths, *check)
		return cmp.Or(err, reportFormatted(cmd, flags, changed, findings, *check))
	}
	return cmd
}

// specsToFormat does not widen a path to its project, so that a commit hook touches only the files that it names.
func specsToFormat(args []string, flags *sharedFlags) (paths []string, err error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	for _, path := range args {
		found := []string{path}
		if len(flags.feeds) > 0 {
			found, err = filesOfFeeds(path, flags)
		} else if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			found, err = compiler.ListSpecs(compiler.Disk{}, path)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func filesOfFeeds(path string, flags *sharedFlags) (paths []string, err error) {
	result, err := flags.compile(path)
	for _, feed := range result.feeds {
		paths = append(paths, feed.Range.Source.Path, feed.Exclude.Source.Path, feed.Include.Source.Path)
	}
	return paths, err
}

func formatStream(cmd *cobra.Command, check bool) error {
	data, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), lang.MaxFileSize+1))
	if err != nil {
		return err
	}
	formatted, findings, err := rewrite.Formatted("<stdin>", data)
	switch {
	case err != nil:
	case len(findings) > 0:
		err = cmp.Or(render.Report{Findings: findings}.Write(cmd.ErrOrStderr(), render.Text), errFindings)
	case !check:
		_, err = cmd.OutOrStdout().Write(formatted)
	case !bytes.Equal(data, formatted):
		err = errFindings
	}
	return err
}

func reportFormatted(cmd *cobra.Command, flags *sharedFlags, changed []string, findings []finding.Finding, check bool) (err error) {
	if flags.wantsJSON() {
		unparsed := []string{}
		for _, f := range findings {
			unparsed = append(unparsed, f.Range.Source.Path)
		}
		err = render.JSON(cmd.OutOrStdout(), map[string][]string{"changed": changed, "unparsed": slices.Compact(unparsed)})
	} else {
		for _, path := range changed {
			fmt.Fprintln(cmd.OutOrStdout(), render.Safe(path))
		}
	}
	if len(findings) > 0 {
		return cmp.Or(err, render.Report{Findings: findings}.Write(cmd.ErrOrStderr(), render.Text), errFindings)
	}
	if check && len(changed) > 0 {
		cmd.PrintErrf("gatec: `gatec fmt` would change %s\n", render.Count(len(changed), "file"))
		return cmp.Or(err, errFindings)
	}
	return err
}
