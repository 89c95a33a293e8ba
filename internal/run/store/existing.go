package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"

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
}

// Inspect reads what exists, and refuses tables that are not this feed's.
func (t *Target) Inspect(ctx context.Context) (found Existing, err error) {
	shared := []sqlgen.Shared{sqlgen.RegistryTable, sqlgen.LogTable, sqlgen.MemoryTable}
	roles := []sqlgen.Role{sqlgen.ViewRole, sqlgen.StageRole}
	for _, table := range t.SQL.Stored() {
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
	var registration []connector.Row
	if found.HasLog {
		if registration, err = t.DB.Query(ctx, t.SQL.Registration()).All(); err != nil {
			return found, err
		}
	}
	for i, role := range roles {
		catalog := catalogs[len(shared)+i]
		_, isMarked := catalog.Find(sqlgen.BatchColumn)
		if catalog.Exists() && (len(registration) == 0 || !isMarked && role != sqlgen.StageRole) {
			return found, fmt.Errorf("%s exists, but gatec did not create it; give the feed another target, or rename that table", t.NameOf(t.SQL.Table(role)))
		}
		found.Tables[role] = catalog
	}
	found.IsNew = !slices.ContainsFunc(t.SQL.Stored(), func(table sqlgen.Stored) bool { return found.Tables[table.Role].Exists() })
	if !found.IsNew {
		found.Version, err = t.checkRegistration(registration[0])
	}
	return found, err
}

func (t *Target) checkRegistration(row connector.Row) (version int, err error) {
	feed, key, name := row[0].Text, row[1].Text, t.NameOf(t.SQL.View())
	version, err = strconv.Atoi(row[2].Text)
	switch {
	case err != nil || version > sqlgen.FormatVersion:
		return 0, fmt.Errorf("%s has format version %s, and this gatec knows none after %d; upgrade gatec", name, row[2].Text, sqlgen.FormatVersion)
	case feed != t.Feed.Name:
		return 0, fmt.Errorf("%s was made for feed %s; give this feed another target or, if it was only renamed, put its new name in %s",
			name, feed, t.NameOf(t.SQL.SharedTable(sqlgen.RegistryTable)))
	case key != t.SQL.KeyNames():
		return 0, fmt.Errorf("%s was made for key %s, and the spec has key %s; give the feed a new target", name, key, t.SQL.KeyNames())
	}
	return version, nil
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
