package connector

import (
	"context"
	"slices"

	"gatec/compiler/value"
)

// A parcel is sent when it has this many cells or bytes, so that wide rows take no more memory than narrow ones.
const (
	parcelCells = 4096
	parcelBytes = 256 << 10
)

// Ahead produces the rows on another goroutine, a little ahead of their use, so that both ends work at once.
func (rows Rows) Ahead(ctx context.Context) Rows {
	return func(visit func(Row) error) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		const inFlight = 4
		full, empty := make(chan []value.Value, inFlight), make(chan []value.Value, inFlight)
		for range inFlight {
			empty <- nil
		}
		var width int
		var produceErr error
		go func() {
			defer close(full)
			parcel, size := <-empty, 0
			produceErr = rows(func(row Row) error {
				if width == 0 {
					width = len(row)
				}
				for _, cell := range row {
					size += len(cell.Text)
				}
				if parcel = append(parcel, row...); len(parcel) < parcelCells && size < parcelBytes {
					return nil
				}
				full <- parcel
				select {
				case parcel = <-empty:
					size = 0
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
			if produceErr == nil && len(parcel) > 0 {
				full <- parcel
			}
		}()
		var visitErr error
		for parcel := range full {
			for row := range slices.Chunk(parcel, width) {
				if visitErr == nil {
					visitErr = visit(row)
				}
			}
			if visitErr != nil {
				cancel() // Go on until the producer has stopped, as its session is not ours to leave busy.
				continue
			}
			empty <- parcel[:0]
		}
		if visitErr != nil {
			return visitErr
		}
		return produceErr
	}
}
