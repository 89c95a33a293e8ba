package csvfile

import (
	"slices"
	"strings"
	"unicode"
)

// cellSort is what a cell looks like, whatever its column's type.
type cellSort int

const (
	blank cellSort = iota
	number
	moment
	words
)

func sortOf(cell string) cellSort {
	const longestFigure = 80
	text := strings.TrimSpace(cell)
	switch {
	case text == "":
		return blank
	case len(text) > longestFigure:
		return words
	case readAmount(strings.TrimSuffix(text, "%")).readings != readings{}:
		return number
	case readDate(text) != readings{}:
		return moment
	default:
		return words
	}
}

func isFigure(cell string) bool { return sortOf(cell) == number || sortOf(cell) == moment }

// isLabel is true of "Account:".
func isLabel(cell string) bool { return strings.HasSuffix(strings.TrimSpace(cell), ":") }

// figureFields marks the fields that hold numbers or dates, by their declared types or by a row of data.
func (h *header) figureFields(columns []Column, row []field) []bool {
	holdsFigures := make([]bool, len(h.names))
	for place := range min(len(row), len(holdsFigures)) {
		holdsFigures[place] = isFigure(row[place].text)
	}
	for i, column := range columns {
		if kind := column.Type.Kind; kind.IsNumber() || kind.IsTime() {
			holdsFigures[h.places[i]] = true
		}
	}
	return holdsFigures
}

// looksLikeData reports whether a line above the header would pass for one of the rows below it.
func looksLikeData(fields []field, holdsFigures []bool) bool {
	width := len(holdsFigures)
	var filled, fits, misfits int
	for place, f := range fields[:min(len(fields), width)] {
		if sortOf(f.text) == blank {
			continue
		}
		filled++
		if holdsFigures[place] && isFigure(f.text) {
			fits++
		} else if holdsFigures[place] {
			misfits++
		}
	}
	switch {
	case filled == 0 || isLabel(fields[0].text):
		return false
	case !slices.Contains(holdsFigures, true):
		return width > 1 && len(fields) >= width && filled >= 2 && 2*filled > width
	case holdsFigures[0] && isFigure(fields[0].text) && misfits == 0:
		return filled >= min(width, 2)
	default:
		return len(fields) >= width && 2*filled > width && (fits > misfits || fits > 0 && filled == width && width > 2)
	}
}

// repeatsHeader reports whether the row has the header's names, as where two files were joined.
func (r *Reader) repeatsHeader() bool {
	fields := r.in.fields
	if len(r.header.folded) < 2 || len(fields) < len(r.header.names) {
		return false
	}
	for place, f := range fields {
		if place >= len(r.header.names) {
			break
		}
		// Most rows are told apart by a digit, which saves folding it.
		isNumberUnderWord := startsWithDigit(f.text) && !startsWithDigit(r.header.names[place])
		if isNumberUnderWord || !r.header.folded[foldName(f.text)] {
			return false
		}
	}
	distinct := map[string]bool{}
	for _, f := range fields[:len(r.header.names)] {
		distinct[foldName(f.text)] = true
	}
	return len(distinct) == len(r.header.folded)
}

func (r *Reader) checkRepeatedHeader() error {
	if slices.EqualFunc(textsOf(r.in.fields), r.header.names, func(a, b string) bool { return foldName(a) == foldName(b) }) {
		return nil
	}
	return r.in.errorf("this row is a second header, whose columns are not in the order of line %d", r.header.line).
		advise(Malformed, "give each part of the file the same order")
}

// unitNames are in lower case.
const unitNames = " - – % ‰ # kg g mg t lb lbs oz km m cm mm mi ft in m2 m² m3 m³ ha l ml s ms sec min h hr hrs d days " +
	"years hz v a w kw kwh mwh kb mb gb tb °c °f k km/h m/s mph pa hpa kpa bar ppm pcs each count units " +
	"yyyy-mm-dd dd/mm/yyyy mm/dd/yyyy dd.mm.yyyy hh:mm hh:mm:ss utc "

// isUnitsRow reports whether the first row has units over the numbers and dates, and nothing else.
func (r *Reader) isUnitsRow() bool {
	next, _ := r.in.lookAhead() // Scanning will meet the same error.
	holdsFigures := r.header.figureFields(r.columns, next.fields)
	units := 0
	for place, f := range r.in.fields {
		text := strings.TrimSpace(f.text)
		switch {
		case text == "":
		case place >= len(holdsFigures) || text == r.file.Options.NullMarker:
			return false
		case holdsFigures[place] && isUnit(text):
			units++
		case !isBracketed(text) && !slices.Contains([]string{"-", "unit", "units"}, strings.ToLower(text)):
			return false
		}
	}
	return units > 0
}

func isUnit(text string) bool {
	return isBracketed(text) || isCurrency(text) || strings.Contains(unitNames, " "+strings.ToLower(text)+" ")
}

// isBracketed is true of "(kg)" and "[m/s]", but not of the negative number "(5)".
func isBracketed(text string) bool {
	ends := text[:1] + text[len(text)-1:]
	return (ends == "()" || ends == "[]") && !isFigure(text) && strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '%' || r == '-'
	})
}
