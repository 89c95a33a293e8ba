package csvfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler/value"
)

// ColumnReading is how a column's cells were read. A field is empty if nothing has settled it yet.
type ColumnReading struct {
	// Decimal is "." or ",".
	Decimal string `json:"decimal,omitempty"`
	// Order is "DMY" or "MDY".
	Order    string `json:"order,omitempty"`
	Currency string `json:"currency,omitempty"`

	// Format is a `format` that declares the Order, and IsRespelled is set if the Decimal changed how a cell was read.
	Format      string `json:"-"`
	IsRespelled bool   `json:"-"`
}

var (
	decimalMarks = []string{decimalPoint: ".", decimalComma: ","}
	dateOrders   = []string{dayFirst: "DMY", monthFirst: "MDY"}
)

// columnState is what this file has settled of a column so far.
type columnState struct {
	way       convention
	isSettled bool
	// point is the first plain number with a fraction, and grouped the first like 1.250 that was read as thousands.
	point, grouped sighting

	currency      string
	knowsCurrency bool
}

// survey is what all the cells of one column say about its reading.
type survey struct {
	// shows has the first cell that fits the type under one convention only.
	shows [2]sighting
	// groups tells whether a cell with one reading has the convention's thousands mark, as 1.234,5 has.
	groups [2]bool
	// twoWays is the first cell with two different readings. Of such numbers, plain is the first like 1.234,
	// and notPlain the first like 1,234.
	twoWays, plain, notPlain sighting
	// currency is the first amount with a currency.
	currency sighting
	// mixesCurrencies is set if there are others, and hasLastCurrency if one is that of the feed's last file.
	mixesCurrencies, hasLastCurrency bool
}

type sighting struct {
	line int
	text string
	spelled
}

func (s *sighting) keepFirst(other sighting) {
	if s.line == 0 {
		*s = other
		s.text = strings.Clone(other.text)
	}
}

func (s *survey) add(cell sighting, t value.Type, lastCurrency string) {
	if cell.currency != "" && fitsEither(cell.readings, t) {
		s.currency.keepFirst(cell)
		s.mixesCurrencies = s.mixesCurrencies || cell.currency != s.currency.currency
		s.hasLastCurrency = s.hasLastCurrency || cell.currency == lastCurrency
	}
	if cell.readings[0] == cell.readings[1] {
		return
	}
	for way, plain := range cell.readings {
		if cell.readings[1-way] != "" {
			continue
		}
		if _, fits := t.Canonical(plain); fits {
			s.shows[way].keepFirst(cell)
			s.groups[way] = s.groups[way] || strings.Contains(cell.text, decimalMarks[1-way])
		}
		return
	}
	s.twoWays.keepFirst(cell)
	if strings.Contains(cell.readings[decimalPoint], ".") {
		s.plain.keepFirst(cell)
	} else {
		s.notPlain.keepFirst(cell)
	}
}

// surveyOf reads the file a second time, once for all columns. A file in plain form never needs that.
func (r *Reader) surveyOf(index int) (*survey, error) {
	if r.surveys != nil {
		return &r.surveys[index], nil
	}
	second, err := open(r.file, r.columns, r.policy)
	if err != nil {
		return nil, err
	}
	second.keepsShortRows = r.keepsShortRows
	r.surveys = make([]survey, len(r.columns))
	for second.nextRecord() {
		for i, column := range r.columns {
			kind := column.Type.Kind
			if !kind.IsNumber() && !kind.IsTime() || column.Format != nil || second.isShort {
				continue
			}
			if cell := second.rawCell(i); !cell.Null {
				text := strings.TrimSpace(cell.Text)
				r.surveys[i].add(sighting{second.Line(), text, readSpelled(text, kind)}, column.Type, r.last(i).Currency)
			}
		}
	}
	return &r.surveys[index], errors.Join(second.Err(), second.Close())
}

// last is how the feed's last file had a column.
func (r *Reader) last(index int) ColumnReading {
	if r.policy.Last == nil {
		return ColumnReading{}
	}
	return r.policy.Last.Columns[r.columns[index].Name]
}

