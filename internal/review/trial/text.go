package trial

import (
	"fmt"
	"io"

	"gatec/internal/render"
)

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	paint := render.PainterFor(w)
	for _, test := range r.Tests {
		if test.Passed {
			fmt.Fprintf(w, "%s    %s: %s\n", paint(render.Green, "ok"), render.Safe(test.Feed), render.Safe(test.Name))
			continue
		}
		fmt.Fprintf(w, "%s  %s: %s\n", paint(render.Red, "FAIL"), render.Safe(test.Feed), render.Safe(test.Name))
		for _, f := range test.Failures {
			fmt.Fprintln(w, render.Safe(fmt.Sprintf("      %s:%d:%d: expected %s, got %s", f.File, f.Line, f.Column, f.Expected, f.Got)))
		}
	}
	_, err := fmt.Fprintf(w, "%d passed, %d failed\n", r.Passed, r.Failed)
	return err
}
