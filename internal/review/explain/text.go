package explain

import (
	"io"
	"strings"

	"gatec/internal/render"
)

// WriteText writes the explanation for a terminal.
func (e *Explanation) WriteText(w io.Writer) error {
	text := render.PainterFor(w)(render.Bold, string(e.Outcome)) + "\n"
	line := func(parts ...string) {
		text += "  " + render.Brief(strings.Join(parts, "")) + "\n"
	}
	for _, reason := range e.Reasons {
		line(reason.Place.String(), ": ", reason.Message)
		if reason.Text != "" {
			line("  ", reason.Text)
		}
		if reason.Because != "" {
			line("  because ", render.Quote(reason.Because))
		}
	}
	if e.Assumed != nil {
		line("this assumes ", e.Assumed.String())
	}
	for _, other := range e.Otherwise {
		line("it is ", string(other.Outcome), " if ", other.Where)
	}
	if e.Unchecked != nil {
		line("not checked, for want of other columns or rows: ", strings.Join(e.Unchecked, ", "))
	}
	_, err := io.WriteString(w, text)
	return err
}
