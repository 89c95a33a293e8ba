package parquetfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"gatec/compiler/value"
)

// File is an open Parquet file. Its errors start with its path.
type File struct {
	Columns []Column

	path   string
	file   *os.File
	opened fs.FileInfo
	footer footer
}

// Open reads a file's footer.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, file: file}
	if err := f.readSchema(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return f, nil
}

func (f *File) readSchema() (err error) {
	if f.opened, err = f.file.Stat(); err != nil {
		return err
	}
	if f.opened.IsDir() {
		return errors.New("this is a folder of parts, and a table is one file; merge the parts, or give each its own feed")
	}
	if f.footer, err = readFooter(f.whole()); err != nil {
		return err
	}
	var leaves int
	if f.Columns, leaves, err = columnsOf(f.footer.Schema); err != nil {
		return err
	}
	for _, group := range f.footer.RowGroups {
		if len(group.Chunks) != leaves {
			return damage("a row group does not have the schema's columns")
		}
	}
	return nil
}

func (f *File) whole() span { return span{file: f.file, size: f.opened.Size()} }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// CountRows reads a file's count of rows from its footer.
func CountRows(file *os.File) (int64, error) {
	f := File{file: file}
	err := f.readSchema()
	return f.footer.Rows, err
}

// CheckReadable names the first of some columns, given by their places in Columns, whose type has no exact reading.
func (f *File) CheckReadable(places []int) error {
	for _, place := range places {
		if c := &f.Columns[place]; !c.IsReadable() {
			return fmt.Errorf("%s: column %q has the type %s, which gatec cannot read exactly; "+
				"leave it out of `columns`, or have it written as text", f.path, c.Name, c.Declared)
		}
	}
	return nil
}

// Rows visits each row with the exact text of some columns, given by their places in Columns. It reads no others.
// The slice is reused, but its strings may be kept.
func (f *File) Rows(places []int, visit func([]value.Value) error) error {
	if err := f.CheckReadable(places); err != nil {
		return err
	}
	pages := newPageLoader(len(places))
	defer pages.close()
	readers := make([]*columnReader, len(places))
	for i, place := range places {
		readers[i] = &columnReader{Column: &f.Columns[place], pages: pages}
	}
	var err error
	first := int64(1)
	for i := 0; i < len(f.footer.RowGroups) && err == nil; i++ {
		err = f.readGroup(&f.footer.RowGroups[i], first, readers, visit)
		first += f.footer.RowGroups[i].Rows
	}
	// Bytes that were overwritten may look like damage, or like other rows.
	now, statErr := f.file.Stat()
	if statErr == nil && (now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime())) {
		return fmt.Errorf("%s changed while it was read; run again once it is complete", f.path)
	}
	return errors.Join(err, statErr)
}

func (f *File) readGroup(group *rowGroup, first int64, readers []*columnReader, visit func([]value.Value) error) error {
	if group.Rows == 0 {
		return nil
	}
	faultAt := func(r *columnReader, row int64) error {
		return fmt.Errorf("%s: column %q, row %d: %w", f.path, r.Name, first+row, r.fault)
	}
	for _, r := range readers {
		r.start(f.whole(), group)
		if r.fault != nil {
			return faultAt(r, 0)
		}
	}
	row, ends := make([]value.Value, len(readers)), make([]int, len(readers))
	var text []byte
	for n := range group.Rows {
		text = text[:0]
		for i, r := range readers {
			text, row[i].State = r.next(text)
			if r.fault != nil {
				return faultAt(r, n)
			}
			ends[i] = len(text)
		}
		// The cells share one string, which is one allocation in place of one for each.
		all, start := string(text), 0
		for i, end := range ends {
			row[i].Text, start = all[start:end], end
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}
