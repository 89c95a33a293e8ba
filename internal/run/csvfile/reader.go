// Package csvfile reads CSV files as people save them: by column name, as a stream, and without guessing.
// docs/csv.md states the rules.
package csvfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"gatec/compiler/value"
)

// Options settle what a file cannot say of itself. Each may be empty.
type Options struct {
	Delimiter   string
	NullMarker  string
	DecimalMark string
	Encoding    string
}

// File is a CSV file that can be read more than once.
type File struct {
	// Name is what errors call the file.
	Name    string
	Open    func() (io.ReadCloser, error)
	Options Options
}

// OnDisk is the file at path.
func OnDisk(path string, options Options) File {
	return File{Name: path, Options: options, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// InFS is the named file of fsys.
func InFS(fsys fs.FS, name string, options Options) File {
	return File{Name: name, Options: options, Open: func() (io.ReadCloser, error) { return fsys.Open(name) }}
}

// Column is a wanted column.
type Column struct {
	Name string
	Type value.Type
	// Format is the column's declared format, if any. Its cells then stay in that format.
	Format *value.Layout
}

// Cell is text or null. The text of a typed column is in plain form, or as it came if it does not fit the type.
type Cell struct {
	Text string
	Null bool
}

// Error is a fault in a file's content.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Reader yields the wanted columns of each row.
type Reader struct {
	file    File
	columns []Column
	in      *scanner
	header  header
	// firstWidth is the number of fields in the first row.
	firstWidth int
	// surveys is nil until a cell turns up that can only be read in the light of its whole column.
	surveys []survey
	row     []Cell
	err     error
}

// Open finds the header that holds the wanted columns. The caller closes the Reader.
func Open(file File, columns []Column) (*Reader, error) {
	if err := file.Options.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	in, err := newScanner(file)
	if err != nil {
		return nil, err
	}
	found, err := findHeader(in, columns)
	if err != nil {
		return nil, errors.Join(err, in.file.Close())
	}
	return &Reader{file: file, columns: columns, in: in, header: found, row: make([]Cell, len(columns))}, nil
}

// Header returns the column names of a file of which nothing is known.
func Header(file File) ([]string, error) {
	reader, err := Open(file, nil)
	if err != nil {
		return nil, err
	}
	return reader.Header(), reader.Close()
}

// Header returns the names of all the file's columns, without their padding.
func (r *Reader) Header() []string {
	names := make([]string, len(r.header.names))
	for i, name := range r.header.names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// Next moves to the next row. It returns false at the end of the file or on an error, which Err tells apart.
func (r *Reader) Next() bool {
	if !r.nextRecord() {
		return false
	}
	for i := range r.columns {
		cell := r.rawCell(i)
		if !cell.Null && !r.columns[i].Type.Kind.IsText() {
			if cell.Text, r.err = r.respell(i, cell.Text); r.err != nil {
				return false
			}
		}
		r.row[i] = cell
	}
	return true
}

// Row returns a cell for each wanted column. Next reuses the slice, but the strings stay valid.
func (r *Reader) Row() []Cell { return r.row }

// Line returns the line on which the row starts, counting from 1.
func (r *Reader) Line() int { return r.in.recordLine }

// Err returns the error that stopped Next, if any.
func (r *Reader) Err() error { return r.err }

// Close closes the file.
func (r *Reader) Close() error { return r.in.file.Close() }

func (r *Reader) rawCell(column int) Cell {
	f := r.in.fields[r.header.places[column]]
	text, marker := f.text, r.file.Options.NullMarker
	if !r.columns[column].Type.Kind.IsText() {
		// Neither quotes nor padding can make a number or a date of nothing.
		text = strings.TrimSpace(text)
	} else if f.quoted {
		return Cell{Text: text}
	}
	if text == "" || text == marker {
		return Cell{Null: true}
	}
	return Cell{Text: f.text}
}

func (r *Reader) nextRecord() bool {
	for r.err == nil {
		if err := r.in.scan(); err != nil {
			if !errors.Is(err, io.EOF) {
				r.err = err
			}
			return false
		}
		if !utf8.ValidString(r.in.record) {
			r.err = r.in.encodingError()
		} else if !r.isEmptyRow() {
			r.err = r.checkWidth()
			return r.err == nil
		}
	}
	return false
}

func (r *Reader) isEmptyRow() bool {
	if len(r.header.names) == 1 && r.in.fields[0] != (field{}) {
		return false // In a file of one column, "" and spaces are values.
	}
	return filledWidth(r.in.fields) == 0
}

// checkWidth allows empty fields past the header only if every row has them:
// in one row alone they mean that a stray delimiter has shifted its values.
func (r *Reader) checkWidth() error {
	width, named := len(r.in.fields), len(r.header.names)
	if r.firstWidth == 0 {
		r.firstWidth = width
	}
	switch {
	case width < named:
		return r.in.errorf("this row has %d of the %d fields that the header on line %d names", width, named, r.header.line)
	case width > named && filledWidth(r.in.fields) > named:
		return r.in.errorf("this row has %d fields, but the header on line %d names %d; a value with %q in it needs quotes",
			filledWidth(r.in.fields), r.header.line, named, r.in.delimiter)
	case width != r.firstWidth && max(width, r.firstWidth) > r.header.width:
		return r.in.errorf("this row has %d fields, but the first row has %d; a value with %q in it needs quotes",
			width, r.firstWidth, r.in.delimiter)
	}
	return nil
}
