package export

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"

	"gatec/compiler"
	"gatec/compiler/value"
)

// textFormat has a line for each record.
type textFormat struct {
	newSpeller func(*compiler.Layout) speller
	// hasQuotes is set if a line break between quotes ends no record.
	hasQuotes bool
	isGzip    bool
}

func (f textFormat) write(out io.Writer, rows *rowSource) (records int64, err error) {
	if f.isGzip {
		compressor := gzip.NewWriter(out)
		defer func() { err = cmp.Or(err, compressor.Close()) }()
		out = compressor
	}
	w := &textWriter{rowSource: rows, speller: f.newSpeller(rows.layout), out: out}
	err = w.file()
	return w.records, cmp.Or(err, w.flush())
}

func (f textFormat) count(file *os.File) (records int64, err error) {
	var text io.Reader = file
	if f.isGzip {
		if text, err = gzip.NewReader(file); err != nil {
			return 0, err
		}
	}
	counter := lineCounter{hasQuotes: f.hasQuotes}
	_, err = io.Copy(&counter, text)
	return counter.count, err
}

// lineCounter counts the line ends that are not inside a value.
type lineCounter struct {
	hasQuotes, inQuotes bool
	count               int64
}

func (c *lineCounter) Write(text []byte) (int, error) {
	for _, b := range text {
		if b == '"' && c.hasQuotes {
			c.inQuotes = !c.inQuotes
		} else if b == '\n' && !c.inQuotes {
			c.count++
		}
	}
	return len(text), nil
}

type textWriter struct {
	*rowSource
	speller speller
	out     io.Writer
	buffer  []byte
	records int64

	// spool is nil unless a group's header shows figures. promised are those that the open group's header showed.
	spool    *figureSpool
	promised figures
}

// scope is what a record describes: a row, a group or the file.
type scope struct {
	// row is the first of a group, and nil for the file.
	row      []value.Value
	group    *group
	figures  figures
	totalled []*compiler.Column
}

func (w *textWriter) file() (err error) {
	layout := w.layout
	if showFigures(layout.GroupHeaders) {
		if w.spool, err = newFigureSpool(); err != nil {
			return err
		}
		defer w.spool.close()
	}
	whole := scope{totalled: totalled(layout.Headers, layout.Trailers)}
	if w.spool != nil || showFigures(layout.Headers) {
		if whole.figures, err = w.lookAhead(); err != nil {
			return err
		}
	}
	if err := w.frames("header", layout.Headers, &whole); err != nil {
		return err
	}
	if err := w.frames("headings", headings(layout), &whole); err != nil {
		return err
	}
	final, err := walk{open: w.openGroup, close: w.closeGroup, row: w.row}.over(w.rowSource)
	if err != nil {
		return err
	}
	if whole.figures != nil && !slices.Equal(whole.figures, final) {
		return errRowsChanged
	}
	whole.figures = final
	return w.frames("trailer", layout.Trailers, &whole)
}

func headings(layout *compiler.Layout) []compiler.Record {
	if !layout.Headings {
		return nil
	}
	var names compiler.Record
	for _, field := range layout.Row {
		names = append(names, compiler.Field{Kind: compiler.TextField, Text: field.Heading})
	}
	return []compiler.Record{names}
}

// lookAhead reads all rows for the figures that headers show.
func (w *textWriter) lookAhead() (figures, error) {
	skip := func(*group) error { return nil }
	pass := walk{open: skip, close: skip, row: func(*group, []value.Value) error { return nil }}
	if w.spool == nil {
		return pass.over(w.rowSource)
	}
	pass.close = func(g *group) error { return w.spool.put(g.figures()) }
	whole, err := pass.over(w.rowSource)
	if err != nil {
		return nil, err
	}
	return whole, w.spool.rewind()
}

func (w *textWriter) openGroup(g *group) (err error) {
	if w.spool != nil {
		if w.promised, err = w.spool.take(); err != nil {
			return err
		}
	}
	return w.groupFrames("header", w.layout.GroupHeaders, g, w.promised)
}

func (w *textWriter) closeGroup(g *group) error {
	final := g.figures()
	if w.spool != nil && !slices.Equal(w.promised, final) {
		return errRowsChanged
	}
	return w.groupFrames("trailer", w.layout.GroupTrailers, g, final)
}

func (w *textWriter) groupFrames(kind string, records []compiler.Record, g *group, figures figures) error {
	of := scope{row: g.first, group: g, figures: figures}
	for _, total := range g.totals {
		of.totalled = append(of.totalled, total.column)
	}
	for _, record := range records {
		if field, err := w.record(record, &of); err != nil {
			return fmt.Errorf("%s in the %s of the group with %s: %w", field.Name(), kind, w.describe(w.layout.GroupBy, g.first), err)
		}
	}
	return nil
}

func (w *textWriter) frames(kind string, records []compiler.Record, of *scope) error {
	for _, record := range records {
		if field, err := w.record(record, of); err != nil {
			return fmt.Errorf("%s in the %s: %w", field.Name(), kind, err)
		}
	}
	return nil
}

func (w *textWriter) row(g *group, row []value.Value) error {
	if field, err := w.record(w.layout.Row, &scope{row: row, group: g}); err != nil {
		return w.rowError(row, field.Name(), err)
	}
	if len(w.buffer) < bufferSize {
		return nil
	}
	return w.flush()
}

// record adds a whole line to the buffer, or else nothing, and returns the field at fault.
func (w *textWriter) record(record compiler.Record, of *scope) (_ *compiler.Field, err error) {
	line := w.buffer
	for i := range record {
		if i > 0 {
			line = append(line, w.layout.Delimiter...)
		}
		if line, err = w.speller.field(line, &record[i], w.valueOf(&record[i], of)); err != nil {
			return &record[i], err
		}
	}
	w.buffer = append(line, w.layout.LineEnd...)
	w.records++
	return nil, nil
}

func (w *textWriter) valueOf(field *compiler.Field, of *scope) value.Value {
	if field.Kind == compiler.GroupField {
		return number(of.group.number)
	}
	if figure, ok := of.figures.of(field, of.totalled); ok {
		return figure
	}
	return w.cell(field, of.row)
}

func (w *textWriter) flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}
