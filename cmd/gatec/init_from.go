package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"gatec/internal/edit/draft"
	"gatec/internal/edit/scaffold"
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
	if err := f.request.Locate(f.from, f.table); err != nil {
		return nil, "", err
	}
	d, err := draft.Of(ctx, f.request)
	if err != nil {
		return nil, "", err
	}
	files, err = d.Files(dir)
	return files, d.NextSteps(), err
}
