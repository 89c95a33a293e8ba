package render

import (
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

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
