// Package csvfile reads CSV files as people save them: by column name, as a stream, and with one reading
// for each column. docs/csv.md states the rules.
package csvfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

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

	// stat is nil for a file that cannot change.
	stat func() (fs.FileInfo, error)
}

// OnDisk is the file at path.
func OnDisk(path string, options Options) File {
	return File{
		Name: path, Options: options,
		Open: func() (io.ReadCloser, error) { return os.Open(path) },
		stat: func() (fs.FileInfo, error) { return os.Stat(path) },
	}
}

// InFS is the named file of fsys.
func InFS(fsys fs.FS, name string, options Options) File {
	return File{Name: name, Options: options, Open: func() (io.ReadCloser, error) { return fsys.Open(name) }}
}

// Column is a wanted column.
type Column struct {
	Name string
	Type value.Type
	// Format is the column's declared format, if any. Its cells then come in that format, or else in ISO form.
	Format *value.Layout
}

// Cell is text or null. The text of a typed column is in plain form, or as it came if it does not fit the type.
type Cell struct {
	Text string
	Null bool
}

// Reader yields the wanted columns of each row.
type Reader struct {
	file    File
	columns []Column
	in      *scanner
	header  header
	policy  Policy
	// keepsShortRows makes a row with too few fields a row, where it would be an error.
	keepsShortRows bool

	// firstWidth is the number of fields in the first whole row.
	firstWidth int
	// records counts the rows under the header that are not empty.
	records int
	isShort bool
	sums    sums
	skipped Skipped

	states []columnState
	// surveys is nil until a cell turns up that can only be read in the light of its whole column.
	surveys []survey
	row     []Cell
	err     error
}

// Open finds the header that holds the wanted columns, in a file whose rows are all data. The caller closes the Reader.
func Open(file File, columns []Column) (*Reader, error) {
	reader, err := open(file, columns, Policy{Totals: TotalsAreData})
	if err != nil {
		return nil, err
	}
	if line := reader.header.dataAbove; line > 0 {
		return nil, errors.Join(reader.dataAboveError("mend the first header, or remove those lines"), reader.Close())
	}
	return reader, nil
}

func open(file File, columns []Column, policy Policy) (*Reader, error) {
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
	return &Reader{
		file: file, columns: columns, in: in, header: found, policy: policy,
		skipped: Skipped{Titles: found.titles},
		states:  make([]columnState, len(columns)), row: make([]Cell, len(columns)),
	}, nil
}

// Outline is what a file's header says.
type Outline struct {
	Delimiter string
	// Names has a name for each field, by which a Column finds it: the heading without its padding,
	// "note#2" for the second of several equal headings, or "#3" for a third field that has no heading.
	Names []string
	// Headings are the same before they were told apart.
	Headings []string
}

// ReadOutline finds the header that holds the wanted columns or, with none, the line that is likeliest to be one.
func ReadOutline(file File, columns []Column) (Outline, error) {
	reader, err := open(file, columns, Policy{})
	if err != nil {
		return Outline{}, err
	}
	outline := Outline{Delimiter: reader.header.delimiter, Names: uniqueNames(reader.header.names)}
	for _, name := range reader.header.names {
		outline.Headings = append(outline.Headings, strings.TrimSpace(name))
	}
	return outline, reader.Close()
}

// Header returns the column names of a file of which nothing is known.
func Header(file File) ([]string, error) {
	outline, err := ReadOutline(file, nil)
	return outline.Names, err
}

// Next moves to the next row. It returns false at the end of the file or on an error, which Err tells apart.
func (r *Reader) Next() bool {
	if !r.nextRecord() {
		return false
	}
	for i := range r.columns {
		cell := r.rawCell(i)
		// The fields of a short row may be in the wrong columns, so they have no say in how those are read.
		if !cell.Null && !r.columns[i].Type.Kind.IsText() && !r.isShort {
			cell.Text, r.err = r.respell(i, cell.Text)
			if r.err != nil {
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
	place := r.header.places[column]
	if place >= len(r.in.fields) {
		return Cell{Null: true}
	}
	f := r.in.fields[place]
	text := f.text
	if !r.columns[column].Type.Kind.IsText() {
		// Neither quotes nor padding can make a number or a date of nothing.
		text = strings.TrimSpace(text)
	} else if f.quoted {
		return Cell{Text: text}
	}
	if text == "" || text == r.file.Options.NullMarker {
		return Cell{Null: true}
	}
	return Cell{Text: f.text}
}

// nextRecord moves to the next row of data.
func (r *Reader) nextRecord() bool {
	for r.err == nil {
		err := r.in.scan()
		if errors.Is(err, io.EOF) {
			return false
		}
		isData := false
		if err == nil {
			isData, err = r.admit()
		}
		r.err = err
		if isData && err == nil {
			return true
		}
	}
	return false
}

// admit checks the record that was just scanned, and reports whether it is data.
func (r *Reader) admit() (isData bool, err error) {
	if err := r.in.checkEncoding(); err != nil || r.isEmptyRow() {
		return false, err
	}
	r.records++
	if r.repeatsHeader() {
		r.skipped.Headers++
		return false, r.checkRepeatedHeader()
	}
	if r.records == 1 && r.isUnitsRow() {
		r.skipped.Units = r.Line()
		return false, nil
	}
	if err := r.checkWidth(); err != nil {
		return false, err
	}
	if r.policy.Totals == TotalsAreData {
		return true, nil
	}
	return r.admitUnlessTotals()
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
	r.isShort = width < named
	if r.isShort {
		if r.keepsShortRows {
			return nil
		}
		return r.in.errorf("this row has %d of the %d fields that the header on line %d names", width, named, r.header.line)
	}
	if r.firstWidth == 0 {
		r.firstWidth = width
	}
	var problem *Error
	switch {
	case width > named && filledWidth(r.in.fields) > named:
		problem = r.in.errorf("this row has %d fields, but the header on line %d names %d",
			filledWidth(r.in.fields), r.header.line, named)
	case width != r.firstWidth && max(width, r.firstWidth) > r.header.width:
		problem = r.in.errorf("this row has %d fields, but the first row has %d", width, r.firstWidth)
	default:
		return nil
	}
	return problem.advise(Malformed, "a value with %q in it needs quotes", r.in.delimiter)
}
