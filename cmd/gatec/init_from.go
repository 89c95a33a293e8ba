package main

import (
	"context"

	"github.com/spf13/pflag"

	"gatec/internal/edit/draft"
	"gatec/internal/edit/scaffold"
)

// draftFlags make init start from tables.
func draftFlags(request *draft.Request) *pflag.FlagSet {
	flags := pflag.NewFlagSet("draft", pflag.ContinueOnError)
	flags.StringVar(&request.From, "from", "", "draft feeds from this `URL`, SQLite file, CSV or Parquet file, or folder of such files")
	flags.StringVar(&request.Schema, "schema", "", "draft a feed for each table of the schema with this `name`")
	flags.StringArrayVar(&request.Tables, "table", nil, "a table's `name`, as TABLE or SCHEMA.TABLE (may be repeated)")
	flags.StringArrayVar(&request.Gates, "gate", nil, "make a domain of this `column` (may be repeated)")
	flags.StringArrayVar(&request.Key, "key", nil, "a `column` of the key (may be repeated)")
	flags.StringArrayVar(&request.Formats, "date-format", nil, "read a column as dates or times, by `COLUMN=FORMAT` (may be repeated)")
	flags.StringVar(&request.Timezone, "timezone", "", "the `zone` of the source's times that carry none")
	flags.StringVar(&request.CSV.Delimiter, "delimiter", "", "CSV: the `character` between fields, or tab")
	flags.StringVar(&request.CSV.NullMarker, "null", "", "CSV: the `text` that means null")
	flags.StringVar(&request.CSV.DecimalMark, "decimal", "", "CSV: the decimal `mark`, a point or a comma")
	flags.StringVar(&request.CSV.Encoding, "encoding", "", "CSV: the encoding's `name`, such as windows-1252")
	flags.StringVar(&request.Totals, "totals", "", "CSV: what a row of totals is, `skip` or data")
	return flags
}

func anyIsGiven(flags *pflag.FlagSet) (isGiven bool) {
	flags.VisitAll(func(flag *pflag.Flag) { isGiven = isGiven || flag.Changed })
	return isGiven
}

func writeDraft(ctx context.Context, request draft.Request) (result initResult, err error) {
	d, err := draft.Of(ctx, request)
	if err != nil {
		return result, err
	}
	files, err := d.Files()
	if err != nil {
		return result, err
	}
	written, err := scaffold.Write(request.Dir, files)
	if err != nil {
		return result, err
	}
	lock, err := d.Pin(ctx)
	return initResult{Files: append(written, lock...), LeftOut: d.LeftOut(), next: d.NextSteps()}, err
}
