package store

import (
	"context"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/sqlgen"
)

// Migration lists what makes the stored tables fit the spec. It creates, adds and widens, and never drops or narrows.
func (t *Target) Migration(found Existing) ([]sqlgen.Step, error) {
	var steps []sqlgen.Step
	widens := false
	if found.IsNew {
		// Where each table is committed as it is made, a later run must know it for gatec's own.
		steps = append(steps, t.SQL.Unregister(), t.SQL.Register())
	}
	for i, table := range t.SQL.Stored() {
		if !found.Tables[i].Exists() {
			steps = append(steps, t.SQL.Create(table, i <= TrapPlace))
			continue
		}
		for _, c := range table.Columns {
			changes, err := t.fitColumn(table, found.Tables[i], c)
			if err != nil {
				return nil, err
			}
			_, isStored := found.Tables[i].Find(c.Name)
			steps, widens = append(steps, changes...), widens || isStored && len(changes) > 0
		}
	}
	viewLacks := func(c *compiler.Column) bool {
		_, has := found.view.Find(c.Name)
		return !has
	}
	if len(steps) > 0 || slices.ContainsFunc(t.Feed.Columns, viewLacks) {
		steps = append(steps, t.SQL.CreateView())
	}
	if widens && found.view.Exists() {
		steps = t.SQL.KeepGrants(steps)
	}
	return steps, nil
}

// StandIns is Migration for a dry run that could not undo it.
func (t *Target) StandIns(ctx context.Context, load *sqlgen.Load, found Existing) (steps []sqlgen.Step, err error) {
	if !found.HasShared {
		if query := t.SQL.SchemaExists(); query != "" {
			if schemas, err := t.DB.Query(ctx, query).All(); err != nil {
				return nil, err
			} else if len(schemas) == 0 {
				load.AvoidSchema()
			}
		}
		steps = append(steps, load.StandInLog())
	}
	if found.IsNew {
		steps = append(steps, load.StandInRegistry())
	}
	for i, table := range t.SQL.Stored() {
		var has []*compiler.Column
		fits := true
		for _, c := range table.Columns {
			if _, exists := found.Tables[i].Find(c.Name); exists {
				has = append(has, c)
			}
			changes, err := t.fitColumn(table, found.Tables[i], c)
			if err != nil {
				return nil, err
			}
			fits = fits && len(changes) == 0
		}
		if !fits {
			steps = append(steps, load.StandIn(table, has))
		}
	}
	return steps, nil
}

func (t *Target) fitColumn(table sqlgen.Stored, catalog compiler.Catalog, c *compiler.Column) ([]sqlgen.Step, error) {
	column, exists := catalog.Find(c.Name)
	if !exists {
		return []sqlgen.Step{t.SQL.AddColumn(table, c)}, nil
	}
	stored, isKnown := t.DB.Dialect().StoredType(column.Type)
	switch {
	case !table.Typed || isKnown && stored == c.Type:
		return nil, nil
	case slices.Contains(t.Feed.Key, c):
		return nil, fmt.Errorf("key column %s is stored as %s in %s, and the spec has %s; declare it as it was, or give the feed a new target",
			c.Name, column.Type, t.NameOf(table.Table), c.Type)
	case isKnown && sqlgen.Holds(c.Type, stored):
		return []sqlgen.Step{t.SQL.Widen(table, c, stored)}, nil
	default:
		return nil, fmt.Errorf("column %s is stored as %s in %s, and not all such values fit %s; declare it as it was, or give it a new name and use `from`",
			c.Name, column.Type, t.NameOf(table.Table), c.Type)
	}
}