func (r *Reader) lastConvention(index int) (way convention, isKnown bool) {
	at := slices.Index(decimalMarks, r.last(index).Decimal)
	if r.columns[index].Type.Kind.IsTime() {
		at = slices.Index(dateOrders, r.last(index).Order)
	}
	return convention(at), at >= 0
}

// notePlainNumber lets 12.5 count as a decimal point, although it needs no second look at the file.
func (r *Reader) notePlainNumber(index int, text string) error {
	state, column := &r.states[index], &r.columns[index]
	if state.point.line > 0 || strings.IndexByte(text, '.') < 0 {
		return nil
	}
	if _, fits := column.Type.Canonical(text); !fits {
		return nil
	}
	state.point.keepFirst(sighting{line: r.Line(), text: text})
	if r.file.Options.DecimalMark == "" && r.last(index).Decimal == decimalMarks[decimalComma] {
		return r.contradiction(column, state.point, decimalPoint)
	}
	return r.checkPoints(index)
}

// checkPoints keeps a point from meaning two things in a column. Under a declared decimal comma 12.5 still loads,
// so nothing else would show that the file has changed its mark, and that its 1.250 is not 1250.
func (r *Reader) checkPoints(index int) error {
	state := &r.states[index]
	if state.point.line == 0 || state.grouped.line == 0 {
		return nil
	}
	err := r.in.errorf("in column %q the point is a decimal mark in %s on line %d, and a thousands mark in %s on line %d",
		r.columns[index].Name, quoted(state.point.text), state.point.line, quoted(state.grouped.text), state.grouped.line)
	err.Column = r.columns[index].Name
	return err.advise(UnsettledReading, "mend the file, or change the source's `decimal` option")
}

// conventionOf gives a column's one reading: the declared one, or else the last file's, or else what its cells show.
func (r *Reader) conventionOf(index int) (convention, error) {
	state := &r.states[index]
	if state.isSettled {
		return state.way, nil
	}
	var err error
	state.way, err = r.settle(index)
	state.isSettled = err == nil
	return state.way, err
}

func (r *Reader) settle(index int) (convention, error) {
	column := &r.columns[index]
	if mark := r.file.Options.DecimalMark; mark != "" && column.Type.Kind.IsNumber() {
		return convention(slices.Index(decimalMarks, mark)), nil
	}
	found, err := r.surveyOf(index)
	if err != nil {
		return 0, err
	}
	if way, isKnown := r.lastConvention(index); isKnown {
		if against := found.shows[1-way]; against.line > 0 {
			return 0, r.contradiction(column, against, 1-way)
		}
		return way, nil
	}
	first, second := found.shows[0], found.shows[1]
	switch {
	case first.line > 0 && second.line > 0:
		return 0, r.disagreement(column, found.shows)
	case first.line > 0 && r.isEnough(column, found, 0):
		return 0, nil
	case second.line > 0 && r.isEnough(column, found, 1):
		return 1, nil
	}
	doubt := found.twoWays
	if column.Type.Kind.IsNumber() && !r.hintsAtDecimalComma() {
		// 1.234 is then plain. And between commas, 1,234 has a thousands mark if the type cannot hold it otherwise.
		wholeThousands := r.in.delimiter == "," && column.Type.Kind != value.Float && column.Type.Scale < 3
		doubt = found.notPlain
		if doubt.line == 0 || wholeThousands {
			return decimalPoint, nil
		}
	}
	return 0, r.unsettled(column, doubt, "%s in column %q could be %s or %s, and the rest of the column does not settle which",
		quoted(doubt.text), column.Name, content(doubt.readings[0]), content(doubt.readings[1]))
}

// isEnough reports whether the cells that show a convention settle those with two readings. A decimal mark that is
// unusual for the file does so only beside a thousands mark: else one typing error would turn 1.250 into 1250.
func (r *Reader) isEnough(column *Column, found *survey, way convention) bool {
	if column.Type.Kind.IsTime() || way == r.usualMark() || found.groups[way] {
		return true
	}
	if way == decimalPoint {
		return found.notPlain.line == 0
	}
	return found.plain.line == 0
}

