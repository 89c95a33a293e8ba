// Package changelog reads a PostgreSQL source's logical replication slot, only to learn which keys have changed.
package changelog

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pglogrepl"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
	"gatec/sqlgen/logsql"
)

// Slot is the state of a feed's slot.
type Slot struct {
	Name string
	// Problem says why the slot cannot be read, and what to do about it. It is empty if it can.
	Problem string
	// confirmed is how far the slot has been read, restart the first position that it holds back, and end that of the log.
	confirmed, restart, end pglogrepl.LSN
}

const runSetup = "the source's owner must run the feed's " + logsql.SetupFile + ", which gatec build writes"

// SlotOf asks a feed's source.
func SlotOf(ctx context.Context, db connector.DB, feed *compiler.Feed) (Slot, error) {
	if db.Dialect().Name() != "postgres" {
		return Slot{}, fmt.Errorf("connection %s is not PostgreSQL, which `incremental from log` needs", feed.Source.Connection.Name)
	}
	rows, err := db.Query(ctx, sqlgen.LogOf(feed).Slot()).All()
	if err != nil {
		return Slot{}, err
	}
	row := rows[0]
	slot := Slot{Name: row[1].Text, confirmed: parseLSN(row[3].Text), restart: parseLSN(row[4].Text), end: parseLSN(row[5].Text)}
	switch {
	case row[0].State != value.Null:
		slot.Problem = row[0].Text
	case row[2].State == value.Null || slot.confirmed == 0:
		slot.Problem = "there is no replication slot " + slot.Name + "; " + runSetup
	case !connector.IsTrue(row[2]):
		slot.Problem = "replication slot " + slot.Name + " is no longer valid; " + runSetup
	}
	return slot, nil
}

// parseLSN gives 0 for a null.
func parseLSN(text string) pglogrepl.LSN {
	position, _ := pglogrepl.ParseLSN(text)
	return position
}

// HeldBytes is how much log the server keeps for the slot.
func (s Slot) HeldBytes() int64 { return s.bytesSince(s.restart) }

// LagBytes is how much log has been written, about any table, since the position that a target remembers.
func (s Slot) LagBytes(remembered string) int64 {
	return s.bytesSince(max(parsePosition(remembered).lsn, s.confirmed))
}

func (s Slot) bytesSince(position pglogrepl.LSN) int64 {
	if position == 0 || position > s.end {
		return 0
	}
	return int64(s.end - position) //nolint:gosec // No server has so much log.
}

// position says that a target has each transaction whose commit record starts before lsn.
type position struct {
	lsn pglogrepl.LSN
	// meaning is a hash of all that may change the feed's rows and is not in the log.
	meaning string
}

// noPosition is remembered by a target that was loaded without the log.
const noPosition = "none"

func (p position) String() string { return p.lsn.String() + " " + p.meaning }

func parsePosition(text string) position {
	lsn, meaning, _ := strings.Cut(text, " ")
	return position{parseLSN(lsn), meaning}
}

// Advance lets the source drop its log up to the Position of some Changes, which the target must have committed.
func Advance(ctx context.Context, db connector.DB, feed *compiler.Feed, committed string) error {
	if committed == noPosition {
		return nil
	}
	err := db.Exec(ctx, sqlgen.LogOf(feed).Advance(parsePosition(committed).lsn.String()))
	if connector.IsInUse(err) {
		return nil // The next run advances it.
	}
	return err
}

// Poller tells when a slot has changes.
type Poller struct {
	log *logsql.Log
	// end is where the log ended when the slot last had none.
	end pglogrepl.LSN
}

// NewPoller is for one feed.
func NewPoller(feed *compiler.Feed) *Poller { return &Poller{log: sqlgen.LogOf(feed)} }

// HasChanges takes one round trip.
func (p *Poller) HasChanges(ctx context.Context, db connector.DB) (bool, error) {
	rows, err := db.Query(ctx, p.log.Poll(p.end.String())).All()
	switch {
	case connector.IsInUse(err):
		return false, nil
	case err != nil:
		return false, err
	case connector.IsTrue(rows[0][1]):
		return true, nil
	}
	p.end = parseLSN(rows[0][0].Text)
	return false, nil
}

// snapshot says which transactions a read can see. The log has only the low half of their numbers.
type snapshot struct {
	firstUnseen uint32
	running     map[uint32]bool
}

func parseSnapshot(text string) (s snapshot, err error) {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == ',' })
	if len(numbers) < 2 {
		return s, errors.New("the source gave a snapshot of an unknown form")
	}
	s.running = map[uint32]bool{}
	for i, digits := range numbers[1:] {
		number, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return s, err
		}
		low := uint32(number) //nolint:gosec // The high half is dropped on purpose.
		if i == 0 {
			s.firstUnseen = low
		} else {
			s.running[low] = true
		}
	}
	return s, nil
}

func (s snapshot) sees(transaction uint32) bool {
	return int32(transaction-s.firstUnseen) < 0 && !s.running[transaction] //nolint:gosec // The numbers wrap around.
}
