package connector

import (
	"context"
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

// ShortRow is the built-in rule that a row with fewer fields than its file's header breaks.
const ShortRow = "short-row"

// Copy makes a source of rows that are in no database, by putting them in a private one.
// The same SQL then gates them as would gate a table. After the feed's columns, a row has one more cell:
// null if the row is sound, and otherwise the name of the built-in rule that it breaks.
func Copy(db DB, feed *compiler.Feed, rows Rows) *Source {
	sql, create, inlet := sqlgen.NewCopy(feed)
	return &Source{DB: db, SQL: sql, snapshot: func(ctx context.Context) error {
		if err := Run(ctx, db, sqlgen.Begin(db.Dialect()), create); err != nil {
			return err
		}
		columnsOnly := Rows(func(visit func(Row) error) error {
			return rows(func(row Row) error { return visit(row[:len(feed.Columns)]) })
		})
		if err := db.Insert(ctx, inlet, columnsOnly.Ahead(ctx)); err != nil {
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
	outline, err := csvfile.ReadOutline(file, wanted)
	if err != nil {
		return nil, err
	}
	db, err := Private()
	if err != nil {
		return nil, err
	}
	var source *Source
	source = Copy(db, feed, func(visit func(Row) error) error {
		return source.readCSV(file, wanted, csvfile.Totals(feed.Source.Totals), visit)
	})
	source.Catalog = csvCatalog(outline.Names)
	return source, nil
}

// readCSV gives the file's rows as Copy takes them, and notes how it read them.
func (s *Source) readCSV(file csvfile.File, wanted []csvfile.Column, totals csvfile.Totals, visit func(Row) error) error {
	last, err := csvfile.ParseReading(s.Remembered)
	if err != nil {
		return err
	}
	policy := csvfile.Policy{Totals: totals, Last: last, AllowsCut: s.AllowsCut}
	row := make(Row, len(wanted)+1)
	summary, err := csvfile.ReadSource(file, wanted, policy, func(cells []csvfile.Cell, isShort bool) error {
		clear(row)
		for i, cell := range cells {
			if !cell.Null {
				row[i] = value.Of(cell.Text)
			}
		}
		if isShort {
			row[len(cells)] = value.Of(ShortRow)
		}
		return visit(row)
	})
	if err == nil {
		s.Reading, s.Skipped = summary.Reading.String(), summary.Skipped.Count()
	}
	return err
}
