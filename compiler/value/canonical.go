package value

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Canonical returns the one spelling of raw, or false if converting it would round, cut or invent anything.
// Two values of a type are equal when their canonical texts are. The spellings are -7, 12.50 (at the
// type's scale), true, 2024-01-31, and 2024-01-31 10:00:00 in UTC with six more digits unless they are zero.
func (t Type) Canonical(raw string) (string, bool) {
	switch t.Kind {
	case String:
		return t.canonicalString(raw)
	case Int:
		return canonicalInt(raw)
	case Decimal:
		return canonicalDecimal(raw, t.Precision, t.Scale)
	case Bool:
		return canonicalBool(raw)
	case Date:
		return canonicalDate(raw)
	case Timestamp:
		return canonicalTimestamp(raw)
	case Float:
		return canonicalFloat(raw)
	default:
		return raw, true
	}
}

func canonicalInt(raw string) (string, bool) {
	const int64Digits = 19
	text, ok := canonicalDecimal(raw, int64Digits, 0)
	if ok && len(text) >= int64Digits {
		_, err := strconv.ParseInt(text, 10, 64)
		ok = err == nil
	}
	return text, ok
}

func canonicalDecimal(raw string, precision, scale int) (string, bool) {
	digits, negative := strings.CutPrefix(raw, "-")
	if !negative {
		digits = strings.TrimPrefix(raw, "+")
	}
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	if whole == "" && fraction == "" || !allDigits(whole) || !allDigits(fraction) {
		return "", false
	}
	shortWhole, shortFraction := strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(shortWhole) > precision-scale || len(shortFraction) > scale {
		return "", false
	}
	negative = negative && (shortWhole != "" || shortFraction != "")
	if shortWhole == "" {
		shortWhole = "0"
	}
	signIsCanonical := negative || len(digits) == len(raw)
	if signIsCanonical && whole == shortWhole && len(fraction) == scale && hasPoint == (scale > 0) {
		return raw, true
	}
	text := shortWhole
	if scale > 0 {
		text += "." + shortFraction + strings.Repeat("0", scale-len(shortFraction))
	}
	if negative {
		text = "-" + text
	}
	return text, true
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

// TrueWords and FalseWords are the spellings of a bool, in any letter case.
var (
	TrueWords  = []string{"true", "t", "yes", "y", "1"}
	FalseWords = []string{"false", "f", "no", "n", "0"}
)

func canonicalBool(raw string) (string, bool) {
	for _, words := range [][]string{TrueWords, FalseWords} {
		for _, word := range words {
			// Equal lengths keep out the letters beyond ASCII that fold to it.
			if len(raw) == len(word) && strings.EqualFold(raw, word) {
				return words[0], true
			}
		}
	}
	return "", false
}

func canonicalFloat(raw string) (string, bool) {
	if strings.Trim(raw, "0123456789+-.eE") != "" || strings.ContainsAny(raw, "xX_") {
		return "", false
	}
	number, err := strconv.ParseFloat(raw, 64)
	if size := math.Abs(number); err != nil || size > 1e300 || size < 1e-300 && hasNonZeroMantissa(raw) {
		return "", false
	}
	if number == 0 {
		return "0", true
	}
	return strconv.FormatFloat(number, 'g', -1, 64), true
}

func hasNonZeroMantissa(raw string) bool {
	mantissa, _, _ := strings.Cut(strings.ToLower(raw), "e")
	return strings.ContainsAny(mantissa, "123456789")
}

// canonicalDate also takes a timestamp at midnight UTC, which is how many engines store a date.
func canonicalDate(raw string) (string, bool) {
	if isPlainDate(raw) {
		return raw, true
	}
	if len(raw) > len(time.DateOnly) && strings.Trim(raw[len(time.DateOnly)+1:], "0:.+Z") != "" {
		return "", false
	}
	if _, ok := ParseTime(raw); !ok {
		return "", false
	}
	return raw[:len(time.DateOnly)], true
}

func canonicalTimestamp(raw string) (string, bool) {
	if isPlainTimestamp(raw) {
		return raw, true
	}
	moment, ok := ParseTime(raw)
	if !ok {
		return "", false
	}
	if len(raw) == len(time.DateTime) && raw[10] == ' ' && raw[16] == ':' {
		return raw, true
	}
	return FormatTime(moment), true
}

// FormatTime returns the canonical text of a timestamp.
func FormatTime(moment time.Time) string {
	if moment.Nanosecond() == 0 {
		return moment.UTC().Format(time.DateTime)
	}
	return moment.UTC().Format(time.DateTime + ".000000")
}
