// Package held says what waits in a feed's trap and quarantine, and why.
package held

import (
	"context"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// Listing is what one place of one feed holds, or what was discarded from it.
type Listing struct {
	Feed     string       `json:"feed"`
	Place    sqlgen.Place `json:"place"`
	NeverRun bool         `json:"never_run,omitempty"`
	Held     int64        `json:"held"`
	// Batch logs a discard, and is otherwise 0.
	Batch     int64 `json:"batch,omitempty"`
	Discarded int64 `json:"discarded,omitempty"`

	Groups *Groups `json:"-"`
}

// Awaited is what a held row waits for.
type Awaited string

// The things that rows wait for.
const (
	// Decision is that of the owners of the halves.
	Decision Awaited = "decision"
	// Parent is the row of the feed that this one follows.
	Parent Awaited = "parent"
	// Release and Drop are what the next run does with a row that has been decided.
	Release Awaited = "release"
	Drop    Awaited = "drop"
	// NextRun is for rows that lack a column which the gates now look at.
	NextRun Awaited = "run"
	// Correction is that of a quarantined row, or of its rule.
	Correction Awaited = "correction"
)

// Cause is why rows are held.
type Cause struct {
	// Values are those at fault. A group in the quarantine has none.
	Values render.Row `json:"values,omitempty"`
	// Rules are those that the rows broke. In the trap there are none.
	Rules  []string `json:"rules,omitempty"`
	Why    string   `json:"why"`
	Awaits Awaited  `json:"awaits"`
	// Since is when the oldest of the rows arrived.
	Since time.Time `json:"since"`
}

// Row is one held row.
type Row struct {
	Key render.Row `json:"key"`
	Cause
}

// List sums up the chosen rows of a place. Unless it fails, the caller closes the listing's Groups.
func List(ctx context.Context, target *store.Target, place sqlgen.Place, choice sqlgen.Choice) (Listing, error) {
	groups, err := readGroups(ctx, target, place, choice)
	if err != nil {
		return Listing{}, err
	}
	return Listing{Feed: target.Feed.Name, Place: place, Held: groups.rows, Groups: groups}, nil
}

// Rows gives held rows one at a time, as there may be millions.
type Rows func(visit func(Row) error) error

// Each gives the chosen rows of a place, in the order of their keys.
func Each(ctx context.Context, target *store.Target, place sqlgen.Place, choice sqlgen.Choice) Rows {
	feed, gates := target.Feed, gatesOf(target.Feed)
	return func(visit func(Row) error) error {
		return target.DB.Query(ctx, target.SQL.HeldRows(place, feed.Columns, choice))(func(stored connector.Row) error {
			values, extras := read(feed, feed.Columns, stored), stored[len(feed.Columns):]
			row := Row{Key: compiler.Cells(feed.Naming(), values)}
			if place == sqlgen.Quarantine {
				isEscaped := extras[2].State != value.Null
				row.Cause = WhyQuarantined(feed, target.DB.Dialect(), splitRules(extras[1].Text), values, isEscaped)
			} else {
				row.Cause = gates.whyTrapped(values)
			}
			if row.Awaits == Parent {
				row.Values = compiler.Cells(feed.Follows.On, values)
			}
			row.Since, _ = value.ParseTime(extras[0].Text)
			return visit(row)
		})
	}
}

// read makes a row of the feed from the first cells of a stored one.
func read(feed *compiler.Feed, columns []*compiler.Column, stored []value.Value) []value.Value {
	row := make([]value.Value, len(feed.Columns))
	for i, c := range columns {
		if stored[i].State != value.Null {
			row[c.Index] = c.Type.Read(stored[i].Text)
		}
	}
	return row
}

// Discard drops the chosen rows, logs that as a batch, and lists what is left. The caller holds the feed's lock.
func Discard(ctx context.Context, target *store.Target, place sqlgen.Place, choice sqlgen.Choice) (Listing, error) {
	if err := target.Transact(ctx, target.SQL.Discard(place, choice)); err != nil {
		return Listing{}, err
	}
	last, err := target.History(ctx, 1)
	if err != nil {
		return Listing{}, err
	}
	listing, err := List(ctx, target, place, sqlgen.Choice{})
	listing.Batch, listing.Discarded = last[0].Number, last[0].Discarded
	return listing, err
}
