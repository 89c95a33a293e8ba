package sqlgen

import (
	"slices"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// Rows that are in no database, such as a file's, are copied into the embedded one. The same SQL then gates them.

// Copied is a table on the embedded engine, for the rows of one table of a source.
type Copied struct {
	// Source is the table, with the options of the feed that reads it.
	Source compiler.Source
	// The Inlet has a field for each of Columns, one for each of Joined, and a last one for the name of the
	// built-in rule that a row breaks, if any.
	Columns []*compiler.Column
	Joined  []JoinedColumn
	Create  Step
	Inlet   Inlet
	// FirstRepeat is empty unless this is a lookup's table. It is a query that has a row if two rows would both match.
	FirstRepeat string
	// IsUnique is to be set if that query has none, before the Source writes any other.
	IsUnique bool
}

// JoinedColumn is a column that a lookup's `on` reads. Its cells are compared as text.
type JoinedColumn struct {
	Name string
	// Type makes that text canonical, where it is valid.
	Type value.Type
}

type copiedTables struct{ lookups map[*compiler.Lookup]*Copied }

// NewCopy is NewCopies for a feed that reads one table.
func NewCopy(feed *compiler.Feed) (source *Source, create Step, inlet Inlet) {
	source, tables := NewCopies(feed)
	return source, tables[0].Create, tables[0].Inlet
}

// NewCopies is NewSource for copied rows. The first table is the feed's own.
func NewCopies(feed *compiler.Feed) (source *Source, tables []*Copied) {
	embedded := MustLookup("sqlite")
	source = NewSource(feed, embedded)
	for s := source; s != nil; s = s.parent {
		s.copied = &copiedTables{lookups: map[*compiler.Lookup]*Copied{}}
		for _, lookup := range append([]*compiler.Lookup{nil}, s.feed.Lookups...) {
			name := sql.Name("gatec_source_" + strconv.Itoa(len(tables)))
			table := s.copy(embedded, name, lookup)
			tables = append(tables, table)
			if lookup == nil {
				s.table = name
			} else {
				s.copied.lookups[lookup] = table
			}
		}
	}
	return source, tables
}

func (s *Source) copy(embedded Dialect, name sql.Name, lookup *compiler.Lookup) *Copied {
	table := &Copied{Source: s.feed.Source}
	table.Source.Table = s.tableOf(lookup)
	table.Columns = filter(s.feed.Declared(), func(c *compiler.Column) bool { return !isComputed(c) && c.Lookup == lookup })
	var joined []sql.Name
	for _, column := range s.joinedOn(lookup) {
		table.Joined = append(table.Joined, JoinedColumn{column, s.joinType(lookup, column)})
		joined = append(joined, s.joinName(lookup, column))
	}
	table.Inlet = s.rawInlet(name, table.Columns, append(joined, faultColumn)...)
	definitions := each(table.Inlet.Fields, func(f Field) dialect.Definition { return dialect.Definition{Name: sql.Name(f.Name)} })
	table.Create = step("", embedded.CreateScratch(name, definitions)...)
	if lookup != nil {
		key := each(lookup.On, func(join compiler.Join) sql.Value { return s.joinName(lookup, join.Column).Value() })
		table.FirstRepeat = s.d.Limit(sql.Select{
			Columns: sql.Unnamed(one), From: sql.Table(name), Where: sql.And(each(key, sql.NotNull)...),
			GroupBy: key, Having: sql.Compare(sql.CountAll, ">", one),
		}, 1).String()
	}
	return table
}

// joinType is a number's type if the column, or one that it is compared with, is declared with it. So 7.0 matches 7.
func (s *Source) joinType(table *compiler.Lookup, name string) value.Type {
	for _, lookup := range s.feed.Lookups {
		for _, join := range lookup.On {
			isSide := func(in *compiler.Lookup, column string) bool {
				return in == lookup && column == join.Column || in == join.From && column == join.FromColumn
			}
			declared := s.feed.Declared()
			i := slices.IndexFunc(declared, func(c *compiler.Column) bool {
				return c.Type.Kind.IsExactNumber() && !isComputed(c) && isSide(c.Lookup, c.From)
			})
			if i >= 0 && isSide(table, name) {
				return declared[i].Type
			}
		}
	}
	return stringType
}

// copiedFault is what the reader has found wrong with a copied row, or with one that it is joined to.
func (s *Source) copiedFault() sql.Value {
	if s.copied == nil {
		return sql.Null
	}
	return sql.Coalesce(each(append([]*compiler.Lookup{nil}, s.feed.Lookups...), func(table *compiler.Lookup) sql.Value {
		return s.aliasOf(table).Col(faultColumn)
	})...)
}
