package connector

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"strings"

	"gatec/sqlgen"
	"gatec/value"
)

func (db *postgresDB) Pipe(ctx context.Context, from DB, query string, inlet sqlgen.Inlet, moved func()) (rows int64, err error) {
	err = db.copyFrom(ctx, sqlgen.CopyFrom(inlet, "binary"), func(w *bufio.Writer) error {
		tag, err := from.(*postgresDB).conn.CopyTo(ctx, rowCounter{w, moved}, sqlgen.CopyTo(query))
		rows = tag.RowsAffected()
		return err
	})
	return rows, err
}

// rowCounter relies on the server sending each row of a COPY as a message of its own.
type rowCounter struct {
	io.Writer
	moved func()
}

func (c rowCounter) Write(row []byte) (int, error) {
	c.moved()
	return c.Writer.Write(row)
}

func (db *postgresDB) QueryEncoded(ctx context.Context, query string) Rows {
	return db.query(ctx, query, binaryFormat)
}

func (db *postgresDB) InsertEncoded(ctx context.Context, inlet sqlgen.Inlet, rows Rows) error {
	// The signature, no flags and no extension; then the count of fields that ends the data.
	const header, trailer, nullLength = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00", "\xff\xff", math.MaxUint32
	return db.copyFrom(ctx, sqlgen.CopyFrom(inlet, "binary"), func(w *bufio.Writer) error {
		// A bufio.Writer keeps its first error, and gives it again on each later write.
		_, _ = w.WriteString(header)
		var tuple []byte
		err := rows(func(row Row) error {
			tuple = binary.BigEndian.AppendUint16(tuple[:0], uint16(len(row))) //nolint:gosec // A table has at most 1,600 columns.
			for _, cell := range row {
				length := uint32(len(cell.Text)) //nolint:gosec // A field has at most 1 GB.
				if cell.State == value.Null {
					length = nullLength
				}
				tuple = append(binary.BigEndian.AppendUint32(tuple, length), cell.Text...)
			}
			_, err := w.Write(tuple)
			return err
		})
		_, _ = w.WriteString(trailer)
		return err
	})
}

func (*postgresDB) EncodedOrder(kind value.Kind) func(a, b string) int {
	switch kind {
	case value.String, value.Bytes, value.Bool:
		return strings.Compare
	case value.Int, value.Date, value.Timestamp:
		// These are signed integers, with the highest byte first.
		const signBit = 0x80
		return func(a, b string) int { return cmp.Or(cmp.Compare(a[0]^signBit, b[0]^signBit), strings.Compare(a, b)) }
	default:
		return nil
	}
}

func (*postgresDB) EncodedTrue() value.Value { return value.Of("\x01") }