func (r *Reader) hintsAtDecimalComma() bool {
	for i := range r.surveys {
		isComma := r.surveys[i].shows[decimalComma].line > 0 || r.last(i).Decimal == decimalMarks[decimalComma]
		if r.columns[i].Type.Kind.IsNumber() && isComma {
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

// currencyOf gives the one currency whose sign the column's amounts may have. There is none if they mix several.
func (r *Reader) currencyOf(index int) (string, error) {
	state := &r.states[index]
	if state.knowsCurrency {
		return state.currency, nil
	}
	found, err := r.surveyOf(index)
	if err != nil {
		return "", err
	}
	state.currency, state.knowsCurrency = r.last(index).Currency, true
	switch {
	case state.currency != "" && found.currency.line > 0 && !found.hasLastCurrency:
		return "", newError(r.file.Name, found.currency.line,
			"%s in column %q is not in %s, the currency of the feed's earlier files",
			quoted(found.currency.text), r.columns[index].Name, state.currency).
			advise(Malformed, "if the currency has changed, run once with --accept-source")
	case state.currency == "" && !found.mixesCurrencies:
		state.currency = found.currency.currency
	}
	return state.currency, nil
}

// columnReadings adds what this file or the spec has settled to what earlier files did.
func (r *Reader) columnReadings() map[string]ColumnReading {
	all := map[string]ColumnReading{}
	for i, column := range r.columns {
		state, reading := r.states[i], cmp.Or(all[column.Name], r.last(i))
		reading.Currency = cmp.Or(state.currency, reading.Currency)
		switch isTime := column.Type.Kind.IsTime(); {
		case column.Format != nil:
			if order, hasOne := orderOf(column.Format); hasOne {
				reading.Order = dateOrders[order]
			}
		case isTime && state.isSettled:
			example := cmp.Or(r.surveys[i].shows[state.way], r.surveys[i].twoWays)
			reading.Order, reading.Format = dateOrders[state.way], suggestFormat(example.text, column.Type, state.way)
		case state.isSettled:
			reading.Decimal, reading.IsRespelled = decimalMarks[state.way], true
		case state.point.line > 0 && r.file.Options.DecimalMark == "":
			reading.Decimal = decimalMarks[decimalPoint]
		case column.Type.Kind.IsNumber():
			reading.Decimal = cmp.Or(r.file.Options.DecimalMark, reading.Decimal)
		}
		if reading != (ColumnReading{}) {
			all[column.Name] = reading
		}
	}
	return all
}

func describeConvention(column *Column, way convention) string {
	if column.Type.Kind.IsTime() {
		return [...]string{dayFirst: "the day first", monthFirst: "the month first"}[way]
	}
	return [...]string{decimalPoint: "a decimal point", decimalComma: "a decimal comma"}[way]
}

func (r *Reader) contradiction(column *Column, cell sighting, way convention) error {
	err := r.unsettled(column, cell, "%s in column %q has %s, but the feed's earlier files had %s",
		quoted(cell.text), column.Name, describeConvention(column, way), describeConvention(column, 1-way))
	err.Remedy = "mend the file, or " + err.Remedy + ", which overrides what the target remembers"
	return err
}

func (r *Reader) disagreement(column *Column, shows [2]sighting) error {
	later := convention(0)
	if shows[1].line > shows[0].line {
		later = 1
	}
	cell, earlier := shows[later], shows[1-later]
	err := r.unsettled(column, cell, "%s in column %q has %s, but %s on line %d has %s",
		quoted(cell.text), column.Name, describeConvention(column, later),
		quoted(earlier.text), earlier.line, describeConvention(column, 1-later))
	err.Remedy = "mend the file, or " + err.Remedy
	return err
}

func (r *Reader) unsettled(column *Column, cell sighting, format string, args ...any) *Error {
	remedy := "add `{ decimal \".\" }` or `{ decimal \",\" }` after the feed's source table"
	if column.Type.Kind.IsTime() {
		remedy = fmt.Sprintf("add `format %q` or `format %q` to the column",
			suggestFormat(cell.text, column.Type, dayFirst), suggestFormat(cell.text, column.Type, monthFirst))
	}
	err := newError(r.file.Name, cell.line, format, args...).advise(UnsettledReading, "%s", remedy)
	err.Column = column.Name
	return err
}
