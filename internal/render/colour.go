package render

import (
	"io"
	"os"

	"golang.org/x/term"
)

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
