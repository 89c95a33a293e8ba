package connector

import (
	"cmp"
	"context"
	"slices"

	"gatec/sqlgen/schema"
)

// Relation names a table or view in full.
type Relation struct{ Schema, Name string }

// ListedRelation is a relation with its kind.
type ListedRelation struct {
	Relation
	Kind schema.Kind
}

// ForeignKey leads from some columns of a table to a row of another.
type ForeignKey struct {
	Child, Parent Relation
	// ParentColumns has one for each of Columns. They are empty where the key leads to the primary key, in its order.
	Columns, ParentColumns []string
}

// Layout is how a database is laid out.
type Layout struct {
	// CurrentSchema is that of a table which is named without one.
	CurrentSchema string
	ForeignKeys   []ForeignKey

	baseTypes map[string]string
}

// ReadLayout reads only the catalog.
func ReadLayout(ctx context.Context, db DB) (Layout, error) {
	queries, layout := schema.For(db.Dialect().Name()), Layout{baseTypes: map[string]string{}}
	var lastKey string
	for _, part := range []struct {
		query string
		add   func(Row)
	}{
		{queries.Current, func(row Row) { layout.CurrentSchema = row[0].Text }},
		{queries.BaseTypes, func(row Row) { layout.baseTypes[row[0].Text] = row[1].Text }},
		{queries.ForeignKeys, func(row Row) {
			keys, child := layout.ForeignKeys, Relation{row[1].Text, row[2].Text}
			if len(keys) == 0 || row[0].Text != lastKey || keys[len(keys)-1].Child != child {
				keys = append(keys, ForeignKey{Child: child, Parent: Relation{row[4].Text, row[5].Text}})
			}
			key := &keys[len(keys)-1]
			key.Columns, key.ParentColumns = append(key.Columns, row[3].Text), append(key.ParentColumns, row[6].Text)
			layout.ForeignKeys, lastKey = keys, row[0].Text
		}},
	} {
		rows, err := db.Query(ctx, part.query).All()
		if err != nil {
			return Layout{}, err
		}
		for _, row := range rows {
			part.add(row)
		}
	}
	return layout, nil
}

// Relations lists the tables and views of every schema, in order.
func Relations(ctx context.Context, db DB) (relations []ListedRelation, err error) {
	rows, err := db.Query(ctx, schema.For(db.Dialect().Name()).Relations).All()
	for _, row := range rows {
		relations = append(relations, ListedRelation{Relation{row[0].Text, row[1].Text}, schema.Kind(row[2].Text)})
	}
	slices.SortFunc(relations, func(a, b ListedRelation) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
	return relations, err
}

// BaseType is the built-in type under one that the database defines, such as a domain of PostgreSQL.
func (l Layout) BaseType(catalogType string) string {
	for l.baseTypes[catalogType] != "" {
		catalogType = l.baseTypes[catalogType]
	}
	return catalogType
}
