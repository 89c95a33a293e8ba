package lang

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// widestLine is the column past which a list is wrapped.
const widestLine = 120

// overflows reports whether an item, with the space before it and the comma after it, would pass widestLine.
func overflows(width int, item string) bool {
	return width+utf8.RuneCountInString(item)+len(" ,") > widestLine
}

func (l *line) width() int { return 2*l.indent + utf8.RuneCount(l.code) }

// listOverflows looks ahead from a list's first item. It reports whether a later one would overflow
// before the author's first line break.
func (f *formatter) listOverflows() bool {
	width := f.line().width()
	if f.lastCode.Text == "[" {
		width-- // No space follows it.
	}
	ahead, last := f.scanner, f.lastCode
	for token := f.next; token.Kind != CommentToken && !isCloser(token.Text); last, token = token, ahead.next() {
		if token.Text == "," {
			width++
			continue
		}
		if strings.Contains(f.text[last.End:token.Start], "\n") {
			return false
		}
		if last.Text == "," && overflows(width, token.Text) {
			return true
		}
		width += 1 + utf8.RuneCountInString(token.Text)
	}
	return false
}

// WrapNewLines breaks the lists of those long lines that an edit has added to a text or changed, and leaves all else.
func WrapNewLines(before, after string) string {
	old := slices.Sorted(strings.Lines(before))
	var out strings.Builder
	for text := range strings.Lines(after) {
		if _, isOld := slices.BinarySearch(old, text); isOld || len(text) <= widestLine {
			out.WriteString(text)
		} else {
			out.WriteString(wrapLine(text, LineEnd(after)))
		}
	}
	return out.String()
}

func wrapLine(text, lineEnd string) string {
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	tokens := Tokens(text)
	if len(tokens) > 0 && !isConstant(tokens[0]) {
		indent += "  "
	}
	var out strings.Builder
	start, margin := 0, 0
	for i := 1; i < len(tokens); i++ {
		comma, item := tokens[i-1], tokens[i]
		if comma.Text == "," && isConstant(item) &&
			overflows(margin+utf8.RuneCountInString(text[start:comma.End]), item.Text) {
			out.WriteString(text[start:comma.End] + lineEnd + indent)
			start, margin = item.Start, len(indent)
		}
	}
	return out.String() + text[start:]
}
