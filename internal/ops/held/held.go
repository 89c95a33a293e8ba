// Package held says what waits in a feed's trap and quarantine, and why.
package held

import (
	"cmp"
	"context"
	"slices"
	"strconv"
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
	// Groups has the largest first.
	Groups []Group `json:"groups"`
	// Batch logs a discard, and is otherwise 0.
	Batch     int64 `json:"batch,omitempty"`
	Discarded int64 `json:"discarded,omitempty"`
}

// Cause is why rows are held.
type Cause struct {
	// Values are those at fault. A group in the quarantine has none.
	Values render.Row `json:"values,omitempty"`
	// Rules are those that the rows broke. In the trap there are none.
	Rules []string `json:"rules,omitempty"`
	Why   string   `json:"why"`
	// Since is when the oldest of the rows arrived.
	Since time.Time `json:"since"`
}

// Group is the held rows that have one cause.
type Group struct {
	Rows int64 `json:"rows"`
	Cause
}

// Row is one held row.
type Row struct {
	Key render.Row `json:"key"`
	Cause
}

// List sums up the chosen rows of a place.
func List(ctx context.Context, target *store.Target, place sqlgen.Place, choice sqlgen.Choice) (listing Listing, err error) {
	listing = Listing{Feed: target.Feed.Name, Place: place}
	if listing.Groups, err = groups(ctx, target, place, choice); err != nil {
		return listing, err
	}
	for _, group := range listing.Groups {
		listing.Held += group.Rows
	}
	return listing, nil
}

func groups(ctx context.Context, target *store.Target, place sqlgen.Place, choice sqlgen.Choice) ([]Group, error) {
	columns, query := target.SQL.GateColumns(), target.SQL.QuarantineSummary(choice)
	if place == sqlgen.Trap {
		query = target.SQL.TrapSummary(columns, choice)
	}
	found, places := []Group{}, map[string]int{}
	err := target.DB.Query(ctx, query)(func(row connector.Row) (err error) {
		var group Group
		if place == sqlgen.Trap {
			group.Cause = whyTrapped(target.Feed, read(target.Feed, columns, row))
		} else {
			group.Rules = splitRules(row[0].Text)
			group.Why = describeRules(target.Feed, group.Rules)
		}
		if group.Rows, err = strconv.ParseInt(row[len(row)-2].Text, 10, 64); err != nil {
			return err
		}
		group.Since, _ = value.ParseTime(row[len(row)-1].Text)
		cause := group.subject() + "\n" + group.Why
		if i, seen := places[cause]; seen {
			found[i].Rows += group.Rows
			found[i].Since = slices.MinFunc([]time.Time{found[i].Since, group.Since}, time.Time.Compare)
		} else {
			places[cause], found = len(found), append(found, group)
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b Group) int { return cmp.Compare(b.Rows, a.Rows) })
	return found, err
}

// Rows gives held rows one at a time, as there may be millions.
type Rows func(visit func(Row) error) error

// Each gives the chosen rows of a place, in the order of their keys.
func Each(ctx context.Context, target *store.Target, place sqlgen.Place, choice sqlgen.Choice) Rows {
	feed := target.Feed
	return func(visit func(Row) error) error {
		return target.DB.Query(ctx, target.SQL.HeldRows(place, feed.Columns, choice))(func(stored connector.Row) error {
			values, extras := read(feed, feed.Columns, stored), stored[len(feed.Columns):]
			row := Row{Key: compiler.Cells(feed.Key, values)}
			if place == sqlgen.Trap {
				row.Cause = whyTrapped(feed, values)
			} else {
				row.Cause = WhyQuarantined(feed, target.DB.Dialect(), splitRules(extras[1].Text), values, extras[2].State != value.Null)
			}
			row.Since, _ = value.ParseTime(extras[0].Text)
			return visit(row)
		})
	}
}

// Discard drops the chosen rows, and logs that as a batch. The caller holds the feed's lock.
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
