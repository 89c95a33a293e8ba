package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Field is a part of a date or time, named as a `format` spells it.
type Field string

// The fields. Each is as wide in the data as its name.
const (
	Year      Field = "YYYY"
	MonthName Field = "MON"
	Month     Field = "MM"
	Day       Field = "DD"
	Hour      Field = "HH"
	Minute    Field = "MI"
	Second    Field = "SS"
)

var goLayouts = map[Field]string{Year: "2006", MonthName: "Jan", Month: "01", Day: "02", Hour: "15", Minute: "04", Second: "05"}

// Layout is a parsed `format`, such as "DD/MM/YYYY": fields of fixed width between literal characters.
type Layout struct {
	// Text is the format as the spec wrote it.
	Text  string
	Parts []LayoutPart
	// Epoch is the unit of a format that counts from 1970-01-01 00:00 UTC, and zero for any other.
	// The Parts are then those of an ISO date, which every format also accepts.
	Epoch time.Duration
}

// LayoutPart is a Field, or else one Literal character.
type LayoutPart struct {
	Field   Field
	Literal string
}

// ParseLayout checks a format for a date or timestamp.
func ParseLayout(text string, kind Kind) (*Layout, error) {
	if unit := epochUnit(text); unit != 0 {
		layout, err := ParseLayout("YYYY-MM-DD", kind)
		layout.Text, layout.Epoch = text, unit
		return layout, err
	}
	layout := &Layout{Text: text}
	for rest := strings.ReplaceAll(text, "HH24", string(Hour)); rest != ""; {
		part, width, err := layout.nextPart(rest)
		if err != nil {
			return nil, err
		}
		layout.Parts, rest = append(layout.Parts, part), rest[width:]
	}
	switch {
	case !layout.Has(Year) || !layout.Has(Day) || layout.Has(Month) == layout.Has(MonthName):
		return nil, errors.New("a format needs YYYY, DD, and one of MM and MON")
	case kind == Date && (layout.Has(Hour) || layout.Has(Minute) || layout.Has(Second)):
		return nil, errors.New("a date has no time of day; declare the column as a timestamp")
	case strings.HasPrefix(strings.ToUpper(text), "YYYY-DD-MM"):
		return nil, errors.New("YYYY-DD-MM cannot be told from an ISO 8601 date")
	}
	return layout, nil
}

func epochUnit(format string) time.Duration {
	switch format {
	case "unix":
		return time.Second
	case "unix-ms":
		return time.Millisecond
	default:
		return 0
	}
}

// ReadEpoch reads a count of the layout's units, which may have a fraction down to microseconds.
// It returns false for other text, and for a moment outside the years 1 to 9999.
func (l *Layout) ReadEpoch(raw string) (time.Time, bool) {
	scale := 3
	if l.Epoch == time.Second {
		scale = 6
	}
	text, ok := canonicalDecimal(raw, 18, scale)
	if !ok {
		return time.Time{}, false
	}
	micros, err := strconv.ParseInt(strings.Replace(text, ".", "", 1), 10, 64)
	moment := time.UnixMicro(micros).UTC()
	return moment, err == nil && moment.Year() >= 1 && moment.Year() <= 9999
}

func (l *Layout) nextPart(rest string) (part LayoutPart, width int, err error) {
	for field := range goLayouts {
		if !strings.HasPrefix(strings.ToUpper(rest), string(field)) {
			continue
		}
		if field == Month && l.Has(Hour) && !l.Has(Minute) && (l.Has(Month) || l.Has(MonthName)) {
			field = Minute // as in HH:mm
		}
		if l.Has(field) {
			return part, 0, fmt.Errorf("%s stands twice in the format", field)
		}
		return LayoutPart{Field: field}, len(field), nil
	}
	if !strings.Contains("-/.:, TZ_", rest[:1]) {
		return part, 0, fmt.Errorf("%q is not a part of a format; the parts are YYYY MM MON DD HH MI SS and punctuation", rest)
	}
	return LayoutPart{Literal: rest[:1]}, 1, nil
}

// Has reports whether the layout holds a field.
func (l *Layout) Has(field Field) bool {
	return slices.Contains(l.Parts, LayoutPart{Field: field})
}

// Format spells a moment in the layout.
func (l *Layout) Format(moment time.Time) string {
	var text []byte
	for _, part := range l.Parts {
		text = moment.AppendFormat(append(text, part.Literal...), goLayouts[part.Field])
	}
	return string(text)
}
