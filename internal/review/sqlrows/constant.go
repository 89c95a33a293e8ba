package sqlrows

import (
	"math/big"
	"strings"
	"time"
	"unicode/utf8"

	"gatec/compiler/value"
	"gatec/internal/review/sqlread"
)

// constant is a value in a query. Every number has the kind Decimal, and any number of digits.
type constant struct {
	kind value.Kind
	text string
	// isUntyped is set for a quoted constant, which may yet be read as a number or a time.
	isUntyped bool
	// isInstant is set for a time with an offset, whose text is in UTC.
	isInstant bool
}

func parseNumber(text string) (*big.Rat, bool) {
	const longest = 400
	if len(text) > longest || strings.Trim(text, "+-.0123456789") != "" || strings.ContainsAny(text, "/eEpPxXoObB_") {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// coerce reads a constant as the engine does beside a value of some kind.
func (t *translator) coerce(c *constant, kind value.Kind) (*constant, bool) {
	switch {
	case c.kind == kind, c.kind == value.Decimal && kind == value.Int, c.kind.IsTime() && kind.IsTime():
		return c, true
	case c.kind == value.Bool && kind.IsExactNumber() && t.Dialect.NumbersAreBools:
		return &constant{kind: value.Decimal, text: boolAsNumber(c.text)}, true
	case !c.isUntyped:
		return nil, false
	case kind.IsExactNumber():
		// Without coercion both sides become floats, which hold this many digits exactly.
		const floatDigits = 15
		_, isNumber := parseNumber(c.text)
		isExact := t.Dialect.CoercesStrings || t.Dialect.LooseConstants && len(c.text) <= floatDigits
		return &constant{kind: value.Decimal, text: c.text}, isNumber && isExact
	case kind == value.Bool && t.Dialect.CoercesStrings:
		text, ok := value.Type{Kind: value.Bool}.Canonical(c.text)
		return &constant{kind: value.Bool, text: text}, ok
	case kind.IsTime():
		// Engines differ in what they do with a time of day beside a date.
		moment, ok := parseTime(c.text)
		return moment, ok && (kind == value.Timestamp || moment.kind == value.Date)
	}
	return nil, false
}

func boolAsNumber(text string) string {
	if text == "true" {
		return "1"
	}
	return "0"
}

func parseTime(text string) (*constant, bool) {
	if day, err := time.Parse("20060102", text); err == nil {
		text = day.Format(time.DateOnly)
	}
	moment, ok := value.ParseTime(text)
	if !ok {
		return nil, false
	}
	if len(text) == len(time.DateOnly) {
		return &constant{kind: value.Date, text: text}, true
	}
	return &constant{
		kind:      value.Timestamp,
		text:      value.FormatTime(moment),
		isInstant: strings.ContainsAny(text[len(time.DateOnly):], "+-Zz"),
	}, true
}

func (t *translator) castConstant(c *constant, e *sqlread.Expr) (*constant, bool) {
	isString := c.kind == value.String
	switch e.Text {
	case sqlread.TextType, sqlread.LabelType, sqlread.PaddedType:
		text := c.text
		if e.Text == sqlread.PaddedType {
			text = strings.TrimRight(text, " ")
		}
		return &constant{
				kind: value.String,
				text: text,
			}, isString &&
				(len(e.Sizes) == 0 || utf8.RuneCountInString(text) <= e.Sizes[0])
	case sqlread.IntType, sqlread.DecimalType:
		to := value.Type{Kind: value.Int}
		if e.Text == sqlread.DecimalType {
			digits := append(e.Sizes[:len(e.Sizes):len(e.Sizes)], 0)
			if len(e.Sizes) == 0 {
				digits = []int{2 * len(c.text), len(c.text)}
			}
			to = value.Type{Kind: value.Decimal, Precision: digits[0], Scale: min(digits[1], digits[0])}
		}
		_, isNumber := parseNumber(c.text)
		const mostDigits = 1000
		return &constant{
				kind: value.Decimal,
				text: c.text,
			}, isNumber && to.Precision <= mostDigits && to.Scale >= 0 &&
				to.Read(c.text).State == value.Valid
	case sqlread.BoolType:
		text, ok := value.Type{Kind: value.Bool}.Canonical(c.text)
		return &constant{kind: value.Bool, text: text}, ok
	}
	moment, ok := parseTime(c.text)
	switch {
	case !ok || !isString && !c.kind.IsTime() || c.isInstant:
		return nil, false
	case e.Text == sqlread.InstantType:
		return moment, moment.isInstant && len(e.Sizes) == 0
	case moment.isInstant:
		return nil, false
	case e.Text == sqlread.DateType:
		return &constant{kind: value.Date, text: moment.text[:len(time.DateOnly)]}, true
	}
	text, _ := value.Type{Kind: value.Timestamp}.Canonical(moment.text)
	return &constant{kind: value.Timestamp, text: text}, len(e.Sizes) == 0 || !strings.Contains(text, ".")
}
