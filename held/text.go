package held

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"gatec/render"
	"gatec/sqlgen"
)

const (
	// mostGroups keeps a column of ids, gated by mistake, from flooding a terminal.
	mostGroups   = 50
	longestValue = 200
)

// Write shows a listing as text.
func (l Listing) Write(w io.Writer) error {
	feed, held := render.Safe(l.Feed), render.Count(int(l.Held), "row")
	switch {
	case l.NeverRun:
		fmt.Fprintf(w, "%s: has not run yet\n", feed)
		return nil
	case l.Batch > 0:
		fmt.Fprintf(w, "%s: batch %d: discarded %s, leaving %s in the %s\n", feed, l.Batch, render.Count(int(l.Discarded), "row"), held, l.Place)
		return nil
	}
	if fmt.Fprintf(w, "%s: %s in the %s\n", feed, held, l.Place); l.Held == 0 {
		return nil
	}
	header, table := l.table()
	if err := render.Table(w, header, table); err != nil {
		return err
	}
	if more := len(l.Groups) - mostGroups; more > 0 && l.Rows == nil {
		fmt.Fprintf(w, "  and %s; --format json lists them all\n", render.Count(more, "more group"))
	}
	return nil
}

func (l Listing) table() (header []string, table [][]string) {
	if l.Rows != nil {
		for _, row := range l.Rows {
			why := row.Why
			if len(row.Rules) > 0 {
				why = strings.Join(row.Rules, ", ") + ": " + why
			}
			table = append(table, []string{"", render.Shorten(row.Key.String(), longestValue), render.Shorten(row.Values.String(), longestValue), why})
		}
		return []string{"", "KEY", "VALUES", "WHY"}, table
	}
	for _, group := range l.Groups[:min(len(l.Groups), mostGroups)] {
		table = append(table, []string{"", strconv.FormatInt(group.Rows, 10), group.Since.Format(time.DateTime), render.Shorten(group.subject(), longestValue), group.Why})
	}
	if l.Place == sqlgen.Trap {
		return []string{"", "ROWS", "SINCE (UTC)", "VALUES", "WHY"}, table
	}
	return []string{"", "ROWS", "SINCE (UTC)", "RULES", "WHY"}, table
}

// subject is what a group's rows have in common.
func (g Group) subject() string { return g.Values.String() + strings.Join(g.Rules, ", ") }
