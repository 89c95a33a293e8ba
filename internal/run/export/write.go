// Package export writes a feed's rows as a file, and gets that file to its name whole or not at all.
// It knows nothing of databases: the runner brings the rows, and keeps the log of files.
// docs/extracts.md states the rules.
package export

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// Contents is what goes into one file.
type Contents struct {
	Feed            *compiler.Feed
	Batch, Sequence int64
	Created         time.Time
	// Columns are those of each row. A row of an incremental feed ends in one more cell: the index of its operation.
	Columns []*compiler.Column
	// Rows gives cells that value.Type.Canonical reads. It is called twice if a header has a count or a total.
	Rows func(visit func([]value.Value) error) error
}

// Digest identifies a file's contents.
type Digest struct {
	// Rows leaves out the headings, headers and trailers.
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// RowError says that a row cannot be written.
type RowError struct {
	// Key is as in `region, id = "north", 7`.
	Key, Field string
	Cause      error
}

func (e *RowError) Error() string {
	return fmt.Sprintf("%s of the row with key %s: %v", e.Field, e.Key, e.Cause)
}

const bufferSize = 256 << 10

// Write streams a file. If it fails on a row, out has every record before that one.
func Write(out io.Writer, contents Contents) (Digest, error) {
	hash := sha256.New()
	w := newWriter(io.MultiWriter(out, hash), contents)
	err := w.all()
	if flushErr := w.flush(); err == nil {
		err = flushErr
	}
	return Digest{Rows: w.count, Bytes: w.written, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

type writer struct {
	Contents
	layout  *compiler.Layout
	speller *speller
	// places has the place in a row of each of the feed's columns, by its Index.
	places []int

	out     io.Writer
	buffer  []byte
	written int64

	count  int64
	totals []total
}

func newWriter(out io.Writer, contents Contents) *writer {
	layout := &contents.Feed.Target.File.Layout
	w := &writer{Contents: contents, layout: layout, speller: newSpeller(layout), out: out, places: make([]int, len(contents.Feed.Columns))}
	for place, c := range contents.Columns {
		w.places[c.Index] = place
	}
	return w
}

func (w *writer) all() error {
	if slices.Concat(w.layout.Headers...).Has(compiler.CountField, compiler.TotalField) {
		if err := w.eachRow(func([]value.Value) error { return nil }); err != nil {
			return err
		}
	}
	if err := w.frames("header", w.layout.Headers); err != nil {
		return err
	}
	if w.layout.Headings {
		var headings compiler.Record
		for _, field := range w.layout.Row {
			headings = append(headings, compiler.Field{Kind: compiler.TextField, Text: field.Heading})
		}
		if err := w.frames("headings", []compiler.Record{headings}); err != nil {
			return err
		}
	}
	if err := w.eachRow(w.row); err != nil {
		return err
	}
	return w.frames("trailer", w.layout.Trailers)
}

// eachRow makes each row canonical, visits it, and counts it.
func (w *writer) eachRow(visit func([]value.Value) error) error {
	w.count, w.totals = 0, nil
	for _, c := range w.layout.Frame().Columns() {
		w.totals = append(w.totals, total{column: c})
	}
	return w.Rows(func(row []value.Value) error {
		for i, c := range w.Columns {
			if cell := &row[i]; cell.State != value.Null && c.Type.Kind != value.String {
				text, ok := c.Type.Canonical(cell.Text)
				if !ok {
					return w.rowError(row, "column "+c.Name, fmt.Errorf("the pool holds a value that is no %s", c.Type))
				}
				cell.Text = text
			}
		}
		for i := range w.totals {
			w.totals[i].add(row[w.places[w.totals[i].column.Index]])
		}
		w.count++
		return visit(row)
	})
}

func (w *writer) row(row []value.Value) error {
	if field, err := w.record(w.layout.Row, row); err != nil {
		return w.rowError(row, field.Name(), err)
	}
	if len(w.buffer) < bufferSize {
		return nil
	}
	return w.flush()
}

func (w *writer) frames(kind string, records []compiler.Record) error {
	for _, record := range records {
		if field, err := w.record(record, nil); err != nil {
			return fmt.Errorf("%s in the %s: %w", field.Name(), kind, err)
		}
	}
	return nil
}

// record adds a whole line to the buffer, or else nothing, and returns the field at fault.
func (w *writer) record(record compiler.Record, row []value.Value) (_ *compiler.Field, err error) {
	line := w.buffer
	for i := range record {
		if i > 0 {
			line = append(line, w.layout.Delimiter...)
		}
		if line, err = w.speller.field(line, &record[i], w.cell(&record[i], row)); err != nil {
			return &record[i], err
		}
	}
	w.buffer = append(line, w.layout.LineEnd...)
	return nil, nil
}

func (w *writer) cell(field *compiler.Field, row []value.Value) value.Value {
	if field.Column != nil && row != nil {
		return row[w.places[field.Column.Index]]
	}
	switch field.Kind {
	case compiler.OperationField:
		return value.Of(field.Words[row[len(w.Columns)].Text[0]-'0'])
	case compiler.BatchField:
		return value.Of(strconv.FormatInt(w.Batch, 10))
	case compiler.SequenceField:
		return value.Of(strconv.FormatInt(w.Sequence, 10))
	case compiler.CreatedField:
		return value.Of(value.FormatTime(w.Created.Truncate(time.Second)))
	case compiler.CountField:
		return value.Of(strconv.FormatInt(w.count, 10))
	case compiler.TotalField:
		return value.Of(w.totals[slices.IndexFunc(w.totals, func(t total) bool { return t.column == field.Column })].text())
	default:
		return value.Of(field.Text)
	}
}

func (w *writer) flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	n, err := w.out.Write(w.buffer)
	w.buffer, w.written = w.buffer[:0], w.written+int64(n)
	return err
}

func (w *writer) rowError(row []value.Value, field string, cause error) error {
	var names, values []string
	for _, c := range w.Feed.Key {
		names, values = append(names, c.Name), append(values, prove.FormatValue(c.Type, row[w.places[c.Index]]))
	}
	return &RowError{Key: strings.Join(names, ", ") + " = " + strings.Join(values, ", "), Field: field, Cause: cause}
}
