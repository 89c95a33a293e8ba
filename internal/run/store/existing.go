package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// Existing is what the database has of a target.
type Existing struct {
	// HasLog is set once some run has made the shared tables, and HasShared once they are those of this format version.
	HasLog, HasShared bool
	// Tables has the view and each of the target's own tables, whether it exists or not.
	Tables map[sqlgen.Role]compiler.Catalog
	// IsNew is set when none of the stored tables exists.
	IsNew bool
	// Version is the format version of the tables, if there are any.
	Version int
	// Nulls are the columns that stay in the view only as nulls.
	Nulls []string
	// Indexes are those that gatec has made.
	Indexes []string

	registered registration
	// hasFormer is set while the feed's target is stored under the name that `was` gives.
	hasFormer bool
}

// Inspect reads what exists, and refuses tables that are not this feed's, or that it must migrate.
func (t *Target) Inspect(ctx context.Context) (Existing, error) {
	found, err := t.read(ctx)
	if err != nil {
		return found, err
	}
	return found, t.requireFit(found)
}

// read is survey, after any migration that was stopped has been finished, if the session has the lock.
func (t *Target) read(ctx context.Context) (Existing, error) {
	found, err := t.survey(ctx)
	stopped, isStopped := errors.AsType[*stoppedChange](err)
	if !isStopped || !t.isLocked {
		return found, err
	}
	if err := stopped.finish(ctx); err != nil {
		return found, err
	}
	return t.survey(ctx)
}

func (t *Target) survey(ctx context.Context) (found Existing, err error) {
	shared := []sqlgen.Shared{sqlgen.RegistryTable, sqlgen.LogTable, sqlgen.MemoryTable}
	roles := []sqlgen.Role{sqlgen.ViewRole, sqlgen.StageRole}
	for _, table := range t.SQL.EverStored() {
		roles = append(roles, table.Role)
	}
	var names []compiler.Table
	for _, table := range shared {
		names = append(names, t.SQL.SharedTable(table))
	}
	for _, role := range roles {
		names = append(names, t.SQL.Table(role))
	}
	catalogs, err := connector.DescribeAll(ctx, t.DB, names)
	if lock, unlock := t.SQL.LockShared(); err != nil && t.Run(ctx, lock, unlock) == nil {
		// A server may refuse to describe a shared table while another target's run was making it.
		catalogs, err = connector.DescribeAll(ctx, t.DB, names)
	}
	if err != nil {
		return found, err
	}
	registry, log, memory := catalogs[0], catalogs[1], catalogs[2]
	t.SQL.HasOldLog = len(t.SQL.UpgradeLog(log).Statements) > 0
	found = Existing{HasLog: registry.Exists(), Tables: map[sqlgen.Role]compiler.Catalog{}, IsNew: true}
	found.HasShared = found.HasLog && memory.Exists() && !t.SQL.HasOldLog
	if found.HasLog {
		if err := t.readRegistry(ctx, &found); err != nil {
			return found, err
		}
	}
	for i, role := range roles {
		catalog := catalogs[len(shared)+i]
		_, isMarked := catalog.Find(sqlgen.BatchColumn)
		if catalog.Exists() && (!found.registered.hasTables() || !isMarked && role != sqlgen.StageRole) {
			return found, fmt.Errorf("%s exists, but gatec did not create it; give the feed another target, or rename that table", t.NameOf(t.SQL.Table(role)))
		}
		found.Tables[role] = catalog
	}
	found.IsNew = !slices.ContainsFunc(t.SQL.Stored(), func(table sqlgen.Stored) bool { return found.Tables[table.Role].Exists() })
	return found, nil
}

// EnsureShared makes the shared tables, or brings them up to this format version.
func (t *Target) EnsureShared(ctx context.Context, found *Existing) error {
	if found.HasShared {
		return nil
	}
	d := t.DB.Dialect()
	if err := connector.RunPolitely(ctx, t.DB, slices.Concat([]sqlgen.Step{sqlgen.Begin(d)}, t.SQL.CreateShared(), []sqlgen.Step{sqlgen.Commit(d)})...); err != nil {
		return err
	}
	if found.HasLog {
		// Another target's run may have added the columns since they were looked for.
		lock, unlock := t.SQL.LockShared()
		if err := t.Run(ctx, sqlgen.Begin(d), lock); err != nil {
			return err
		}
		log, err := connector.Describe(ctx, t.DB, t.SQL.SharedTable(sqlgen.LogTable))
		if err != nil {
			return err
		}
		if err := connector.RunPolitely(ctx, t.DB, t.SQL.UpgradeLog(log), unlock, sqlgen.Commit(d)); err != nil {
			return err
		}
	}
	found.HasLog, found.HasShared, t.SQL.HasOldLog = true, true, false
	return nil
}

// Memories returns what the target remembers of its source.
func (t *Target) Memories(ctx context.Context, found Existing) (map[sqlgen.Topic]string, error) {
	memories := map[sqlgen.Topic]string{}
	if !found.HasShared || found.IsNew {
		return memories, nil
	}
	return memories, t.DB.Query(ctx, t.SQL.Memories())(func(row connector.Row) error {
		memories[sqlgen.Topic(row[0].Text)] = row[1].Text
		return nil
	})
}
