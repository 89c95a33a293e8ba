package sqlimport

import (
	"cmp"
	"context"
	"fmt"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/review/sqlread"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
)

// database is the source, which a draft only reads.
type database struct {
	connector.DB
	address  address.Address
	catalogs map[string]*compiler.Catalog
	// err is the first failure to describe a table.
	err error
}

func openDatabase(ctx context.Context, from address.Address) (*database, error) {
	from.Name = sourceName
	db, err := connector.Open(ctx, from, connector.Read)
	return &database{DB: db, address: from, catalogs: map[string]*compiler.Catalog{}}, err
}

// catalog returns nil if there is no such table.
func (d *database) catalog(ctx context.Context, table compiler.Table) *compiler.Catalog {
	catalog, isKnown := d.catalogs[table.Spell()]
	if !isKnown {
		described, err := connector.Describe(ctx, d.DB, table)
		if described.Exists() {
			catalog = &described
		}
		d.catalogs[table.Spell()], d.err = catalog, cmp.Or(d.err, err)
	}
	return catalog
}

func (d *database) failure() error {
	if d == nil {
		return nil
	}
	return d.err
}

// require fails unless a table exists.
func (d *database) require(ctx context.Context, table *sqlread.Table) error {
	name := compiler.Table(table.Name).Spell()
	if d == nil || d.catalog(ctx, table.Name) != nil || d.err != nil {
		return d.failure()
	}
	return &sqlread.Error{Range: table.Range, Message: fmt.Sprintf("%s has no table %s", d.address, name)}
}

// mostValues is how many values a drafted domain takes from the source. A column with more is no list of choices.
const mostValues = 1000

// values returns those of a column, null among them, up to one more than mostValues.
func (d *database) values(
	ctx context.Context,
	table compiler.Table,
	column *compiler.Column,
) (values []value.Value, err error) {
	plain := &compiler.Column{Name: column.Name, From: column.From, Type: column.Type, Nullable: true}
	feed := &compiler.Feed{
		Source:  compiler.Source{Connection: &compiler.Connection{Name: sourceName}, Table: table},
		Columns: []*compiler.Column{plain},
	}
	source, err := connector.SourceOn(ctx, d.DB, feed)
	if err != nil {
		return nil, err
	}
	err = d.Query(ctx, source.SQL.ValueCounts(plain))(func(row connector.Row) error {
		switch {
		case len(values) > mostValues:
		case row[0].State == value.Null:
			values = append(values, row[0])
		default:
			values = append(values, column.Type.Read(row[0].Text))
		}
		return nil
	})
	return values, err
}

// pin gives a feed the catalogs of its tables, and returns them as sources.lock keeps them.
func (d *database) pin(feed *compiler.Feed) compiler.Lock {
	lock := compiler.Lock{}
	pinned := func(table compiler.Table) *compiler.Catalog {
		catalog := d.catalogs[table.Spell()]
		if catalog != nil {
			lock[compiler.TableOn(feed.Source.Connection, table)] = catalog
		}
		return catalog
	}
	feed.Source.Pinned = pinned(feed.Source.Table)
	for _, lookup := range feed.Lookups {
		lookup.Pinned = pinned(lookup.Table)
	}
	return lock
}
