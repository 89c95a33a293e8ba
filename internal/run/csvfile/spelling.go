package csvfile

import (
	"errors"
	"fmt"
	"strings"

	"gatec/compiler/value"
)

// A convention is one of the two ways in which a number or a date can be written.
type convention int

const (
	decimalPoint, dayFirst   convention = 0, 0
	decimalComma, monthFirst convention = 1, 1
)

// readings holds a cell's plain form under each convention, or "" where it has none.
type readings [2]string

func readingsOf(text string, kind value.Kind) readings {
	if kind.IsTime() {
		return readDate(text)
	}
	return readings{readNumber(text, '.'), readNumber(text, ',')}
}

// respell returns the plain form of a cell of a typed column, or raw itself if it does not fit the type.
func (r *Reader) respell(index int, raw string) (string, error) {
	column := &r.columns[index]
	text := strings.TrimSpace(raw)
	switch {
	case column.Format != nil:
		return fitFormat(raw, column.Format), nil
	case column.Type.Kind == value.Bool:
		if canonical, ok := column.Type.Canonical(text); ok {
			return canonical, nil
		}
		return raw, nil
	case isPlain(text, column.Type.Kind):
		return text, nil
	}
	possible := readingsOf(text, column.Type.Kind)
	plain := possible[0]
	if possible[0] != possible[1] {
		used, err := r.conventionOf(index)
		if err != nil {
			return "", err
		}
		plain = possible[used]
	}
	if _, fits := column.Type.Canonical(plain); fits {
		return plain, nil
	}
	// Passing on the raw text must not let 1.000, read as a thousand that does not fit, load as 1.
	if _, rawFits := column.Type.Canonical(raw); rawFits && plain != "" {
		return plain, nil
	}
	return raw, nil
}

// isPlain reports whether text needs no change, whatever the rest of its column holds.
func isPlain(text string, kind value.Kind) bool {
	if kind.IsTime() {
		_, ok := value.ParseTime(text)
		return ok
	}
	return isPlainNumber(text)
}

// survey is what the cells of one column say about its convention.
type survey struct {
	// votes counts the cells that fit the type under one convention only.
	votes [2]int
	// thousands counts the cells with two readings in which a convention sees a thousands mark.
	thousands [2]int
	// twoWays is the first cell with two different readings, and notPlain the first such that is not in plain form.
	twoWays, notPlain sighting
}

type sighting struct {
	line     int
	text     string
	possible readings
}

func (s *survey) add(text string, t value.Type, line int) {
	possible := readingsOf(text, t.Kind)
	if possible[0] == possible[1] {
		return
	}
	for way, plain := range possible {
		if possible[1-way] == "" {
			if _, fits := t.Canonical(plain); fits {
				s.votes[way]++
			}
			return
		}
	}
	for way, plain := range possible {
		if t.Kind.IsNumber() && !strings.Contains(plain, ".") {
			s.thousands[way]++
		}
	}
	if s.twoWays.line == 0 {
		s.twoWays = sighting{line, text, possible}
	}
	if s.notPlain.line == 0 && possible[0] != text {
		s.notPlain = sighting{line, text, possible}
	}
}

// isSettled reports whether the majority holds for the cells with two readings. A mark that is
// unusual for the file needs more than a stray cell, or one typo would multiply a column by 1,000.
func (s *survey) isSettled(usual convention) bool {
	way := s.majority()
	return s.twoWays.line == 0 || s.votes[way] > 0 && s.votes[1-way] == 0 && (way == usual || s.votes[way] >= s.thousands[way])
}

func (s *survey) majority() convention {
	if s.votes[1] > s.votes[0] {
		return 1
	}
	return 0
}

// surveyFile reads the file a second time. A file in plain form never needs that.
func (r *Reader) surveyFile() error {
	second, err := Open(r.file, r.columns)
	if err != nil {
		return err
	}
	r.surveys = make([]survey, len(r.columns))
	for second.nextRecord() {
		for i, column := range r.columns {
			if column.Type.Kind.IsText() || column.Type.Kind == value.Bool || column.Format != nil {
				continue
			}
			if cell := second.rawCell(i); !cell.Null {
				r.surveys[i].add(strings.TrimSpace(cell.Text), column.Type, second.Line())
			}
		}
	}
	return errors.Join(second.Err(), second.Close())
}

func (r *Reader) conventionOf(index int) (convention, error) {
	column := &r.columns[index]
	if mark := r.file.Options.DecimalMark; mark != "" && column.Type.Kind.IsNumber() {
		return convention(strings.Index(".,", mark)), nil
	}
	if r.surveys == nil {
		if err := r.surveyFile(); err != nil {
			return 0, err
		}
	}
	found := &r.surveys[index]
	if found.isSettled(r.usualMark()) {
		return found.majority(), nil
	}
	doubt := found.twoWays
	advice := "add `{ decimal \".\" }` or `{ decimal \",\" }` after the feed's source table"
	if !column.Type.Kind.IsNumber() {
		advice = fmt.Sprintf("add `format %q` or `format %q` to the column", suggestFormat(doubt.text, column.Type, dayFirst), suggestFormat(doubt.text, column.Type, monthFirst))
	} else if !r.hintsAtDecimalComma() {
		// 1.234 is then plain. And between commas, 1,234 has a thousands mark if the type cannot hold it otherwise.
		wholeThousands := r.in.delimiter == "," && column.Type.Kind != value.Float && column.Type.Scale < 3
		if doubt = found.notPlain; doubt.line == 0 || wholeThousands {
			return decimalPoint, nil
		}
	}
	return 0, &Error{File: r.file.Name, Line: doubt.line, Message: fmt.Sprintf(
		"%q in column %q could be %s or %s, and the rest of the column does not settle which; %s",
		doubt.text, column.Name, doubt.possible[0], doubt.possible[1], advice)}
}

func (r *Reader) hintsAtDecimalComma() bool {
	for i := range r.surveys {
		if r.columns[i].Type.Kind.IsNumber() && r.surveys[i].majority() == decimalComma {
			return true
		}
	}
	return r.usualMark() == decimalComma
}

// usualMark follows from the delimiter: spreadsheets write semicolons where the comma is the decimal mark.
func (r *Reader) usualMark() convention {
	if r.in.delimiter == ";" {
		return decimalComma
	}
	return decimalPoint
}
