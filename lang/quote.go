package lang

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Reserved reports whether a word needs backticks to be a name.
func Reserved(word string) bool {
	switch word {
	case "and", "or", "not", "in", "is", "null", "true", "false", "between", "else":
		return true
	}
	return false
}

// QuoteName spells a name as a spec does: in backticks, unless it is a plain word.
func QuoteName(name string) string {
	if name != "" && !isDigit(name[0]) && wordWidth(name) == len(name) && !Reserved(name) {
		return name
	}
	return "`" + name + "`"
}

// QuoteString spells a string constant as a spec does. Characters that cannot be seen are escaped.
func QuoteString(text string) string {
	quoted := strconv.Quote(text)
	if !strings.ContainsFunc(quoted, invisible) {
		return quoted
	}
	var out strings.Builder
	for _, r := range quoted {
		switch {
		case !invisible(r):
			out.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// invisible finds the characters that Go counts as printable although they show nothing.
func invisible(r rune) bool {
	const brailleBlank = 0x2800
	return r > unicode.MaxLatin1 && (r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// Value returns what a token stands for: a string or a name without its quotes, and anything else as written.
func (t Token) Value() string {
	if t.Kind == StringToken && strings.IndexByte(t.Text, '\\') >= 0 {
		text, _ := strconv.Unquote(t.Text) // The scanner has checked the escapes.
		return text
	}
	if t.Kind == StringToken || t.Kind == QuotedNameToken {
		return t.Text[1 : len(t.Text)-1]
	}
	return t.Text
}

// IsName reports whether a token can be a name.
func (t Token) IsName() bool {
	return t.Kind == QuotedNameToken || t.Kind == WordToken && !Reserved(t.Text)
}
