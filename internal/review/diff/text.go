package diff

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gatec/internal/render"
)

// What a person reads is cut short. JSON has all of it.
const mostMovesShown = 12

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	paint := render.PainterFor(w)
	var out strings.Builder
	for _, f := range r.worthShowing() {
		fmt.Fprintf(&out, "%s: %s\n", paint(render.Bold, render.Safe(f.Name)), paint(f.Verdict.colour(), string(f.Verdict)))
		moves, more := f.movesShown()
		for _, move := range moves {
			fmt.Fprintf(&out, "  %s: %s -> %s\n", render.Brief(move.rows()), move.From, move.To)
		}
		if more {
			out.WriteString("  " + moreMovesText + "\n")
		}
		for _, change := range f.Changes {
			fmt.Fprintf(&out, "  %s: %s\n", render.Brief(change.Subject), change.describe(render.Brief, render.Brief, "->"))
		}
		for _, line := range f.consequences(render.Brief) {
			fmt.Fprintf(&out, "  %s: %s\n", strings.ToLower(line[0]), line[1])
		}
		out.WriteString("\n")
		for _, file := range f.SQL {
			for line := range strings.Lines(render.SafeLines(file.Diff)) {
				if colour, ok := map[byte]render.Colour{'+': render.Green, '-': render.Red}[line[0]]; ok {
					line = paint(colour, strings.TrimSuffix(line, "\n")) + "\n"
				}
				out.WriteString(line)
			}
			out.WriteString("\n")
		}
	}
	_, err := io.WriteString(w, out.String()+r.summary()+"\n")
	return err
}

const moreMovesText = "More rows move than are listed here; --format json lists more."

func (v Verdict) colour() render.Colour {
	if v == Widens || v == Mixed || v == Added {
		return render.Yellow
	}
	return render.Blue
}

// worthShowing puts first what a reviewer must not miss, which also keeps it in a comment that is cut short.
func (r Report) worthShowing() (feeds []*Feed) {
	for _, f := range r.Feeds {
		if f.Verdict != Equivalent || len(f.Changes) > 0 {
			feeds = append(feeds, f)
		}
	}
	slices.SortStableFunc(feeds, func(a, b *Feed) int { return a.rank() - b.rank() })
	return feeds
}

func (f *Feed) rank() int {
	switch {
	case f.Needed > 0:
		return 0
	case f.Verdict != Neutral && f.Verdict != Equivalent:
		return 1
	default:
		return 2
	}
}

func (r Report) summary() string {
	changed := len(r.Changed())
	return fmt.Sprintf("%s changed, %d equivalent", render.Count(changed, "feed"), len(r.Feeds)-changed)
}

// movesShown returns the first few moves of each kind, so that many of one kind never hide another.
func (f *Feed) movesShown() (moves []Move, more bool) {
	counts := map[string]int{}
	for _, move := range f.Moves {
		kind := string(move.From + move.To)
		if counts[kind]++; counts[kind] <= mostMovesShown {
			moves = append(moves, move)
		}
	}
	return moves, f.MoreMoves || len(moves) < len(f.Moves)
}

func (m Move) rows() string {
	if m.Where == "true" {
		return "every row"
	}
	return m.Where
}

// describe writes the change, with code and prose each made fit for the output.
func (c Change) describe(code, prose func(string) string, arrow string) string {
	var text string
	switch {
	case c.Old != "" && c.New != "":
		text = code(c.Old) + " " + arrow + " " + code(c.New)
	case c.New != "":
		text = "added " + code(c.New)
	case c.Old != "":
		text = "removed " + code(c.Old)
	}
	if c.Note != "" {
		text += textIf(text != "", "; ") + prose(c.Note)
	}
	return text + textIf(c.Effect != Neutral && c.Effect != Equivalent, " ("+string(c.Effect)+")")
}

// consequences returns what must be done about the change, and what will follow, as labels and texts.
func (f *Feed) consequences(code func(string) string) (lines [][2]string) {
	sides := make([]string, len(f.Deploy))
	for i, side := range f.Deploy {
		sides[i] = string(side)
	}
	lines = append(lines, [2]string{"Deploy", cmp.Or(strings.Join(sides, " and "), "nothing")})
	if next := textIf(f.Backfill, "back-fills") + textIf(f.Backfill && f.Retire, " and ") + textIf(f.Retire, "retires"); next != "" && f.Verdict != Added {
		lines = append(lines, [2]string{"Next run", next + " rows"})
	}
	list := func(owners []string) string {
		texts := make([]string, len(owners))
		for i, owner := range owners {
			texts[i] = code(owner)
		}
		return strings.Join(texts, cmp.Or(textIf(f.Needed < len(f.Approvers), " or "), " and "))
	}
	switch {
	case len(f.Missing) > 0:
		lines = append(lines, [2]string{"Approval", "needs " + list(f.Approvers) + "; missing " + list(f.Missing)})
	case f.Needed > 0:
		lines = append(lines, [2]string{"Approval", "needs " + list(f.Approvers) + textIf(f.Missing != nil, "; given")})
	}
	return lines
}
