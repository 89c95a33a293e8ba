package connector

import (
	"context"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/csvfile"
	"gatec/sqlgen"
)

// Copy makes a source of rows that are in no database, by putting them in a private one.
// The same SQL then gates them as would gate a table. After the feed's columns, a row has one more cell:
// null if the row is sound, and otherwise the name of the built-in rule that it breaks.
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
			row[len(cells)] = value.Of(sqlgen.ShortRowRule)
		}
		return visit(row)
	})
	if err == nil {
		s.Reading, s.Skipped = summary.Reading.String(), summary.Skipped.Count()
	}
	return err
}
