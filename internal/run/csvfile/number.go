package csvfile

import (
	"strings"
	"unicode/utf8"
)

// groupMarks may stand between thousands, beside whichever of the point and the comma is not the decimal mark.
const groupMarks = " '’\u00a0\u202f\u2009"

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end], text[end:]
}

// isPlainNumber is true of -12 and 12.50, but not of 1.250, which may be more than a thousand.
func isPlainNumber(text string) bool {
	whole, rest := cutDigits(strings.TrimPrefix(text, "-"))
	if rest == "" || rest[0] != '.' {
		return rest == ""
	}
	fraction, rest := cutDigits(rest[1:])
	return rest == "" && (len(fraction) != 3 || !canLeadGroups(whole))
}

func canLeadGroups(digits string) bool { return digits != "" && len(digits) <= 3 && digits[0] != '0' }

// readNumber returns the plain form of a number that has the given decimal mark, or "" if text is none.
func readNumber(text string, mark byte) string {
	sign, text := cutSign(text)
	whole, rest := cutDigits(text)
	if canLeadGroups(whole) {
		whole, rest = joinGroups(whole, rest, mark)
	}
	var fraction string
	if rest != "" && rest[0] == mark {
		if fraction, rest = cutDigits(rest[1:]); fraction == "" {
			return ""
		}
		fraction = "." + fraction
	}
	if whole == "" && fraction == "" || rest != "" && !isExponent(rest) {
		return ""
	}
	return sign + whole + fraction + rest
}

// cutSign knows the minus of typesetters (−5), accountants ((5)) and mainframes (5-).
func cutSign(text string) (sign, rest string) {
	for _, marks := range [...][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if inner, ok := strings.CutPrefix(text, marks[0]); ok {
			if inner, ok = strings.CutSuffix(inner, marks[1]); ok {
				return "-", inner
			}
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

// joinGroups adds to lead the groups of three digits that text starts with.
func joinGroups(lead, text string, decimalMark byte) (whole, rest string) {
	mark, size := utf8.DecodeRuneInString(text)
	if mark == rune(decimalMark) || !strings.ContainsRune(".,"+groupMarks, mark) {
		return lead, text
	}
	for rest = text; strings.HasPrefix(rest, text[:size]); {
		group, after := cutDigits(rest[size:])
		if len(group) != 3 {
			break
		}
		rest = after
	}
	return lead + strings.ReplaceAll(text[:len(text)-len(rest)], text[:size], ""), rest
}

func isExponent(text string) bool {
	if text[0] != 'e' && text[0] != 'E' {
		return false
	}
	digits, rest := cutDigits(strings.TrimLeft(text[1:], "+-"))
	return digits != "" && rest == ""
}
