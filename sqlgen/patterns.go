package sqlgen

import (
	"fmt"
	"strings"

	"gatec/compiler/value"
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
	firstTime, lastTime  = "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"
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
func parseBool(lowered string) string {
	return cases("",
		branch{in(lowered, each(value.TrueWords, plainText)), always},
		branch{in(lowered, each(value.FalseWords, plainText)), never})
}

// patternPart is a wildcard, % or _, or else some plain text.
type patternPart struct{ wildcard, plain string }

var anyText = patternPart{wildcard: "%"}

func parseLike(pattern string) []patternPart {
	var parts []patternPart
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && strings.ContainsRune("%_", r):
			parts = append(parts, patternPart{wildcard: string(r)})
		default:
			parts, escaped = append(parts, patternPart{plain: string(r)}), false
		}
	}
	if escaped {
		parts = append(parts, patternPart{plain: `\`})
	}
	return parts
}
