package value

import (
	"errors"
	"strings"
	"time"
)

// ShortYear is a year's last two digits. It can be written, but not read.
const ShortYear Field = "YY"

// ParseOutputLayout checks a format that is only written, and so may leave out any field.
func ParseOutputLayout(text string, kind Kind) (*Layout, error) {
	layout := &Layout{Text: text}
	for rest := strings.ReplaceAll(text, "HH24", string(Hour)); rest != ""; {
		part, width, err := layout.nextPart(rest)
		if err != nil && !layout.Has(Year) && !layout.Has(ShortYear) && strings.HasPrefix(strings.ToUpper(rest), string(ShortYear)) {
			part, width = LayoutPart{Field: ShortYear}, len(ShortYear)
		} else if err != nil {
			return nil, err
		}
		layout.Parts, rest = append(layout.Parts, part), rest[width:]
	}
	switch {
	case text == "":
		return nil, errors.New("this format is empty")
	case kind == Date && (layout.Has(Hour) || layout.Has(Minute) || layout.Has(Second)):
		return nil, errors.New("a date has no time of day")
	case layout.Has(Hour) && layout.Has(Month) && !layout.Has(Day):
		return nil, errors.New("MM is the month; minutes are MI")
	}
	return layout, nil
}

// Width is how many bytes the layout gives for any moment.
func (l *Layout) Width() (width int) {
	for _, part := range l.Parts {
		width += len(part.Field) + len(part.Literal)
	}
	return width
}

// Append spells a date or timestamp, given in its canonical text, in the layout.
func (l *Layout) Append(text []byte, canonical string) []byte {
	for _, part := range l.Parts {
		if part.Field == "" {
			text = append(text, part.Literal...)
		} else {
			text = append(text, part.Field.of(canonical)...)
		}
	}
	return text
}

func (f Field) of(canonical string) string {
	switch f {
	case Year:
		return canonical[:4]
	case ShortYear:
		return canonical[2:4]
	case MonthName:
		return time.Month(10*(canonical[5]-'0') + canonical[6] - '0').String()[:3]
	case Month:
		return canonical[5:7]
	case Day:
		return canonical[8:10]
	case Hour:
		return canonical[11:13]
	case Minute:
		return canonical[14:16]
	default:
		return canonical[17:19]
	}
}
