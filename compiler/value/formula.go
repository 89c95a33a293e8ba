package value

import (
	"regexp"
	"sync"
)

// FormulaLetters is the inside of a character class, as regular expressions and GLOB write it. It has the Latin,
// Greek and Cyrillic letters, in which spreadsheets name their functions.
const FormulaLetters = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f"

var formulaCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[" + FormulaLetters + "][(|!]") })

// IsFormula reports whether a spreadsheet would run a text: it starts with =, or it starts with +, - or @ and has
// a letter straight before (, | or !. So -5 and +44 (0) 20 are no formulas.
func IsFormula(text string) bool {
	if text == "" {
		return false
	}
	switch text[0] {
	case '=':
		return true
	case '+', '-', '@':
		return formulaCall().MatchString(text)
	default:
		return false
	}
}
