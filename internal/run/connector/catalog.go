package connector

import (
	"context"
	"slices"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
	"gatec/sqlgen/session"
)

// Describe reads a table's columns and unique keys, the primary key first. A unique key may have a column
// that takes nulls, and rows with a null there may repeat.
func Describe(ctx context.Context, db DB, table compiler.Table) (compiler.Catalog, error) {
	catalogs, err := DescribeAll(ctx, db, []compiler.Table{table})
	if err != nil {
		return compiler.Catalog{}, err
	}
	return catalogs[0], nil
}

// DescribeAll describes each of the tables, in one round trip.
func DescribeAll(ctx context.Context, db DB, tables []compiler.Table) ([]compiler.Catalog, error) {
	definitions, err := readDefinitions(ctx, db, tables)
	if err != nil {
		return nil, err
	}
	catalogs := make([]compiler.Catalog, len(tables))
	for i, definition := range definitions {
		catalog := compiler.Catalog{Engine: db.Dialect().Name(), FoldsNames: db.Dialect().Capabilities().FoldsNames}
		catalog.Columns = definition.columns
		for _, key := range definition.keys {
			if names, ok := key.provenColumns(catalog); ok && !containsKey(catalog.UniqueKeys, names) {
				catalog.UniqueKeys = append(catalog.UniqueKeys, names)
			}
		}
		catalogs[i] = catalog
	}
	return catalogs, nil
}

func containsKey(keys [][]string, key []string) bool {
	return slices.ContainsFunc(keys, func(other []string) bool { return slices.Equal(other, key) })
}

// UniqueKeys is the UniqueKeys of Describe.
func UniqueKeys(ctx context.Context, db DB, table compiler.Table) ([][]string, error) {
	catalog, err := Describe(ctx, db, table)
	return catalog.UniqueKeys, err
}

// Declaration is what a table's definition promises of a column.
type Declaration struct {
	NotNull bool
	// KeyPlace is its place in the primary key from 1, or else 0.
	KeyPlace int
}

// Declarations reads those of each column, by name.
func Declarations(ctx context.Context, db DB, table compiler.Table) (map[string]Declaration, error) {
	definitions, err := readDefinitions(ctx, db, []compiler.Table{table})
	if err != nil {
		return nil, err
	}
	var primary []keyPart
	if keys := definitions[0].keys; len(keys) > 0 && keys[0].isPrimary {
		primary = keys[0].parts
	}
	declarations := map[string]Declaration{}
	for _, column := range definitions[0].columns {
		place := slices.IndexFunc(primary, func(part keyPart) bool { return part.column == value.Of(column.Name) })
		declarations[column.Name] = Declaration{NotNull: column.NotNull, KeyPlace: place + 1}
	}
	return declarations, nil
}

// definition is a table as the catalog has it.
type definition struct {
	columns []compiler.CatalogColumn
	keys    []uniqueIndex
}

type uniqueIndex struct {
	name      string
	isPrimary bool
	parts     []keyPart
}

type keyPart struct {
	// column is null for an expression, and collation where it is the column's own.
	column, collation value.Value
	isPrefix          bool
}

// provenColumns reports false unless no two rows can be equal in the index's columns, as those columns compare.
// Values that are equal by an inexact collation may differ in another collation, or in a prefix.
func (index uniqueIndex) provenColumns(catalog compiler.Catalog) (names []string, ok bool) {
	for _, part := range index.parts {
		column, found := catalog.Find(part.column.Text)
		if part.column.State == value.Null || part.isPrefix || !found {
			return nil, false
		}
		if column.Inexact && part.collation.State != value.Null && part.collation.Text != column.Collation {
			return nil, false
		}
		if !slices.Contains(names, column.Name) {
			names = append(names, column.Name)
		}
	}
	return names, true
}

func readDefinitions(ctx context.Context, db DB, tables []compiler.Table) ([]definition, error) {
	if len(tables) == 0 {
		return nil, nil
	}
	definitions := make([]definition, len(tables))
	err := db.Query(ctx, sqlgen.SessionOf(db.Dialect()).Describe(tables))(func(facts Row) error {
		place, err := strconv.Atoi(facts[session.TablePlace].Text)
		if err == nil {
			definitions[place].add(facts)
		}
		return err
	})
	if embedded, ok := db.(*sqliteDB); ok && err == nil {
		for i, table := range tables {
			embedded.findCollations(ctx, table, definitions[i].columns)
		}
	}
	return definitions, err
}

func (d *definition) add(facts Row) {
	rank, name := facts[session.KeyRank].Text, facts[session.KeyName].Text
	if rank == "0" {
		d.columns = append(d.columns, compiler.CatalogColumn{
			Name:      facts[session.ColumnName].Text,
			Type:      facts[session.Type].Text,
			NotNull:   IsTrue(facts[session.NotNull]),
			Collation: facts[session.Collation].Text,
			Inexact:   IsTrue(facts[session.Inexact]),
		})
		return
	}
	if len(d.keys) == 0 || d.keys[len(d.keys)-1].name != name {
		d.keys = append(d.keys, uniqueIndex{name: name, isPrimary: rank == "1"})
	}
	key := &d.keys[len(d.keys)-1]
	key.parts = append(key.parts, keyPart{facts[session.ColumnName], facts[session.Collation], IsTrue(facts[session.Inexact])})
}
