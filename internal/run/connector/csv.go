package connector

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/csvfile"
	"gatec/sqlgen"
)

const csvScheme = "csv"

// Copy makes a source of rows that are in no database, by putting them in a private one.
// The same SQL then gates them as would gate a table.
func Copy(db DB, feed *compiler.Feed, rows Rows) *Source {
	sql, create, inlet := sqlgen.NewCopy(feed)
	return &Source{DB: db, SQL: sql, snapshot: func(ctx context.Context) error {
		if err := Run(ctx, db, sqlgen.Begin(db.Dialect()), create); err != nil {
			return err
		}
		if err := db.Insert(ctx, inlet, rows.Ahead(ctx)); err != nil {
			return err
		}
		return Run(ctx, db, sqlgen.Commit(db.Dialect()), sqlgen.BeginRead(db.Dialect()))
	}}
}

// CSVPath finds a table's file in a folder, in any letter case if there is no exact match.
func CSVPath(folder string, table compiler.Table) (string, error) {
	name := table[len(table)-1] + ".csv"
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var alike []string
	for _, entry := range entries {
		if entry.Name() == name {
			return filepath.Join(folder, name), nil
		}
		if strings.EqualFold(entry.Name(), name) {
			alike = append(alike, entry.Name())
		}
	}
	if len(alike) != 1 {
		return "", fmt.Errorf("folder %s has no file %s", folder, name)
	}
	return filepath.Join(folder, alike[0]), nil
}

func openCSV(address Address, feed *compiler.Feed) (*Source, error) {
	file, err := CSVFile(address, feed.Source)
	if err != nil {
		return nil, err
	}
	var wanted []csvfile.Column
	for _, c := range feed.Columns {
		wanted = append(wanted, csvfile.Column{Name: c.From, Type: c.Type, Format: c.Format})
	}
	reader, err := csvfile.Open(file, wanted)
	if err != nil {
		return nil, err
	}
	catalog := csvCatalog(reader.Header())
	if err := reader.Close(); err != nil {
		return nil, err
	}
	db, err := Private()
	if err != nil {
		return nil, err
	}
	source := Copy(db, feed, csvRows(file, wanted, feed.Source.Totals))
	source.Catalog = catalog
	return source, nil
}

// TotalsError is a row that looks like totals, in a file whose spec does not say what to do with one.
type TotalsError struct {
	File  string
	Line  int
	Label string
}

func (e *TotalsError) Error() string {
	return fmt.Sprintf("%s:%d: the row %q looks like totals, which would count the other rows twice; "+
		"add `totals %q` to the source's options, or `totals %q` if it is a row like the others", e.File, e.Line, e.Label, compiler.SkipTotals, compiler.TotalsAreData)
}

func csvRows(file csvfile.File, wanted []csvfile.Column, totals compiler.Totals) Rows {
	return func(visit func(Row) error) (err error) {
		reader, err := csvfile.Open(file, wanted)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, reader.Close()) }()
		row := make(Row, len(wanted))
		for reader.Next() {
			if label := reader.TotalsLabel(); label != "" && totals != compiler.TotalsAreData {
				if totals == compiler.SkipTotals {
					continue
				}
				return &TotalsError{file.Name, reader.Line(), label}
			}
			for i, cell := range reader.Row() {
				if row[i] = value.Of(cell.Text); cell.Null {
					row[i] = value.Value{}
				}
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return reader.Err()
	}
}
