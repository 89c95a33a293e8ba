package held

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"gatec/internal/render"
	"gatec/sqlgen"
)

const (
	// mostGroups keeps a column of ids, gated by mistake, from flooding a terminal.
	mostGroups   = 50
	longestValue = 200
	// alignedRows is how many rows are kept in memory to line up their columns.
	alignedRows = 1000
)

// Write shows a listing as text, with the rows in place of the groups unless they are nil.
func (l Listing) Write(w io.Writer, rows Rows) error {
	feed, held := render.Safe(l.Feed), render.Count(l.Held, "row")
	switch {
	case l.NeverRun:
		fmt.Fprintf(w, "%s: has not run yet\n", feed)
		return nil
	case l.Batch > 0:
		fmt.Fprintf(w, "%s: batch %d: discarded %s, leaving %s in the %s\n",
			feed, l.Batch, render.Count(l.Discarded, "row"), held, l.Place)
		return nil
	}
	fmt.Fprintf(w, "%s: %s in the %s\n", feed, held, l.Place)
	if l.Held == 0 {
		return nil
	}
	if rows != nil {
		return writeRows(w, rows)
	}
	return l.writeGroups(w)
}

func writeRows(w io.Writer, rows Rows) error {
	table := [][]string{{"", "KEY", "VALUES", "WHY"}}
	flush := func() error {
		defer func() { table = table[:0] }()
		return render.Table(w, nil, table)
	}
	err := rows(func(row Row) error {
		why := row.Why
		if len(row.Rules) > 0 {
			why = strings.Join(row.Rules, ", ") + ": " + why
		}
		key, values := render.Shorten(row.Key.String(), longestValue), render.Shorten(row.Values.String(), longestValue)
		table = append(table, []string{"", key, values, why})
		if len(table) < alignedRows {
			return nil
		}
		return flush()
	})
	return errors.Join(err, flush())
}

func (l Listing) writeGroups(w io.Writer) error {
	subject := "RULES"
	if l.Place == sqlgen.Trap {
		subject = "VALUES"
	}
	groups, err := l.Groups.Largest(mostGroups, longestValue)
	if err != nil {
		return err
	}
	var table [][]string
	for _, group := range groups {
		table = append(table, []string{
			"", strconv.FormatInt(group.Rows, 10), group.Since.Format(time.DateTime),
			render.Shorten(group.subject(), longestValue), group.Why,
		})
	}
	if err := render.Table(w, []string{"", "ROWS", "SINCE (UTC)", subject, "WHY"}, table); err != nil {
		return err
	}
	if more := l.Groups.Count - mostGroups; more > 0 {
		fmt.Fprintf(w, "  and %s; --format json lists them all\n", render.Count(more, "more group"))
	}
	return nil
}
