package runner

import (
	"slices"
	"strings"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
)

// outbox gathers rows for an inlet, because one session cannot fill two tables at once.
type outbox struct {
	flush       func(connector.Rows) error
	cells       []value.Value
	width, size int
	rows        int64
}

func (o *outbox) add(row connector.Row) error {
	if o.keep(row); !o.isFull() {
		return nil
	}
	return o.empty()
}

func (o *outbox) isFull() bool {
	const mostBytes = 1 << 20
	return o.size >= mostBytes
}

// keep is add for a caller that empties the outbox itself.
func (o *outbox) keep(row connector.Row) {
	const cellOverhead = 32
	for _, cell := range row {
		// A copy, or one short key would keep its whole row in memory.
		cell.Text = strings.Clone(cell.Text)
		o.cells, o.size = append(o.cells, cell), o.size+len(cell.Text)+cellOverhead
	}
	o.rows, o.width = o.rows+1, len(row)
}

func (o *outbox) empty() error {
	if len(o.cells) == 0 {
		return nil
	}
	cells := o.cells
	o.cells, o.size = o.cells[:0], 0
	return o.flush(func(visit func(connector.Row) error) error {
		for row := range slices.Chunk(cells, o.width) {
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}
