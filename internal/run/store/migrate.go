package store

import (
	"context"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
	"gatec/sqlgen/sql"
)

// Migration is what makes the stored tables fit the spec. It creates, adds and widens, and never drops or narrows.
type Migration struct {
	// Create makes the tables that are missing, before the rows arrive.
	Create []sqlgen.Step
	// Alter changes the others, once the rows are judged, so that readers are kept out briefly and a refused batch changes nothing.
	Alter []sqlgen.Step
	// StandIns are what the rows are judged against until then.
	StandIns map[sqlgen.Role]sql.Relation
	// LackKey lists the tables that the load must give their primary key.
	LackKey []sqlgen.Role
}

// Migration plans that. Unless it may create tables, the missing ones get stand-ins too.
func (t *Target) Migration(found Existing, mayCreate bool) (m Migration, err error) {
	m.StandIns = map[sqlgen.Role]sql.Relation{}
	if found.IsNew && mayCreate {
		// Where each table is committed as it is made, a later run must know it for gatec's own.
		m.Create = []sqlgen.Step{t.SQL.Unregister(), t.SQL.Register()}
	}
	var widenings []sqlgen.Step
	for _, table := range t.SQL.Stored() {
		catalog := found.Tables[table.Role]
		if (table.Role == sqlgen.RowsRole || table.Role == sqlgen.TrapRole) && len(catalog.UniqueKeys) == 0 {
			m.LackKey = append(m.LackKey, table.Role)
		}
		if !catalog.Exists() && mayCreate {
			m.Create = append(m.Create, t.SQL.Create(table, true))
			continue
		}
		has, fits := map[*compiler.Column]value.Type{}, true
		for _, c := range t.Feed.Columns {
			column, exists := catalog.Find(c.Name)
			if !exists {
				m.Alter, fits = append(m.Alter, t.SQL.AddColumn(table, c)), false
				continue
			}
			if has[c], err = t.storedType(table, column, c); err != nil {
				return m, err
			}
			if has[c] != c.Type {
				widenings, fits = append(widenings, t.SQL.Widen(table, c, has[c])), false
			}
		}
		if !fits {
			m.StandIns[table.Role] = t.SQL.StandIn(table, has)
		}
	}
	view := found.Tables[sqlgen.ViewRole]
	kept, added := t.viewColumns(view)
	switch {
	case !view.Exists():
		m.Alter = slices.Concat(m.Alter, widenings, []sqlgen.Step{t.SQL.CreateView()})
	case len(added)+len(widenings) > 0 || found.IsNew:
		m.Alter = append(m.Alter, t.SQL.RemakeView(append(kept, added...), widenings))
	}
	if !found.IsNew && found.Version < sqlgen.FormatVersion {
		m.Alter = append(m.Alter, t.SQL.Upgrade())
	}
	return m, nil
}

// viewColumns gives those that the view has and should keep, in its order, and those that it lacks.
func (t *Target) viewColumns(view compiler.Catalog) (kept, added []string) {
	places := map[string]int{}
	for _, name := range t.SQL.ViewColumns() {
		if column, has := view.Find(name); has {
			kept, places[name] = append(kept, name), slices.Index(view.Columns, column)
		} else {
			added = append(added, name)
		}
	}
	slices.SortFunc(kept, func(a, b string) int { return places[a] - places[b] })
	return kept, added
}

// NarrowView takes the columns that have left the spec out of the view, whatever then becomes of the batch.
func (t *Target) NarrowView(ctx context.Context, found Existing) error {
	view, d := found.Tables[sqlgen.ViewRole], t.DB.Dialect()
	kept, _ := t.viewColumns(view)
	if found.IsNew || len(kept) == len(view.Columns) {
		return nil
	}
	return connector.RunPolitely(ctx, t.DB, sqlgen.Begin(d), t.SQL.RemakeView(kept, nil), sqlgen.Commit(d))
}

// storedType is the type that a column has now, which its declared type must hold.
func (t *Target) storedType(table sqlgen.Stored, column compiler.CatalogColumn, c *compiler.Column) (value.Type, error) {
	stored, isKnown := t.SQL.StoredType(c, column.Type)
	switch {
	case !table.Typed || isKnown && stored == c.Type:
		return c.Type, nil
	case slices.Contains(t.Feed.Key, c):
		return stored, fmt.Errorf("key column %s is stored as %s in %s, and the spec has %s; declare it as it was, or give the feed a new target",
			c.Name, column.Type, t.NameOf(table.Table), c.Type)
	case isKnown && sqlgen.Holds(c.Type, stored):
		return stored, nil
	default:
		return stored, fmt.Errorf("column %s is stored as %s in %s, and not all such values fit %s; declare it as it was, or give it a new name and use `from`",
			c.Name, column.Type, t.NameOf(table.Table), c.Type)
	}
}
