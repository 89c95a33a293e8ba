package connector

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"

	"gatec/sqlgen"
)

// lane gathers the encoded rows of one route.
type lane struct {
	inlet sqlgen.Inlet
	// constants end each row.
	constants []byte
	rows      []byte
	// size is when the rows are handed over.
	size int
}

// haul is some rows of one lane.
type haul struct {
	lane *lane
	rows []byte
}

// A session fills one table at a time, so the rows of the other routes wait until they are worth a COPY of their own.
const sideLaneSize = 2 << 20

func (db *postgresDB) Pipe(ctx context.Context, from DB, query string, routes []sqlgen.Route, moved func()) ([]int64, error) {
	lanes, counts := make([]lane, len(routes)), make([]int64, len(routes))
	for i, route := range routes {
		lanes[i] = lane{inlet: route.Inlet, size: min(copyBuffer+i*sideLaneSize, sideLaneSize)}
		if route.Constants == "" {
			continue
		}
		if err := db.copyTo(ctx, route.Constants, func(row []byte) error {
			lanes[i].constants = append([]byte(nil), row[countSize:]...)
			return nil
		}); err != nil {
			return counts, err
		}
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	hauls := make(chan haul, 1)
	var readErr error
	go func() {
		defer close(hauls)
		readErr = from.(*postgresDB).sortRows(reading, query, lanes, hauls, func(place int) {
			counts[place]++
			moved()
		})
	}()
	err := db.unload(ctx, hauls)
	if err != nil {
		stop()
	}
	for range hauls { //nolint:revive // The source's session is not ours to leave busy.
	}
	return counts, cmp.Or(err, readErr)
}

func (db *postgresDB) sortRows(ctx context.Context, query string, lanes []lane, hauls chan<- haul, count func(place int)) error {
	const placeSize = lengthSize + 4
	err := db.copyTo(ctx, query, func(row []byte) error {
		place := 0
		if len(lanes) > 1 {
			place, row = int(row[len(row)-1]), row[:len(row)-placeSize]
		}
		count(place)
		l := &lanes[place]
		if size := len(row) + len(l.constants); len(l.rows)+size > cap(l.rows) {
			if len(l.rows) > 0 {
				hauls <- haul{l, l.rows}
			}
			l.rows = make([]byte, 0, max(l.size, size))
		}
		l.rows = binary.BigEndian.AppendUint16(l.rows, uint16(len(l.inlet.Fields))) //nolint:gosec // A table has at most 1,600 columns.
		l.rows = append(append(l.rows, row[countSize:]...), l.constants...)
		return nil
	})
	for i := range lanes {
		if err == nil && len(lanes[i].rows) > 0 {
			hauls <- haul{&lanes[i], lanes[i].rows}
		}
	}
	return err
}

// unload keeps one COPY open for as long as the hauls are of one lane.
func (db *postgresDB) unload(ctx context.Context, hauls <-chan haul) error {
	for next := <-hauls; next.lane != nil; {
		current := next.lane
		err := db.copyFrom(ctx, postgresSQL().CopyFrom(current.inlet.Table, fieldNames(current.inlet), "binary"), func(w *bufio.Writer) error {
			_, _ = w.WriteString(copyHeader) // A bufio.Writer keeps its first error.
			for ; next.lane == current; next = <-hauls {
				if _, err := w.Write(next.rows); err != nil {
					return err
				}
			}
			_, err := w.WriteString(copyTrailer)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
