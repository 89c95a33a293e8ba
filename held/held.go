// Package held says what waits in a feed's trap and quarantine, and why.
package held

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"gatec/connector"
	"gatec/runner"
	"gatec/sqlgen"
	"gatec/value"
)

// Cell is a column's value.
type Cell = sqlgen.ColumnValue

// Group is the held rows that have one cause.
type Group struct {
	// Values are those that the gate stops. They are empty in the quarantine.
	Values []Cell
	// Rules are those that the rows broke. They are empty in the trap.
	Rules []string
	Why   string
	Rows  int64
	// Since is when the oldest of the rows arrived.
	Since time.Time
}

// Row is one held row.
type Row struct {
	Key []Cell
	// Values are those that are at fault.
	Values []Cell
	Rules  []string
	Why    string
	Since  time.Time
}

// Groups sums up the chosen rows of a place, with the largest group first.
func Groups(ctx context.Context, target *runner.Target, place sqlgen.Place, choice sqlgen.Choice) ([]Group, error) {
	columns, query := target.SQL.GateColumns(), target.SQL.QuarantineSummary(choice)
	if place == sqlgen.Trap {
		query = target.SQL.TrapSummary(columns, choice)
	}
	var groups []Group
	places := map[string]int{}
	err := target.DB.Query(ctx, query)(func(row connector.Row) (err error) {
		var group Group
		if place == sqlgen.Trap {
			group.Values, group.Why = whyTrapped(target.Feed, read(target.Feed, columns, row))
		} else {
			group.Rules = splitRules(row[0].Text)
			group.Why = describeRules(target.Feed, group.Rules)
		}
		if group.Rows, err = strconv.ParseInt(row[len(row)-2].Text, 10, 64); err != nil {
			return err
		}
		group.Since, _ = value.ParseTime(row[len(row)-1].Text)
		cause := Where(group.Values) + "\n" + group.Why
		if i, seen := places[cause]; seen {
			groups[i].Rows += group.Rows
			groups[i].Since = slices.MinFunc([]time.Time{groups[i].Since, group.Since}, time.Time.Compare)
		} else {
			places[cause], groups = len(groups), append(groups, group)
		}
		return nil
	})
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Rows, a.Rows) })
	return groups, err
}

// Rows streams the chosen rows of a place, in the order of their keys.
func Rows(ctx context.Context, target *runner.Target, place sqlgen.Place, choice sqlgen.Choice, visit func(Row) error) error {
	feed := target.Feed
	return target.DB.Query(ctx, target.SQL.HeldRows(place, feed.Columns, choice))(func(stored connector.Row) error {
		values, extras := read(feed, feed.Columns, stored), stored[len(feed.Columns):]
		row := Row{Key: cells(feed.Key, values)}
		row.Since, _ = value.ParseTime(extras[0].Text)
		if place == sqlgen.Trap {
			row.Values, row.Why = whyTrapped(feed, values)
		} else {
			row.Rules = splitRules(extras[1].Text)
			row.Values, row.Why = WhyQuarantined(feed, target.DB.Dialect(), row.Rules, values, extras[2].State != value.Null)
		}
		return visit(row)
	})
}

// Discard drops the chosen rows, and returns the batch that logs it. The caller holds the feed's lock.
func Discard(ctx context.Context, target *runner.Target, place sqlgen.Place, choice sqlgen.Choice) (runner.Batch, error) {
	d := target.DB.Dialect()
	if err := connector.Run(ctx, target.DB, sqlgen.Begin(d), target.SQL.Discard(place, choice), sqlgen.Commit(d)); err != nil {
		return runner.Batch{}, err
	}
	last, err := target.History(ctx, 1)
	if err != nil {
		return runner.Batch{}, err
	}
	return last[0], nil
}
