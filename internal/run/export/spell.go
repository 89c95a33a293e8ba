package export

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// speller writes single fields. encoding/csv cannot serve: it does not tell "" from an empty field,
// and it rewrites the line breaks inside values.
type speller struct {
	layout *compiler.Layout
	// special marks the bytes that may put a CSV field in quotes.
	special [256]bool
}

func newSpeller(layout *compiler.Layout) *speller {
	s := &speller{layout: layout, special: [256]bool{'"': true, '\r': true, '\n': true}}
	if !layout.Fixed {
		s.special[layout.Delimiter[0]] = true
	}
	return s
}

func (s *speller) field(line []byte, field *compiler.Field, cell value.Value) ([]byte, error) {
	switch {
	case cell.State == value.Null && s.layout.Fixed:
		// Zeros would turn a null into a number.
		return pad(line, s.layout.NullMarker, &compiler.Field{Width: field.Width, AlignsRight: field.AlignsRight, Pad: ' '})
	case cell.State == value.Null:
		return append(line, s.layout.NullMarker...), nil
	case !s.layout.Fixed:
		return s.quote(line, spell(field, cell.Text)), nil
	case field.Type.Kind == value.String && compiler.BreaksRecord(cell.Text):
		return nil, errors.New("it holds a line break or a control character, which would break a fixed-width record")
	default:
		return pad(line, spell(field, cell.Text), field)
	}
}

// spell turns canonical text into what the field shows.
func spell(field *compiler.Field, text string) string {
	switch kind := field.Type.Kind; {
	case kind == value.Bool && text == "true":
		return field.Words[0]
	case kind == value.Bool:
		return field.Words[1]
	case kind == value.Bytes:
		return `\x` + hex.EncodeToString([]byte(text))
	case field.Format != nil:
		return string(field.Format.Append(make([]byte, 0, 32), text))
	case field.Implied || field.Signed:
		return spellNumber(field, text)
	default:
		return text
	}
}

func spellNumber(field *compiler.Field, text string) string {
	sign := ""
	if text[0] == '-' {
		sign, text = "-", text[1:]
	} else if field.Signed {
		sign = "+"
	}
	if !field.Implied {
		return sign + text
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "0" {
		if whole, fraction = "", strings.TrimLeft(fraction, "0"); fraction == "" {
			fraction = "0"
		}
	}
	return sign + whole + fraction
}

func pad(line []byte, text string, field *compiler.Field) ([]byte, error) {
	room := field.Width - len(text)
	if room < 0 {
		return nil, fmt.Errorf("it takes %d bytes, and the field has %d", len(text), field.Width)
	}
	before := ""
	switch {
	case !field.AlignsRight:
		before, text = text, ""
	case field.Pad == '0' && field.Type.Kind != value.String && text != "" && (text[0] == '-' || text[0] == '+'):
		before, text = text[:1], text[1:]
	}
	line = append(line, before...)
	for range room {
		line = append(line, field.Pad)
	}
	return append(line, text...), nil
}

func (s *speller) quote(line []byte, text string) []byte {
	if !s.needsQuotes(text) {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// needsQuotes also holds for `\.`, which alone on a line ends PostgreSQL's COPY, and for spaces that a reader might trim.
func (s *speller) needsQuotes(text string) bool {
	if text == "" || text[0] == ' ' || text[len(text)-1] == ' ' || text == s.layout.NullMarker || text == `\.` {
		return true
	}
	for i := range len(text) {
		if s.special[text[i]] {
			return true
		}
	}
	return false
}
