package runner

import (
	"cmp"
	"context"
	"errors"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// errCannotSift says that all rows must be sent after all.
var errCannotSift = errors.New("the rows cannot be sifted")

// sift reads the source and the stored rows side by side, in key order, and sends only the source rows that the
// target does not already have as settled or waiting rows. Reading a row costs a server far less than storing it.
func (j *job) sift(ctx context.Context, c carrier, rows sqlgen.Selection, intake sqlgen.Intake) error {
	s := &sieve{carrier: c, mayStopSource: j.source.DB.Dialect().Traits().Embedded, live: &cursor{}, trap: &cursor{}}
	s.sent.flush = func(rows connector.Rows) error { return c.insert(ctx, c.inlet, rows) }
	defer s.live.close()
	defer s.trap.close()
	if err := j.openCursor(ctx, c, s.live, intake.Live(), j.load.Unmatched); err != nil {
		return err
	}
	siftsTrap := j.hasTrapped && intake.Trapped() != "" && !j.readsOnOwnSession()
	if siftsTrap {
		if err := j.openCursor(ctx, c, s.trap, intake.Trapped(), j.load.Untrapped); err != nil {
			return err
		}
	}
	if err := s.run(c.source(ctx, rows)); err != nil {
		return err
	}
	steps := []sqlgen.Step{c.after, intake.Omitted(s.live.omitted, s.sent.rows, s.live.count)}
	if siftsTrap {
		steps = append(steps, j.load.LeftInTrap(s.trap.omitted))
	}
	return j.target.Run(ctx, steps...)
}

// sieve merges streams of rows that are in key order.
type sieve struct {
	carrier
	// mayStopSource is not set for a server, where stopping a query would end the snapshot that is needed again.
	mayStopSource bool

	live, trap *cursor
	sent       outbox

	// pending is the last source row that had a key. It waits until the next shows whether the key comes again.
	pending  connector.Row
	isTwin   bool
	keyCells connector.Row
}

func (s *sieve) run(source connector.Rows) error {
	var err error
	sourceErr := source(func(row connector.Row) error {
		if err == nil {
			err = s.take(row)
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
	if err != nil {
		return err
	}
	for _, stored := range []*cursor{s.live, s.trap} {
		if _, err := s.seek(stored, nil); err != nil {
			return err
		}
		if err := stored.unmatched.empty(); err != nil {
			return err
		}
	}
	return s.sent.empty()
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
	stored := s.live
	isStored, err := s.seek(stored, s.pending)
	if err == nil && !isStored {
		stored = s.trap
		isStored, err = s.seek(stored, s.pending)
	}
	if err != nil {
		return err
	}
	if !isStored || s.isTwin || !s.isAsKept(s.pending, stored.row) {
		return s.sent.add(s.stored(s.pending))
	}
	stored.omitted++
	stored.advance()
	return nil
}

// seek passes over the stored rows before a source row, or all of them if it is nil. It reports whether the next has its key.
func (s *sieve) seek(stored *cursor, source connector.Row) (bool, error) {
	for ; stored.row != nil; stored.advance() {
		if source != nil {
			if order := s.compare(stored.row, source); order >= 0 {
				return order == 0, nil
			}
		}
		s.keyCells = s.keyCells[:0]
		for _, part := range s.key {
			s.keyCells = append(s.keyCells, stored.row[part.cell])
		}
		if err := stored.unmatched.add(s.keyCells); err != nil {
			return false, err
		}
	}
	return false, stored.err
}
