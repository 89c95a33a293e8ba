package csvfile

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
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

// narrowed respells the full-width digits and punctuation of East Asian keyboards.
func narrowed(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return '０' <= r && r <= '９' }) {
		return text
	}
	return width.Fold.String(text)
}

func startsWithDigit(text string) bool { return text != "" && text[0]-'0' <= 9 }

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
		fraction, rest = cutDigits(rest[1:])
		if fraction == "" {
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
	for _, marks := range [...][2]string{{"-", ""}, {"−", ""}, {"–", ""}, {"(", ")"}, {"", "-"}} {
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
	rest = text
	// In India, all groups but the last have two digits: 12,34,567.
	inPairs := mark == ',' && len(lead) <= 2
	for next, hasPairs := text, false; strings.HasPrefix(next, text[:size]); {
		group, after := cutDigits(next[size:])
		next = after
		if len(group) == 2 && inPairs {
			hasPairs = true
			continue
		}
		if len(group) == 3 {
			rest, inPairs = after, false
		}
		if len(group) != 3 || hasPairs {
			break
		}
	}
	return lead + strings.ReplaceAll(text[:len(text)-len(rest)], text[:size], ""), rest
}

// withoutExponent spells 1.5E-3 as 0.0015. It leaves 1.23E+11, for which it would have to make up digits.
func withoutExponent(plain string) string {
	const farthest = 100
	at := strings.IndexAny(plain, "eE")
	if at < 0 {
		return plain
	}
	exponent, err := strconv.Atoi(plain[at+1:])
	mantissa, isNegative := strings.CutPrefix(plain[:at], "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if err != nil || exponent > len(fraction) || exponent < -farthest {
		return plain
	}
	digits := strings.Repeat("0", max(1-len(whole)-exponent, 0)) + whole + fraction
	point := len(digits) - len(fraction) + exponent
	plain = strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
	if isNegative {
		return "-" + plain
	}
	return plain
}

func isExponent(text string) bool {
	if text[0] != 'e' && text[0] != 'E' {
		return false
	}
	digits, rest := cutDigits(strings.TrimLeft(text[1:], "+-"))
	return digits != "" && rest == ""
}
