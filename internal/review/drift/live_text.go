package drift

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/internal/render"
)

func (l *Live) text(hasFindings bool) string {
	var parts []string
	for _, v := range l.Values {
		if v.Unknown.Rows > 0 {
			parts = append(parts, v.Unknown.text("at the source with a value that the spec does not know"))
		}
		if v.UnseenCount > 0 {
			parts = append(parts, v.unseenText())
		}
	}
	if l.Unadmitted.Rows > 0 {
		parts = append(parts, l.Unadmitted.text("live on the target that the spec would not admit"))
	}
	if len(l.Columns) > 0 {
		parts = append(parts, l.columnsText())
	}
	if l.NeverRun {
		parts = append(parts, "the feed has not run yet\n")
	}
	if len(parts) == 0 && !hasFindings {
		return "the databases match the spec\n"
	}
	return strings.Join(parts, "\n")
}

func (g Groups) text(what string) string {
	var rows [][]string
	for _, group := range g.Listed {
		rows = append(rows, []string{"", strconv.FormatInt(group.Rows, 10), group.Values.String()})
	}
	if more := int(g.Distinct) - len(g.Listed); more > 0 {
		rows = append(rows, []string{"", "…", "and " + render.Count(more, "more value")})
	}
	return fmt.Sprintf("%s %s:\n%s", render.Count(g.Rows, "row"), what, table(nil, rows))
}

func (v ColumnValues) unseenText() string {
	const mostShown = 10
	var values []string
	for _, cell := range v.Unseen[:min(len(v.Unseen), mostShown)] {
		values = append(values, render.Shorten(cell.String(), render.LongestShown))
	}
	if more := v.UnseenCount - len(values); more > 0 {
		values = append(values, fmt.Sprintf("and %d more", more))
	}
	return render.Safe(fmt.Sprintf("%s of %s never seen at the source: %s", render.Count(v.UnseenCount, "known value"), v.Column, strings.Join(values, ", "))) + "\n"
}

func (l *Live) columnsText() string {
	var rows [][]string
	for _, c := range l.Columns {
		detail := "the source lacks it, so a run stops"
		switch {
		case c.Change == Added:
			detail = "the spec does not declare it"
		case c.Misfits > 0:
			detail = fmt.Sprintf("%s cannot hold %s", c.Declared, render.Count(c.Misfits, "value"))
		case c.Change == Retyped:
			detail = c.Declared + " cannot hold all that the source now allows"
		}
		rows = append(rows, []string{c.Column, string(c.Change), c.SourceType, detail})
	}
	text := table([]string{"column", "change", "source type", "detail"}, rows)
	if slices.ContainsFunc(l.Columns, func(c ColumnChange) bool { return c.Change == Added }) {
		text += "--allow-undeclared accepts columns that are left out on purpose\n"
	}
	return text
}
