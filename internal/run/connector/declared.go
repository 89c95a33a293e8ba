package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/internal/run/csvfile"
	"gatec/sqlgen"
)

// IsCSV reports whether the address is a folder of CSV files.
func (a Address) IsCSV() bool { return a.Scheme == csvScheme }

// Shareable returns a server's URL, unless it has a password or a parameter that might be a secret.
func (a Address) Shareable() (string, bool) {
	if _, hasPassword := a.server.User.Password(); hasPassword || a.server.Fragment != "" {
		return "", false
	}
	harmless := []string{"sslmode", "sslrootcert", "tls", "connect_timeout", "application_name", "search_path"}
	for parameter := range strings.SplitSeq(a.server.RawQuery, "&") {
		if name, _, _ := strings.Cut(parameter, "="); parameter != "" && !slices.Contains(harmless, name) {
			return "", false
		}
	}
	return a.server.String(), true
}

// CSVFile finds the file of a source in a folder.
func CSVFile(address Address, source compiler.Source) (csvfile.File, error) {
	path, err := CSVPath(address.Path, source.Table)
	if err != nil {
		return csvfile.File{}, fmt.Errorf("connection %s: %w", address.Name, err)
	}
	return csvfile.OnDisk(path, csvfile.Options(source.CSV)), nil
}

// DescribeSource reads the columns of a source, whatever a spec declares. There are none if there is no such table.
func DescribeSource(ctx context.Context, address Address, source compiler.Source) (compiler.Catalog, error) {
	if address.IsCSV() {
		file, err := CSVFile(address, source)
		if err != nil {
			return compiler.Catalog{}, err
		}
		names, err := csvfile.Header(file)
		return csvCatalog(names), err
	}
	db, err := Open(ctx, address, Read)
	if err != nil {
		return compiler.Catalog{}, err
	}
	catalog, err := Describe(ctx, db, source.Table)
	return catalog, errors.Join(err, db.Close())
}

// Tables lists the names that a source could have, as TABLE or SCHEMA.TABLE, in order.
func Tables(ctx context.Context, address Address) (names []string, err error) {
	db, err := Open(ctx, address, Read)
	if err != nil {
		return nil, err
	}
	if query := sqlgen.TablesOf(db.Dialect()); query != "" {
		err = db.Query(ctx, query)(func(row Row) error {
			names = append(names, strings.TrimPrefix(row[0].Text+"."+row[1].Text, "."))
			return nil
		})
	}
	slices.Sort(names)
	return names, errors.Join(err, db.Close())
}

func csvCatalog(header []string) compiler.Catalog {
	catalog := compiler.Catalog{FoldsNames: true}
	for _, name := range header {
		catalog.Columns = append(catalog.Columns, compiler.CatalogColumn{Name: name})
	}
	return catalog
}

// Declaration is what a table's definition promises of a column.
type Declaration struct {
	NotNull bool
	// KeyPlace is its place in the primary key from 1, or else 0.
	KeyPlace int
}

// Declarations reads those of each column, by name. It has none if the engine does not say.
func Declarations(ctx context.Context, db DB, table compiler.Table) (map[string]Declaration, error) {
	query, found := sqlgen.DeclarationsOf(db.Dialect(), table), map[string]Declaration{}
	if query == "" {
		return found, nil
	}
	return found, db.Query(ctx, query)(func(row Row) error {
		place, err := strconv.Atoi(row[2].Text)
		found[row[0].Text] = Declaration{IsTrue(row[1]), place}
		return err
	})
}
