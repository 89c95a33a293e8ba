package runner

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"gatec/connector"
	"gatec/sqlgen"
	"gatec/value"
)

// errCannotSift says that all rows must be sent after all.
var errCannotSift = errors.New("the rows cannot be sifted")

// sift reads the source and the live rows side by side, in key order, and sends only the source rows that
// the target does not already have as settled rows. Reading a row costs a server far less than storing it.
func (j *job) sift(ctx context.Context, c carrier, rows sqlgen.Selection, intake sqlgen.Intake) error {
	// An earlier feed of the transaction may have locked an embedded engine's whole file against any other session.
	// Such an engine lets the load's own session read while it inserts.
	live := c.live(ctx, j.target.DB)
	if !j.inTransaction || !j.target.DB.Dialect().Traits().Embedded {
		// The lock keeps other runs out, so a second session sees the same live rows as the load's own.
		reader, err := connector.Open(ctx, j.address, connector.Read)
		if err != nil {
			return errCannotSift
		}
		defer reader.Close()
		live = c.liveAhead(ctx, reader)
	}
	create, keyInlet := j.load.Unmatched()
	if err := j.target.run(ctx, create); err != nil {
		return err
	}
	s := &sieve{carrier: c, mayStopSource: j.source.DB.Dialect().Traits().Embedded}
	s.sent.flush = func(rows connector.Rows) error { return c.insert(ctx, c.inlet, rows) }
	s.unmatched.flush = func(rows connector.Rows) error { return c.insert(ctx, keyInlet, rows) }
	if err := s.run(c.source(ctx, rows), live); err != nil {
		return err
	}
	return j.target.run(ctx, c.after, intake.Omitted(s.omitted, s.sent.rows, s.liveCount))
}

// sieve merges two streams of rows that are in key order.
type sieve struct {
	carrier
	// mayStopSource is not set for a server, where stopping a query would end the snapshot that is needed again.
	mayStopSource bool

	sent, unmatched    outbox
	omitted, liveCount int64

	// pending is the last source row that had a key. It waits until the next shows whether the key comes again.
	pending connector.Row
	isTwin  bool
	// liveRow is the next live row, or nil after the last.
	liveRow  connector.Row
	nextLive func() (connector.Row, bool)
	keyCells connector.Row
}

var errEnough = errors.New("no more rows are wanted")

func (s *sieve) run(source, live connector.Rows) error {
	var liveErr error
	next, stop := iter.Pull(func(yield func(connector.Row) bool) {
		liveErr = live(func(row connector.Row) error {
			if s.liveCount++; !s.hasKey(row) {
				return errCannotSift
			} else if !yield(row) {
				return errEnough
			}
			return nil
		})
	})
	defer stop()
	s.nextLive = next
	s.liveRow, _ = next()
	var err error
	sourceErr := source(func(row connector.Row) error {
		if err == nil {
			err = cmp.Or(liveErr, s.take(row))
		}
		if errors.Is(err, errCannotSift) && !s.mayStopSource {
			return nil
		}
		return err
	})
	err = cmp.Or(sourceErr, err)
	if err == nil && s.pending != nil {
		err = s.decide()
	}
	for err == nil && s.liveRow != nil {
		err = s.passLive()
	}
	if err != nil || liveErr != nil {
		return cmp.Or(err, liveErr)
	}
	if err := s.sent.empty(); err != nil {
		return err
	}
	return s.unmatched.empty()
}

func (c *carrier) hasKey(row connector.Row) bool {
	for _, part := range c.key {
		if row[part.cell].State != value.Valid {
			return false
		}
	}
	return true
}

func (c *carrier) compare(a, b connector.Row) int {
	for _, part := range c.key {
		if order := part.compare(a[part.cell].Text, b[part.cell].Text); order != 0 {
			return order
		}
	}
	return 0
}

func (s *sieve) take(row connector.Row) error {
	if !s.hasKey(row) {
		return s.sent.add(s.stored(row))
	}
	if s.pending != nil {
		switch order := s.compare(s.pending, row); {
		case order > 0:
			// A row that was left out may have a twin further on.
			return errCannotSift
		case order == 0:
			s.isTwin = true
			return s.sent.add(s.stored(row))
		}
		if err := s.decide(); err != nil {
			return err
		}
	}
	s.pending, s.isTwin = append(s.pending[:0], row...), false
	return nil
}

// decide sends the pending row or leaves it out.
func (s *sieve) decide() error {
	for s.liveRow != nil {
		order := s.compare(s.liveRow, s.pending)
		if order > 0 {
			break
		}
		if order == 0 && !s.isTwin && s.isAsLive(s.pending, s.liveRow) {
			s.omitted++
			s.liveRow, _ = s.nextLive()
			return nil
		}
		if err := s.passLive(); err != nil {
			return err
		}
	}
	return s.sent.add(s.stored(s.pending))
}

func (s *sieve) passLive() error {
	s.keyCells = s.keyCells[:0]
	for _, part := range s.key {
		s.keyCells = append(s.keyCells, s.liveRow[part.cell])
	}
	s.liveRow, _ = s.nextLive()
	return s.unmatched.add(s.keyCells)
}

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
	const mostBytes = 2 << 20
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
