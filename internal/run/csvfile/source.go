package csvfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"
)

// Totals says what to do with a row of totals.
type Totals string

// The choices for Totals, as a spec spells them.
const (
	StopAtTotals  Totals = ""
	SkipTotals    Totals = "skip"
	TotalsAreData Totals = "data"
)

// Policy is what a feed brings to the reading of its source.
type Policy struct {
	Totals Totals
	// Last is how the feed's last file was read, or nil.
	Last *Reading
	// AllowsCut accepts a file that seems to have lost rows at its start or its end.
	AllowsCut bool
}

// Ending is how a file ends.
type Ending string

// The endings, of which each is more like that of a cut file than the one before.
const (
	AfterLineBreak Ending = ""
	InMidLine      Ending = "mid-line"
	InShortRow     Ending = "short-row"
)

// Reading is how a file was read. Targets store it as JSON, so the names of its fields are fixed. It holds no cell.
type Reading struct {
	// Columns goes by the names of the wanted columns.
	Columns map[string]ColumnReading `json:"columns,omitempty"`
	Ending  Ending                   `json:"ending,omitempty"`
	// RowsAbove counts the lines above the header that look like data.
	RowsAbove int `json:"rows_above,omitempty"`
}

// ParseReading is the inverse of String. It gives nil for empty text.
func ParseReading(text string) (*Reading, error) {
	if text == "" {
		return nil, nil
	}
	reading := &Reading{}
	if err := json.Unmarshal([]byte(text), reading); err != nil {
		return nil, fmt.Errorf("the target's record of how the last file was read is damaged: %w", err)
	}
	return reading, nil
}

func (r Reading) String() string {
	text, _ := json.Marshal(r) // It has only strings and numbers.
	return string(text)
}

// Skipped tells of the rows that are neither data nor empty.
type Skipped struct {
	// Titles counts the lines above the header, and Headers its repeats further down.
	Titles, Headers int
	// Units is the line of the row of units, or 0.
	Units int
	// Totals counts the rows of totals, of which the first is on the line FirstTotals.
	Totals, FirstTotals int
}

// Count is the number of skipped rows.
func (s Skipped) Count() int64 { return int64(s.Titles + s.Headers + min(s.Units, 1) + s.Totals) }

// Summary is what reading a whole file found, beside its rows.
type Summary struct {
	Reading Reading
	Skipped Skipped
}

// Visitor is given each row. A short row has fewer fields than the header, and nulls for those that it lacks.
type Visitor func(row []Cell, isShort bool) error

// ReadSource reads a feed's file to its end. After an error, none of the rows may be used.
func ReadSource(file File, columns []Column, policy Policy, visit Visitor) (Summary, error) {
	watch, err := watchFile(&file)
	if err != nil {
		return Summary{}, err
	}
	summary, err := readRows(file, columns, policy, visit)
	// A change explains whatever else went wrong with the content.
	if !isReadFailure(err) {
		err = cmp.Or(watch.check(err == nil), err)
	}
	return summary, err
}

func readRows(file File, columns []Column, policy Policy, visit Visitor) (summary Summary, err error) {
	r, err := open(file, columns, policy)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	r.keepsShortRows = true
	for r.Next() {
		if err := visit(r.row, r.isShort); err != nil {
			return summary, err
		}
	}
	if r.err != nil {
		return summary, r.err
	}
	reading := Reading{Columns: r.columnReadings(), Ending: r.ending(), RowsAbove: r.header.rowsAbove}
	return Summary{reading, r.skipped}, r.checkWhole(reading)
}

func (r *Reader) ending() Ending {
	switch {
	case r.in.unendedLine == 0:
		return AfterLineBreak
	case len(r.in.fields) < len(r.header.names) && filledWidth(r.in.fields) > 0:
		return InShortRow
	default:
		return InMidLine
	}
}

// checkWhole looks for signs that the file has lost rows, which the feed's last file did not have.
func (r *Reader) checkWhole(reading Reading) error {
	if r.policy.AllowsCut {
		return nil
	}
	last := Reading{Ending: InMidLine} // Many programs write no last line break.
	if r.policy.Last != nil {
		last = *r.policy.Last
	}
	var problem string
	switch {
	case reading.RowsAbove > last.RowsAbove:
		return r.dataAboveError("mend the first header or, if those lines are titles, run once with --allow-deletes")
	case reading.Ending == InShortRow && last.Ending != InShortRow:
		problem = "the file ends in the middle of a row"
	case reading.Ending == InMidLine && last.Ending == AfterLineBreak:
		problem = "the file ends in mid-line, and the feed's last file did not"
	default:
		return nil
	}
	return newError(r.file.Name, r.in.unendedLine, "%s, so it may have been cut off", problem).
		advise(Malformed, "copy it again or, if it is whole, run once with --allow-deletes")
}

func (r *Reader) dataAboveError(remedy string) error {
	return newError(r.file.Name, r.header.dataAbove,
		"this line looks like a row of data, but the first header with all of the columns is below it, on line %d",
		r.header.line).advise(Malformed, "%s", remedy)
}

// watch notices a file that is written to or replaced while it is read.
type watch struct {
	file   File
	before fs.FileInfo
	// digest is of the bytes that the rows came from. A clock can be too coarse to show a write.
	digest *xxhash.Digest
}

// watchFile makes the first opening of file pass its bytes through the watch.
func watchFile(file *File) (w *watch, err error) {
	w = &watch{file: *file}
	if file.stat == nil {
		return w, nil
	}
	file.Open = func() (io.ReadCloser, error) {
		opened, err := w.file.Open()
		if err != nil || w.digest != nil {
			return opened, err
		}
		w.digest = xxhash.New()
		return struct {
			io.Reader
			io.Closer
		}{io.TeeReader(opened, w.digest), opened}, nil
	}
	w.before, err = file.stat()
	return w, err
}

func (w *watch) check(wasReadWhole bool) error {
	if w.before == nil {
		return nil
	}
	now, err := w.file.stat()
	isSame := err == nil && os.SameFile(w.before, now) &&
		now.Size() == w.before.Size() && now.ModTime().Equal(w.before.ModTime())
	if isSame && wasReadWhole {
		opened, err := w.file.Open()
		if err != nil {
			return err
		}
		again := xxhash.New()
		_, err = io.Copy(again, opened)
		if err := errors.Join(err, opened.Close()); err != nil {
			return err
		}
		isSame = again.Sum64() == w.digest.Sum64()
	}
	if isSame {
		return nil
	}
	return fmt.Errorf("%s changed while it was being read; run again once it is complete, "+
		"and have its writer use another name and rename it at the end", w.file.Name)
}
