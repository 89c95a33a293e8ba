package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// loadDirectly sends rows, which should be in key order, straight to the new table of rows. Their order is what
// proves that no key comes twice, so if it is broken, this takes them all back and reports false.
func (j *job) loadDirectly(ctx context.Context, c carrier, rows sqlgen.Selection) (bool, error) {
	before, inlet := j.load.Direct()
	if err := j.target.Run(ctx, before...); err != nil {
		return false, err
	}
	var sourceErr error
	next, stop := pull(c.ascending(c.source(ctx, rows), j.source.DB.Dialect().Traits().Embedded), &sourceErr)
	defer stop()
	extracted, err := j.split(ctx, next, inlet, c)
	switch {
	case err != nil:
		return false, err
	case errors.Is(sourceErr, errOutOfOrder):
		return false, j.target.Run(ctx, j.load.TakeBack()...)
	case sourceErr != nil:
		return false, sourceErr
	default:
		return true, j.target.Run(ctx, j.load.SortOutDirect(extracted))
	}
}

var errOutOfOrder = errors.New("the keys do not ascend")

// ascending gives rows until a key is not above the last one. Unless it may stop them, it then reads the
// rest, because stopping a server's query would end the snapshot that is needed again.
func (c *carrier) ascending(rows connector.Rows, mayStop bool) connector.Rows {
	return func(visit func(connector.Row) error) error {
		var last connector.Row
		var disorder error
		err := rows(func(row connector.Row) error {
			if disorder == nil && c.hasKey(row) {
				if last != nil && c.compare(last, row) >= 0 {
					disorder = errOutOfOrder
				}
				last = append(last[:0], row...)
			}
			switch {
			case disorder == nil:
				return visit(row)
			case mayStop:
				return disorder
			default:
				return nil
			}
		})
		return cmp.Or(err, disorder)
	}
}

// split sends each packed row that has a key and no misfit to the direct inlet, and the rest to the carrier's. It returns their number.
func (j *job) split(ctx context.Context, next func() (connector.Row, bool), direct sqlgen.Inlet, c carrier) (count int64, err error) {
	width, batch := len(j.feed.Columns), value.Of(strconv.FormatInt(j.batch.Number, 10))
	var strays outbox
	strays.flush = func(rows connector.Rows) error { return c.insert(ctx, c.inlet, rows) }
	for hasMore := true; hasMore && err == nil; {
		err = c.insert(ctx, direct, func(visit func(connector.Row) error) error {
			for !strays.isFull() {
				var row connector.Row
				if row, hasMore = next(); !hasMore {
					break
				}
				if count++; !c.hasKey(row) || hasMisfit(row, width) {
					strays.keep(row)
				} else if err := visit(append(row[:width], batch)); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil {
			err = strays.empty()
		}
	}
	return count, err
}

// hasMisfit looks at the cells that a packer puts after the columns' own.
func hasMisfit(row connector.Row, columns int) bool {
	return slices.ContainsFunc(row[columns:], func(cell value.Value) bool { return cell.State != value.Null })
}
