package export

import (
	"errors"
	"fmt"

	"gatec/compiler"
	"gatec/compiler/value"
)

type fixedSpeller struct{ nullMarker string }

func newFixedSpeller(layout *compiler.Layout) speller { return fixedSpeller{layout.NullMarker} }

func (s fixedSpeller) field(line []byte, field *compiler.Field, cell value.Value) ([]byte, error) {
	switch {
	case cell.State == value.Null:
		// Zeros would turn a null into a number.
		return pad(line, s.nullMarker, &compiler.Field{Width: field.Width, AlignsRight: field.AlignsRight, Pad: ' '})
	case field.Type.Kind == value.String && compiler.BreaksRecord(cell.Text):
		return nil, errors.New("it holds a line break or a control character, which would break a fixed-width record")
	default:
		return pad(line, spell(field, cell.Text), field)
	}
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
