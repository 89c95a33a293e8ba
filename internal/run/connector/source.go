package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen"
)

// Source is a feed's source table, which has every column that the feed declares.
type Source struct {
	DB      DB
	SQL     *sqlgen.Source
	Catalog compiler.Catalog

	// Remembered is the Reading of the feed's last committed batch, if any. It is set before Snapshot.
	Remembered string
	// AllowsCut accepts a file that seems to have lost rows, as --allow-deletes does. It is set before Snapshot.
	AllowsCut bool
	// Reading says how a file was read, for the target to remember. It holds no cell. Snapshot sets it.
	Reading string
	// Skipped counts a file's rows that are not data, such as titles and totals. Snapshot sets it.
	Skipped int64

	table compiler.Table
	// snapshot fixes the rows that all later queries see.
	snapshot func(context.Context) error
}

// OpenSource connects to a feed's source and checks its columns. The caller closes the DB.
func OpenSource(ctx context.Context, address Address, feed *compiler.Feed) (*Source, error) {
	if compiler.IsFolder(address.Scheme) {
		return folderFormatOf(address.Scheme).open(address, feed)
	}
	db, err := Open(ctx, address, Read)
	if err != nil {
		return nil, err
	}
	source, err := SourceOn(ctx, db, feed)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return source, nil
}

// SourceOn is OpenSource on a session that is open.
func SourceOn(ctx context.Context, db DB, feed *compiler.Feed) (*Source, error) {
	d, table := db.Dialect(), feed.Source.Table
	catalog, err := Describe(ctx, db, table)
	if err != nil {
		return nil, err
	}
	if !catalog.Exists() {
		return nil, fmt.Errorf("connection %s has no table %s", feed.Source.Connection.Name, sqlgen.TableName(d, table))
	}
	var missing []string
	for _, c := range feed.Columns {
		if _, found := catalog.Find(c.From); !found {
			missing = append(missing, c.From)
		}
	}
	if missing != nil {
		return nil, &MissingColumnsError{sqlgen.TableName(d, table), missing, catalog}
	}
	source := &Source{DB: db, SQL: sqlgen.NewSource(feed, d).WithCatalog(catalog).Storing(db.Stores), Catalog: catalog, table: table}
	source.snapshot = func(ctx context.Context) error {
		if err := beginHeld(ctx, db, feed); err != nil {
			return err
		}
		return source.Verify(ctx)
	}
	return source, nil
}

// Verify fails if the table, which is now held, was altered while the session waited for it. Its queries rely on the catalog.
func (s *Source) Verify(ctx context.Context) error {
	now, err := Describe(ctx, s.DB, s.table)
	if err == nil && !(slices.Equal(now.Columns, s.Catalog.Columns) && slices.EqualFunc(now.UniqueKeys, s.Catalog.UniqueKeys, slices.Equal)) {
		err = fmt.Errorf("source table %s was altered as the run started; run again", sqlgen.TableName(s.DB.Dialect(), s.table))
	}
	return err
}

// Snapshot must come before the first query for rows, and makes all of them see one moment. It holds the
// tables as HoldSource does.
func (s *Source) Snapshot(ctx context.Context) error { return s.snapshot(ctx) }

// MissingColumnsError says that the source lacks declared columns.
type MissingColumnsError struct {
	Table   string
	Missing []string
	Catalog compiler.Catalog
}

func (e *MissingColumnsError) Error() string {
	var lacks, has []string
	for _, name := range e.Missing {
		lacks = append(lacks, fmt.Sprintf("%q", name))
	}
	for _, column := range e.Catalog.Columns {
		has = append(has, fmt.Sprintf("%q", column.Name))
	}
	return fmt.Sprintf("source table %s has no column %s; its columns are %s", e.Table, strings.Join(lacks, " or "), strings.Join(has, ", "))
}
