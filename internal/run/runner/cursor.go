package runner

import (
	"context"
	"errors"
	"iter"

	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// cursor goes through the rows of a stored table in key order. The zero cursor has none.
type cursor struct {
	session connector.DB
	next    func() (connector.Row, bool)
	stop    func()
	// row is nil after the last, or after an error.
	row connector.Row
	err error

	// unmatched takes the key of each row for which no source row is omitted.
	unmatched      outbox
	count, omitted int64
}

func (c *cursor) advance() { c.row, _ = c.next() }

func (c *cursor) close() {
	if c.stop != nil {
		c.stop()
	}
	if c.session != nil {
		_ = c.session.Close() // It has only read.
	}
}

// readsOnOwnSession holds when an earlier feed of the transaction may have locked an embedded engine's whole file
// against any other session. Such an engine lets the load's own session read while it inserts.
func (j *job) readsOnOwnSession() bool {
	return j.inTransaction && j.target.DB.Dialect().Traits().Embedded
}

var errEnough = errors.New("no more rows are wanted")

// pull gives rows one at a time. Once they have ended, err has the reason, if any.
func pull(rows connector.Rows, err *error) (next func() (connector.Row, bool), stop func()) {
	return iter.Pull(func(yield func(connector.Row) bool) {
		*err = rows(func(row connector.Row) error {
			if !yield(row) {
				return errEnough
			}
			return nil
		})
	})
}

func (j *job) openCursor(ctx context.Context, c carrier, stored *cursor, query string, unmatched func() (sqlgen.Step, sqlgen.Inlet)) (err error) {
	rows := c.kept(ctx, j.target.DB, query)
	if !j.readsOnOwnSession() {
		// The lock keeps other runs out, so another session sees the same rows as the load's own.
		if stored.session, err = connector.Open(ctx, j.address, connector.Read); err != nil {
			return errCannotSift
		}
		rows = c.keptAhead(ctx, stored.session, query)
	}
	create, inlet := unmatched()
	if err := j.target.Run(ctx, create); err != nil {
		return err
	}
	stored.unmatched.flush = func(keys connector.Rows) error { return c.insert(ctx, inlet, keys) }
	stored.next, stored.stop = pull(func(visit func(connector.Row) error) error {
		return rows(func(row connector.Row) error {
			if stored.count++; !c.hasKey(row) {
				return errCannotSift
			}
			return visit(row)
		})
	}, &stored.err)
	stored.advance()
	return nil
}
