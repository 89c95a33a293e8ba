package runner

import (
	"slices"
	"strings"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
)

// rowBuffer gathers rows for an inlet, because one session cannot fill two tables at once.
type rowBuffer struct {
	flush       func(connector.Rows) error
	cells       []value.Value
	width, size int
	rows        int64
}

func (b *rowBuffer) add(row connector.Row) error {
	const cellOverhead, mostBytes = 32, 1 << 20
	for _, cell := range row {
		// A copy, or one short key would keep its whole row in memory.
		cell.Text = strings.Clone(cell.Text)
		b.cells, b.size = append(b.cells, cell), b.size+len(cell.Text)+cellOverhead
	}
	b.rows, b.width = b.rows+1, len(row)
	if b.size < mostBytes {
		return nil
	}
	return b.empty()
}

func (b *rowBuffer) empty() error {
	if len(b.cells) == 0 {
		return nil
	}
	cells := b.cells
	b.cells, b.size = b.cells[:0], 0
	return b.flush(func(visit func(connector.Row) error) error {
		for row := range slices.Chunk(cells, b.width) {
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}
