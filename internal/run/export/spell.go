package export

import (
	"encoding/hex"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// speller adds one field to a line of text.
type speller interface {
	field(line []byte, field *compiler.Field, cell value.Value) ([]byte, error)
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
