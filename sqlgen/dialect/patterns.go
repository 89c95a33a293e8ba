package dialect

import (
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// These regular expressions accept what value.Type.Canonical does, so that a cast after them cannot fail.
// They have no backslash and no anchor, and mean the same in every engine that has regular expressions.
const (
	yearPattern     = "([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)"
	leapYearPattern = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)"
	dayPattern      = "(" + yearPattern + "-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|" +
		leapYearPattern + "-02-29)"
	clockPattern  = "[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?"
	offsetPattern = "(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)"

	datePattern          = dayPattern + "([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?"
	zonelessTimePattern  = dayPattern + "(" + clockPattern + ")?"
	zonedTimePattern     = dayPattern + clockPattern + offsetPattern
	floatPattern         = "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?0*[0-9]{1,3})?"
	FirstTime, lastTime  = "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"
	firstDate, lastDate  = "0001-01-01", "9999-12-31"
	leastInt, largestInt = "-9223372036854775808", "9223372036854775807"
	intDigits            = 19
)

func decimalPattern(precision, scale int) string {
	whole, fraction, onlyFraction := "0+", "0*", "0+"
	if precision > scale {
		whole = fmt.Sprintf("0*[0-9]{1,%d}", precision-scale)
	}
	if scale > 0 {
		fraction, onlyFraction = fmt.Sprintf("[0-9]{0,%d}0*", scale), fmt.Sprintf("[0-9]{1,%d}0*", scale)
	}
	return fmt.Sprintf("[+-]?(%s([.]%s)?|[.]%s)", whole, fraction, onlyFraction)
}

// parseBool takes text that is already in lower case.
func parseBool(d Queries, lowered sql.Value) sql.Value {
	return sql.Case(
		sql.When(sql.In(lowered, each(value.TrueWords, sql.Quoted)...), d.Literal(boolType, "true")),
		sql.When(sql.In(lowered, each(value.FalseWords, sql.Quoted)...), d.Literal(boolType, "false")))
}

func fitsInt(number sql.Value) sql.Cond {
	return sql.Between(number, sql.Literal(leastInt), sql.Literal(largestInt))
}

// Pattern gives the parts of what a string must match.
func Pattern(kind compiler.MatchKind, text string) []PatternPart {
	plain := PatternPart{Plain: text}
	switch kind {
	case compiler.StartsWith:
		return []PatternPart{plain, anyText}
	case compiler.EndsWith:
		return []PatternPart{anyText, plain}
	case compiler.Contains:
		return []PatternPart{anyText, plain, anyText}
	default:
		return parseLike(text)
	}
}

// PatternPart is a wildcard, % or _, or else some plain text.
type PatternPart struct{ Wildcard, Plain string }

var anyText = PatternPart{Wildcard: "%"}

func parseLike(pattern string) []PatternPart {
	var parts []PatternPart
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && strings.ContainsRune("%_", r):
			parts = append(parts, PatternPart{Wildcard: string(r)})
		default:
			parts, escaped = append(parts, PatternPart{Plain: string(r)}), false
		}
	}
	if escaped {
		parts = append(parts, PatternPart{Plain: `\`})
	}
	return parts
}
