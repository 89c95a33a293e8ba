// Package render writes results for terminals, CI systems and scripts. Whatever came from a spec or a row stays text in each.
package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/lang"
)

// LongestShown is how many characters of a value or a predicate a person is shown. JSON has them all.
const LongestShown = 300

// Safe escapes what a terminal would obey or hide: control characters, line ends too, and marks of direction.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, width := utf8.DecodeRuneInString(text)
		if unsafe(r) || r == utf8.RuneError {
			quoted := fmt.Sprintf("%+q", text[:width])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
		text = text[width:]
	}
	return out.String()
}

// SafeLines is Safe for text of several lines, whose line feeds and tabs it keeps.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		fields := strings.Split(line, "\t")
		for j, field := range fields {
			fields[j] = Safe(field)
		}
		lines[i] = strings.Join(fields, "\t")
	}
	return strings.Join(lines, "\n")
}

// Brief is Safe for text that may be longer than anyone would read.
func Brief(text string) string { return Safe(Shorten(text, LongestShown)) }

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// Quote writes text as a string of the language, so that a trailing space or an invisible character shows.
func Quote(text string) string { return lang.QuoteString(text) }

// Value writes a cell as a constant of the language.
func Value(t value.Type, v value.Value) string { return compiler.FormatValue(t, v) }
