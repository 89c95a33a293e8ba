package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatec/internal/edit/scaffold"
	"gatec/internal/render"
	"gatec/internal/review/sqlimport"
	"gatec/internal/run/address"
)

type importFlags struct {
	dialect, loadDialect, from, out string
	format                          formatFlag
}

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import EXTRACT.sql LOAD.sql",
		Short: "Check the SQL you already have, and draft a feed from it",
		Long: `Read the query that extracts rows from a source and the one that loads them, and say which rows
fall between the two. It needs no database. Exits 1 if there are findings.

The draft is a feed whose halves mean what the queries do. It is printed, or with --out written as a
project in which gatec lint goes on holding the queries to it.`,
		Example: `  gatec import extract.sql load.sql --dialect postgres
  gatec import extract.sql load.sql --from mysql://me@localhost/crm --load-dialect postgres --out specs`,
		Args: cobra.ExactArgs(2),
	}
	var flags importFlags
	flags.format.addTo(cmd, render.GitHub, render.SARIF, render.JUnit)
	cmd.Flags().
		StringVar(&flags.dialect, "dialect", "", "the `engine` that runs the queries: "+strings.Join(sqlimport.Dialects(), ", "))
	cmd.Flags().StringVar(&flags.loadDialect, "load-dialect", "", "the `engine` that runs the load, if it is another")
	cmd.Flags().StringVar(&flags.from, "from", "", "take types, keys and values from the source at this `URL`")
	cmd.Flags().StringVar(&flags.out, "out", "", "write the draft as a project in this `folder`")
	for _, name := range []string{"dialect", "load-dialect"} {
		_ = cmd.RegisterFlagCompletionFunc(name,
			cobra.FixedCompletions(sqlimport.Dialects(), cobra.ShellCompDirectiveNoFileComp))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := flags.request(args[0], args[1])
		if err != nil {
			return err
		}
		result, err := interruptibly(cmd.Context(),
			func() (*sqlimport.Result, error) { return sqlimport.Import(cmd.Context(), request) })
		if err != nil {
			return err
		}
		return flags.deliver(cmd, result)
	}
	return cmd
}

func (f *importFlags) request(extract, load string) (request sqlimport.Request, err error) {
	if strings.Contains(extract+load, "://") {
		return request, errors.New(
			"a URL stands in place of a file (it is not shown, as it may hold a password); give it with --from")
	}
	request.Extract = sqlimport.Input{Path: extract, Engine: f.dialect}
	request.Load = sqlimport.Input{Path: load, Engine: cmp.Or(f.loadDialect, f.dialect)}
	request.Dir = f.out
	if f.from == "" && f.dialect == "" {
		return request, fmt.Errorf("say which engine runs the queries, with --dialect %s",
			strings.Join(sqlimport.Dialects(), "|"))
	}
	if f.from != "" {
		from, err := address.ParseURL(f.from, ".")
		if err != nil {
			return request, fmt.Errorf("--from: %w", err)
		}
		request.From = &from
	}
	return request, nil
}

func (f *importFlags) deliver(cmd *cobra.Command, result *sqlimport.Result) (err error) {
	var written []string
	if f.out != "" {
		if written, err = scaffold.Write(f.out, result.Files); err != nil {
			return err
		}
	}
	out, isText := cmd.OutOrStdout(), f.format.Format == render.Text
	if isText && f.out == "" {
		fmt.Fprintln(out, render.SafeLines(result.Spec))
	}
	report := render.Report{Findings: result.Findings, Feeds: []string{result.Feed}, Strict: true, Version: currentVersion()}
	if err := report.Write(out, f.format.Format); err != nil {
		return err
	}
	if isText {
		for _, path := range written {
			fmt.Fprintln(out, "wrote", render.Safe(path))
		}
		fmt.Fprintln(out, report.Summary())
	}
	if len(result.Findings) > 0 {
		return errFindings
	}
	return nil
}
