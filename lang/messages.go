package lang

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

func code(text string) string {
	const longest = 60
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return "`" + text + "`"
}

// Alternatives joins words as "a, b or c".
func Alternatives(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}

// describe never repeats a string, which may hold a password.
func describe(token Token) string {
	switch token.Kind {
	case EndToken:
		return "the end of the file"
	case StringToken:
		return "a string"
	case runToken:
		return "a constant"
	case QuotedNameToken:
		return code(token.Value())
	default:
		return code(token.Text)
	}
}

func replace(token Token, text, message string) *Error {
	help := "write " + code(text)
	if text == "" {
		help = "remove it"
	}
	return &Error{Extent: token.Extent, Message: message, Help: help, Mend: &Replacement{token.Extent, text}}
}

// missing reports that text belongs right after the last token taken.
func (c cursor) missing(text, message string) *Error {
	at := Extent{c.previous().End, c.previous().End}
	return &Error{Extent: at, Message: message, Help: "add " + code(text), Mend: &Replacement{at, text}}
}

// expected reports that the next token is not what the grammar needs. What names keywords in backticks.
func (c cursor) expected(what string) *Error {
	found := c.peek()
	if found.Kind == InvalidToken {
		return invalid(found)
	}
	if lower := strings.ToLower(found.Text); lower != found.Text && found.Kind == WordToken && (isOperatorWord(lower) || strings.Contains(what, code(lower))) {
		return replace(found, lower, "keywords are written in lower case")
	}
	err := &Error{Extent: found.Extent, Message: "expected " + what + ", found " + describe(found)}
	wantsName := strings.Contains(what, "name")
	switch {
	case found.Start < c.previous().End:
		// This `}` was only supplied.
		err.Extent, err.Message = Extent{found.End, found.End}, "expected "+what+" here"
	case found.Kind == EndToken || c.startsLine() && !wantsName:
		// The fault is at the end of the line before.
		err.Extent = Extent{c.previous().End, c.previous().End}
	case c.inHyphenatedName():
		err.Help = hyphenHelp
	case found.Kind == WordToken && wantsName:
		err.Help, err.Mend = "this word is reserved; as a name it needs backticks", &Replacement{found.Extent, QuoteName(found.Text)}
	case found.Kind == StringToken && wantsName:
		err.Help = "a name has no quotes; put it in backticks if it is not a plain word"
	case found.Kind == WordToken:
		var keywords []string
		for i, part := range strings.Split(what, "`") {
			if i%2 == 1 && wordWidth(part) > 0 {
				keywords = append(keywords, part)
			}
		}
		if nearest, ok := Nearest(found.Text, slices.Values(keywords)); ok {
			return replace(found, nearest, err.Message)
		}
	}
	return err
}

const hyphenHelp = "a name with a hyphen needs backticks"

func (c cursor) inHyphenatedName() bool {
	return c.at("-") && c.previous().IsName() && c.previous().End == c.peek().Start
}

// expectedString is for places where a bare word is most likely a string without its quotes.
func (c cursor) expectedString(what string) *Error {
	err := c.expected(what)
	if found := c.peek(); found.Kind == WordToken && err.Mend == nil && (!c.startsLine() || c.second().Text == ",") {
		return replace(found, QuoteString(found.Text), err.Message)
	}
	return err
}

func (c cursor) unfinishedList(closer string) *Error {
	if _, ok := literalOf(c.peek()); ok {
		return c.missing(",", "a comma is missing between two values")
	}
	if c.peek().Kind != InvalidToken && (c.startsLine() || c.at("}") || c.at("because") || c.Peek().EOF()) {
		return c.missing(closer, "this list is never closed")
	}
	return c.expected("`,` or " + code(closer))
}

func isOperatorWord(word string) bool {
	return Reserved(word) || slices.Contains([]string{"starts", "ends", "contains", "like", "known", "because"}, word)
}

// explain turns what a statement's parser returned into a message for the spec's author.
func (p *parser) explain(cause error, form *form, start lexer.RawCursor, statement Statement) *Error {
	var err *Error
	if !errors.As(cause, &err) {
		what := form.expectation(p.Range(start, p.RawCursor()), statement)
		if what == "a string" {
			err = p.expectedString(what)
		} else {
			err = p.expected(what)
		}
		if miscased := p.miscasedNot(); miscased != nil {
			return miscased
		}
	}
	switch {
	case form.keyword == "" && (p.at(",") || p.at(":")):
		return replace(p.peek(), "", "a column is a name and a type, with no "+code(p.peek().Text)+" between or after them")
	case form.keyword == "" && strings.EqualFold(p.peek().Text, "not") && strings.EqualFold(p.second().Text, "null"):
		return &Error{Extent: Extent{p.peek().Start, p.second().End}, Message: "a column needs no `not null`", Help: "remove it: a column allows null only if its type ends in `?`"}
	case err.Help == "":
		err.Help = "write it like `" + form.usage + "`"
	}
	return err
}

