package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatec/connector"
	"gatec/draft"
	"gatec/scaffold"
)

// draftFlags make init start from a table.
type draftFlags struct {
	from, table string
	request     draft.Request
}

func addDraftFlags(cmd *cobra.Command) *draftFlags {
	flags := &draftFlags{}
	cmd.Flags().StringVar(&flags.from, "from", "", "draft a feed from a table at this `URL`, or in a CSV file, a folder of them or a SQLite file")
	cmd.Flags().StringVar(&flags.table, "table", "", "the table's `name`, as TABLE or SCHEMA.TABLE")
	cmd.Flags().StringArrayVar(&flags.request.Gates, "gate", nil, "make a domain of this `column` (may be repeated)")
	cmd.Flags().StringArrayVar(&flags.request.Key, "key", nil, "a `column` of the key (may be repeated)")
	return flags
}

func (f *draftFlags) areGiven(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"from", "table", "gate", "key"}, cmd.Flags().Changed)
}

// files returns the draft, and what to do with it next.
func (f *draftFlags) files(ctx context.Context, dir string) (files []scaffold.File, next string, err error) {
	if err := f.locate(); err != nil {
		return nil, "", err
	}
	d, err := draft.Of(ctx, f.request)
	if err != nil {
		return nil, "", err
	}
	if !d.KeepsURL() {
		next = "  set " + draft.Variable(draft.SourceName) + " to the URL, which the draft leaves out as it may hold a secret\n"
	}
	if example := d.Example(); example != "" {
		next += "  gatec lint    list the values to decide\n" +
			"  gatec decide  include or exclude them, as in: gatec decide " + d.Feed + " " + example + " include\n" +
			"                with --rest COLUMN in place of the values, it takes all that are left\n"
	} else {
		next += "  write the halves in " + d.Feed + ".gate, as no column has few values; or start again with --gate\n"
	}
	files, err = d.Files(dir)
	return files, next + "  gatec run     load build/dwh.db\n", err
}

func (f *draftFlags) locate() (err error) {
	isCSVFile := func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }
	if f.from == "" {
		return errors.New("--table, --gate and --key need --from URL")
	}
	if path := strings.TrimPrefix(f.from, "csv:"); isCSVFile(path) && !strings.Contains(strings.TrimPrefix(path, filepath.VolumeName(path)), ":") {
		f.from, f.table = "csv:"+filepath.Dir(path), filepath.Base(path)
	}
	if info, err := os.Stat(f.from); err == nil && info.IsDir() {
		f.from = "csv:" + f.from
	} else if err == nil {
		f.from = "sqlite:" + f.from
	}
	if f.request.From, err = connector.ParseURL(f.from, ""); err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	if f.request.Table = strings.Split(f.table, "."); f.request.From.IsCSV() {
		if f.request.Table = []string{f.table}; isCSVFile(f.table) {
			f.request.Table[0] = f.table[:len(f.table)-len(".csv")]
		}
	}
	if slices.Contains(f.request.Table, "") {
		return errors.New("--from needs --table, with the name of the table to start from")
	}
	return nil
}
