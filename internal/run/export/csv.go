package export

import (
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// csvSpeller stands in for encoding/csv, which does not tell "" from an empty field,
// and rewrites the line breaks inside values.
type csvSpeller struct {
	layout *compiler.Layout
	// special marks the bytes that may put a field in quotes.
	special [256]bool
}

func newCSVSpeller(layout *compiler.Layout) speller {
	s := &csvSpeller{layout: layout, special: [256]bool{'"': true, '\r': true, '\n': true}}
	s.special[layout.Delimiter[0]] = true
	return s
}

func (s *csvSpeller) field(line []byte, field *compiler.Field, cell value.Value) ([]byte, error) {
	switch {
	case cell.State == value.Null:
		return append(line, s.layout.NullMarker...), nil
	case s.layout.EscapesFormulas && field.Column != nil && field.Type.Kind == value.String && value.IsFormula(cell.Text):
		return s.quote(line, "'"+cell.Text), nil
	default:
		return s.quote(line, spell(field, cell.Text)), nil
	}
}

func (s *csvSpeller) quote(line []byte, text string) []byte {
	if !s.needsQuotes(text) {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// needsQuotes also holds for `\.`, which alone on a line ends PostgreSQL's COPY, and for spaces that a reader might trim.
func (s *csvSpeller) needsQuotes(text string) bool {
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
