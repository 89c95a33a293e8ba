package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// tally counts and sums the rows of a file or of a group.
type tally struct {
	rows, groups int64
	totals       []total
}

type total struct {
	column *compiler.Column
	// place is that of the column in a row.
	place int
	sum   value.Sum
}

// newTally sums the columns that any of the records has a total of.
func newTally(rows *rowSource, headers, trailers []compiler.Record) (t tally) {
	for _, c := range totalled(headers, trailers) {
		t.totals = append(t.totals, total{column: c, place: rows.places[c.Index]})
	}
	return t
}

func totalled(headers, trailers []compiler.Record) []*compiler.Column {
	fields := slices.Concat(slices.Concat(headers, trailers)...)
	return slices.DeleteFunc(fields, func(f compiler.Field) bool { return f.Kind != compiler.TotalField }).Columns()
}

func (t *tally) add(row []value.Value) {
	t.rows++
	for i := range t.totals {
		t.totals[i].sum.Add(row[t.totals[i].place].Text)
	}
}

// figures are a finished tally in canonical text: the counts of rows and of groups, and then each total.
type figures []string

const (
	rowsFigure = iota
	groupsFigure
	firstTotalFigure
)

func (t *tally) figures() figures {
	all := figures{number(t.rows).Text, number(t.groups).Text}
	for i := range t.totals {
		all = append(all, t.totals[i].sum.Text(t.totals[i].column.Type.Scale))
	}
	return all
}

// of gives a field's figure, if it shows one. The tally must have the same totals as the one that gave the figures.
func (f figures) of(field *compiler.Field, totalled []*compiler.Column) (value.Value, bool) {
	switch field.Kind {
	case compiler.CountField:
		return value.Of(f[rowsFigure]), true
	case compiler.GroupsField:
		return value.Of(f[groupsFigure]), true
	case compiler.TotalField:
		return value.Of(f[firstTotalFigure+slices.Index(totalled, field.Column)]), true
	default:
		return value.Value{}, false
	}
}

func showFigures(records []compiler.Record) bool {
	return slices.Concat(records...).Has(compiler.CountField, compiler.TotalField, compiler.GroupsField)
}

// figureSpool keeps each group's figures from the pass that works them out to the pass that writes its header.
// It is on disk, because a file may have as many groups as rows.
type figureSpool struct {
	file   *os.File
	writer *bufio.Writer
	reader *bufio.Reader
}

func newFigureSpool() (*figureSpool, error) {
	file, err := os.CreateTemp("", "gatec-figures-")
	if err != nil {
		return nil, spoolError(err)
	}
	// Where an open file can lose its name, a killed run leaves nothing behind.
	_ = os.Remove(file.Name())
	return &figureSpool{file: file, writer: bufio.NewWriter(file)}, nil
}

func (s *figureSpool) put(f figures) error {
	_, err := s.writer.WriteString(strings.Join(f, " ") + "\n")
	return spoolError(err)
}

// rewind ends the putting, and starts the taking.
func (s *figureSpool) rewind() error {
	if err := s.writer.Flush(); err != nil {
		return spoolError(err)
	}
	_, err := s.file.Seek(0, io.SeekStart)
	s.reader = bufio.NewReader(s.file)
	return spoolError(err)
}

func (s *figureSpool) take() (figures, error) {
	line, err := s.reader.ReadString('\n')
	if errors.Is(err, io.EOF) {
		return nil, errRowsChanged
	}
	return strings.Fields(line), spoolError(err)
}

func (s *figureSpool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// spoolError does not wrap, or the fault would pass for one of the extract's own file.
func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the groups' figures in a temporary file; free some space, or set TMPDIR: %s", err.Error())
}

var errRowsChanged = errors.New("the pool's rows changed while the file was written, so a header's figures would be wrong; run again")
