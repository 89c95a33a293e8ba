package report

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/internal/review/drift"
)

const (
	// mostRows is the size of domain up to which each value has a row. In a larger one, values that fare alike share a row.
	mostRows = 16
	// mostInline is how many values a shared row shows until it is unfolded.
	mostInline = 12
	// pageValues bounds the values that the folded lists of a page hold together, as many feeds may share a large domain.
	pageValues = 500_000
)

// grid is what the halves do with each value of a column.
type grid struct {
	Column string
	Rows   []gridRow
}

// HasSome reports whether a half matches only some of a value's rows.
func (g grid) HasSome() bool {
	return slices.ContainsFunc(g.Rows, func(r gridRow) bool { return r.Exclude == drift.Some || r.Include == drift.Some })
}

type gridRow struct {
	Values string
	// More counts the values that Values leaves out. All has every one on a line of its own, unless the page has no room.
	More             int64
	All              string
	Exclude, Include drift.Share
	Outcomes         []badge
}

// chooseWhole says which feeds have room for all of their values. The first always has.
func chooseWhole(feeds []*compiler.Feed) []bool {
	const smallFeed = 300
	isWhole, room := make([]bool, len(feeds)), pageValues
	for i, feed := range feeds {
		values := 0
		for _, c := range feed.Columns {
			if c.Domain != nil {
				values += len(c.Domain.Values)
			}
		}
		if isWhole[i] = i == 0 || values <= max(room, smallFeed); isWhole[i] {
			room -= values
		}
	}
	return isWhole
}

// gridsOf judges one feed at a time, so that only its own values are in memory.
func gridsOf(spec *compiler.Feed, isWhole bool) (grids []grid) {
	alone := []*compiler.Feed{spec}
	for _, column := range drift.Between(alone, alone).Feeds[0].Columns {
		g := grid{Column: render.Brief(column.Name)}
		for _, alike := range byFate(column.Values) {
			if len(column.Values) > mostRows {
				g.Rows = append(g.Rows, rowOf(alike, isWhole))
				continue
			}
			for one := range slices.Chunk(alike, 1) {
				g.Rows = append(g.Rows, rowOf(one, isWhole))
			}
		}
		grids = append(grids, g)
	}
	return grids
}

// byFate groups the values whose rows are in the same states.
func byFate(values []drift.Value) (groups [][]drift.Value) {
	for _, v := range values {
		at := slices.IndexFunc(groups, func(group []drift.Value) bool { return slices.Equal(group[0].States, v.States) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], v)
	}
	return groups
}

func rowOf(alike []drift.Value, isWhole bool) gridRow {
	list := func(values []drift.Value, separator string) string {
		labels := make([]string, len(values))
		for i, v := range values {
			labels[i] = label(v.Value)
		}
		return strings.Join(labels, separator)
	}
	inline := alike[:min(len(alike), mostInline)]
	row := gridRow{Values: list(inline, ", "), More: int64(len(alike) - len(inline)), Exclude: alike[0].Exclude, Include: alike[0].Include}
	if row.More > 0 && isWhole {
		row.All = list(alike, "\n")
	}
	for _, state := range alike[0].States {
		row.Outcomes = append(row.Outcomes, outcome(state))
	}
	return row
}

func outcome(state drift.State) badge {
	switch state {
	case drift.Included:
		return badge{"included", "Included"}
	case drift.Excluded:
		return badge{"excluded", "Excluded"}
	case drift.Pending:
		return badge{"trap", "Awaits a decision"}
	case drift.Gap:
		return badge{"fault", "Gap: trapped"}
	default:
		return badge{"fault", "Overlap: lost"}
	}
}

// label writes a value bare, unless only quotes would tell it from another value, from two, or from a null.
func label(cell render.Cell) string {
	if cell.Value.State == value.Null {
		return "(null)"
	}
	text := render.Shorten(cell.Value.Text, render.LongestShown)
	quoted := render.Quote(text)
	if text == "" || text != strings.TrimSpace(text) || strings.Contains(text, ",") || text[0] == '(' || len(quoted) > len(text)+len(`""`) {
		return render.Safe(quoted)
	}
	return render.Safe(text)
}
