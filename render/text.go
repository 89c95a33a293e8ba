// Package render writes results for terminals, CI systems and scripts. Whatever came from a spec or a row stays text in each.
package render

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"gatec/lang"
	"gatec/prove"
	"gatec/value"
)

// Safe escapes what a terminal would obey or hide: control characters, line ends too, and marks of direction.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, width := utf8.DecodeRuneInString(text)
		if unsafe(r) || r == utf8.RuneError {
			quoted := fmt.Sprintf("%+q", text[:width])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
		text = text[width:]
	}
	return out.String()
}

// SafeLines is Safe for text of several lines, whose line feeds and tabs it keeps.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		fields := strings.Split(line, "\t")
		for j, field := range fields {
			fields[j] = Safe(field)
		}
		lines[i] = strings.Join(fields, "\t")
	}
	return strings.Join(lines, "\n")
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Quote writes text as a string of the language, so that a trailing space or an invisible character shows.
func Quote(text string) string { return lang.QuoteString(text) }

// Value writes a cell as a constant of the language.
func Value(t value.Type, v value.Value) string { return prove.FormatValue(t, v) }

// Count writes a number with its noun, such as "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Shorten cuts text that is wider than a number of characters, and marks the cut.
func Shorten(text string, longest int) string {
	for at := range text {
		if longest--; longest < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Table writes rows in aligned columns under a header, which may be nil. It makes each cell Safe.
func Table(w io.Writer, header []string, rows [][]string) error {
	// One long cell pushes its own row along, and not every row.
	const widest = 60
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(widest, uniseg.StringWidth(Safe(cell))))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var line string
		for i, cell := range row {
			cell = Safe(cell)
			line += cell + strings.Repeat(" ", 2+max(0, widths[i]-uniseg.StringWidth(cell)))
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Colour is one of a terminal's styles.
type Colour string

// The colours.
const (
	Bold   Colour = "1"
	Red    Colour = "1;31"
	Green  Colour = "1;32"
	Yellow Colour = "1;33"
	Blue   Colour = "1;34"
)

// Painter colours text, or leaves it plain.
type Painter func(Colour, string) string

// PainterFor colours only what goes to a terminal, and nothing if NO_COLOR is set.
func PainterFor(w io.Writer) Painter {
	if IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		return func(colour Colour, text string) string { return "\x1b[" + string(colour) + "m" + text + "\x1b[0m" }
	}
	return plain
}

func plain(_ Colour, text string) string { return text }

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