// miscasedNot catches `NOT x == 1`, where NOT has passed for a column.
func (c cursor) miscasedNot() *Error {
	if last := c.previous(); last.Text != "not" && strings.EqualFold(last.Text, "not") {
		return replace(last, "not", "keywords are written in lower case")
	}
	return nil
}

// strayToken reports a token that starts no statement.
func (p *parser) strayToken(g *grammar) *Error {
	found, keywords := p.peek(), g.keywords()
	if err := p.miscasedNot(); err != nil {
		return err
	}
	lower := strings.ToLower(found.Text)
	switch last := p.previous(); {
	case found.Kind == InvalidToken:
		return invalid(found)
	case found.Text == "}":
		return replace(found, "", "this `}` closes nothing")
	case found.Kind == WordToken && lower != found.Text && (isOperatorWord(lower) || g.form(lower) != nil):
		return replace(found, lower, "keywords are written in lower case")
	case !p.startsLine() && g.form(last.Text) != nil && p.file.Source.indent(last.Start) >= 0 && last.Text != "incremental" && last.Text != "journal":
		return &Error{Extent: last.Extent, Message: "the statement before " + code(last.Text) + " is not finished", Help: "add what it lacks at the end of the line above"}
	}
	if home := fileGrammar().home(found.Text); home != nil && p.startsLine() {
		return &Error{Extent: found.Extent, Message: code(found.Text) + " cannot stand " + g.place, Help: "it belongs " + home.place + "; check the braces above"}
	}
	if found.Kind == WordToken {
		if nearest, ok := Nearest(found.Text, slices.Values(append(keywords, "because"))); ok && nearest != found.Text {
			return replace(found, nearest, "unknown keyword "+code(found.Text))
		}
	}
	for i, keyword := range keywords {
		keywords[i] = code(keyword)
	}
	err := &Error{Extent: found.Extent, Message: "expected a statement, found " + describe(found), Help: "a statement " + g.place + " starts with " + Alternatives(keywords)}
	if p.inHyphenatedName() {
		err.Help = hyphenHelp
	} else if g == fileGrammar() && p.second().Text == ":" && !p.startsLine() {
		err.Help = "a URL stands in double quotes"
	}
	return err
}

// home returns the grammar, at or inside g, in which a keyword starts a statement.
func (g *grammar) home(keyword string) *grammar {
	if slices.Contains(g.keywords(), keyword) {
		return g
	}
	for _, form := range g.forms {
		if form.body != nil {
			if home := form.body.home(keyword); home != nil {
				return home
			}
		}
	}
	return nil
}

// invalid says why the scanner refused some text.
func invalid(token Token) *Error {
	text := token.Text
	if meant, ok := map[string]string{"&&": "and", "&": "and", "||": "or", "|": "or", "!": "not ", "<>": "!=", "===": "==", "!==": "!=", "=<": "<=", "=>": ">="}[text]; ok {
		err := replace(token, meant, code(text)+" is not an operator")
		err.Help = "write " + code(strings.TrimSpace(meant))
		return err
	}
	err := &Error{Extent: token.Extent}
	first, width := utf8.DecodeRuneInString(text)
	_, lastWidth := utf8.DecodeLastRuneInString(text)
	switch {
	case text == ";":
		return replace(token, "", "a statement does not end in `;`")
	case strings.ContainsRune(wrongQuotes, first):
		err.Message, err.Help = "a string stands in straight double quotes", `write it like "Wales"`
		if len(text) > width {
			err.Mend = &Replacement{token.Extent, QuoteString(text[width : len(text)-lastWidth])}
		}
	case first == '"' && isClosed(text):
		err.Message, err.Help = "this string has an unknown escape", `write \\ for a backslash; the other escapes are \" \n \r \t \xFF and \uFFFF`
	case first == '"':
		err.Message, err.Help = "this string is never closed", `end it with " on the same line`
	case first == '`':
		err.Message, err.Help = "this is not a name", "a name in backticks has one character or more, no control characters, and ends on the same line"
	case isForeignComment(text):
		err = replace(Token{Extent: Extent{token.Start, token.Start + 2}}, "#", "a comment starts with `#`")
	case looksLikeDate(text):
		return replace(token, QuoteString(text), "a date is written as a string")
	case isDigit(text[0]) || first == '-':
		err.Message, err.Help = code(text)+" is not a number", "a number is digits and at most one point; put a space before a unit, and a name that starts with a digit in backticks"
	case unicode.IsSpace(first):
		err = replace(token, " ", fmt.Sprintf("%U is not an ordinary space", first))
		err.Help = "write a space"
	case !unicode.IsPrint(first) || invisible(first):
		return replace(token, "", fmt.Sprintf("unexpected invisible character %U", first))
	default:
		err.Message, err.Help = "unexpected "+code(text), "put it in double quotes if it is part of a value, or in backticks if it is part of a name"
	}
	return err
}

func isClosed(quoted string) bool {
	inner, closed := strings.CutSuffix(quoted[1:], `"`)
	return closed && (len(inner)-len(strings.TrimRight(inner, `\`)))%2 == 0
}
