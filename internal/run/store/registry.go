package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// ErrNeedsMigration ends each refusal that Migrate can lift.
var ErrNeedsMigration = errors.New("run gatec migrate, which keeps every row")

// registration is a target's row in the registry, or the zero value.
type registration struct{ feed, key string }

func (r registration) hasTables() bool { return r.feed != "" && r.key != sqlgen.RenamedMark }

func (t *Target) owns(r registration) bool {
	return r.hasTables() && (r.feed == t.Feed.Name || r.feed == t.Feed.Was)
}

// former is the target under the name that `was` gives.
func (t *Target) former() *Target {
	feed := *t.Feed
	feed.Target.Table, feed.Target.Was = feed.Target.Was, nil
	former := On(t.DB, &feed)
	former.afterStep = t.afterStep
	return former
}

func (t *Target) readRegistry(ctx context.Context, found *Existing) error {
	if t.Feed.Target.Was != nil {
		var old Existing
		if err := t.former().readRegistry(ctx, &old); err != nil {
			return err
		}
		found.hasFormer = t.owns(old.registered)
	}
	rows, err := t.DB.Query(ctx, t.SQL.Standing()).All()
	if err != nil || len(rows) == 0 {
		return err
	}
	found.registered = registration{feed: rows[0][0].Text, key: rows[0][1].Text}
	found.Nulls, found.Indexes = distinct(rows, 3), distinct(rows, 4)
	found.Version, err = strconv.Atoi(rows[0][2].Text)
	if err != nil || found.Version > sqlgen.FormatVersion {
		return fmt.Errorf("%s has format version %s, and this gatec knows none after %d; upgrade gatec",
			t.NameOf(t.SQL.View()), rows[0][2].Text, sqlgen.FormatVersion)
	}
	if strings.HasPrefix(found.registered.key, sqlgen.MigratingMark) {
		return &stoppedChange{t, found.registered.key}
	}
	return nil
}

func distinct(rows []connector.Row, place int) (names []string) {
	for _, row := range rows {
		if name := row[place]; name.State != value.Null && !slices.Contains(names, name.Text) {
			names = append(names, name.Text)
		}
	}
	return names
}

func (t *Target) otherFeedError(r registration) error {
	return fmt.Errorf("%s was made for feed %s; give this feed another target or, if it was only renamed, write `feed %s was %s` and run gatec migrate",
		t.NameOf(t.SQL.View()), r.feed, t.Feed.Name, r.feed)
}

// requireFit refuses tables that have other names or another key than the spec's.
func (t *Target) requireFit(found Existing) error {
	name, registered := t.NameOf(t.SQL.View()), found.registered
	switch {
	case found.hasFormer:
		return fmt.Errorf("%s is still stored as %s; %w", name, t.NameOf(t.Feed.Target.Was), ErrNeedsMigration)
	case registered == registration{t.Feed.Name, sqlgen.RenamedMark}:
		return fmt.Errorf("%s has been renamed; use the spec that has its new name or, to load it anew, delete its row from %s",
			name, t.NameOf(t.SQL.SharedTable(sqlgen.RegistryTable)))
	case found.IsNew:
		return nil
	case !t.owns(registered):
		return t.otherFeedError(registered)
	case registered.feed != t.Feed.Name:
		return fmt.Errorf("%s still belongs to feed %s; %w", name, registered.feed, ErrNeedsMigration)
	}
	for _, c := range t.Feed.Columns {
		if _, isStored := found.Tables[sqlgen.RowsRole].Find(c.Was); isStored && c.Was != "" {
			return fmt.Errorf("column %s is still stored as %s; %w", c.Name, c.Was, ErrNeedsMigration)
		}
	}
	if registered.key != t.SQL.KeyNames() {
		return fmt.Errorf("%s was made for key %s, and the spec has key %s; %w", name, registered.key, t.SQL.KeyNames(), ErrNeedsMigration)
	}
	return nil
}
