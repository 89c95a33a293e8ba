package sqlread

import (
	"slices"
	"sort"
	"strings"

	"gatec/lang"
)

// The parsers give few positions, and none bounds its recursion. A plain scan makes up for both. It decides no meaning.

// maxDepth is the language's limit on nesting.
const maxDepth = 200

type tokenKind uint8

const (
	wordToken tokenKind = iota
	quotedToken
	symbolToken
	commentToken
)

type token struct {
	start, end int
	// depth counts the parentheses around the token.
	depth int
	kind  tokenKind
}

func (s *script) scan() {
	const bytesPerToken = 3
	s.tokens = make([]token, 0, len(s.text)/bytesPerToken)
	var nest nesting
	for offset := 0; offset < len(s.text) && s.err == nil; {
		if s.text[offset] <= ' ' {
			offset++
			continue
		}
		t := s.tokenAt(offset)
		offset = t.end
		if t.kind == commentToken {
			s.comments = append(s.comments, t)
			continue
		}
		t.depth = nest.enter(s, t)
		s.tokens = append(s.tokens, t)
	}
	if open := slices.IndexFunc(nest.open, func(g group) bool { return g.isBracket }); open >= 0 {
		s.fail(s.at(nest.open[open].start), "this parenthesis is never closed")
	}
}

func (s *script) tokenAt(start int) token {
	rest, grammar := s.text[start:], s.dialect.grammar
	t := token{start: start, end: start + 1, kind: quotedToken}
	switch c := rest[0]; {
	case strings.HasPrefix(rest, "--") && (grammar != mysqlGrammar || len(rest) == 2 || rest[2] <= ' '),
		c == '#' && grammar == mysqlGrammar:
		t.kind, t.end = commentToken, s.lineEnd(start)
	case grammar == mysqlGrammar && opensRunnableComment(rest):
		t.kind, t.end = symbolToken, start+strings.IndexByte(rest, '!')+1
		s.obstruct(s.span(start, t.end), "a comment that some servers run", Anything)
	case strings.HasPrefix(rest, "/*"):
		t.kind, t.end = commentToken, s.commentEnd(start)
	case c == '\'', c == '"', c == '`' && grammar == mysqlGrammar:
		t.end = s.quoteEnd(start, c, grammar == mysqlGrammar && c != '`')
	case c == '[' && grammar == tsqlGrammar:
		t.end = s.quoteEnd(start, ']', false)
	case len(rest) > 1 && rest[1] == '\'' && strings.IndexByte("eEnN", c) >= 0:
		t.end = s.quoteEnd(start+1, '\'', grammar == mysqlGrammar || c == 'e' || c == 'E')
	case c == '$' && grammar == postgresGrammar && dollarTag(rest) != "":
		tag := dollarTag(rest)
		t.end = s.past(start, start+len(tag), tag)
	case isWordByte(c):
		t.kind = wordToken
		isNumber := c >= '0' && c <= '9'
		for t.end < len(s.text) && (isWordByte(s.text[t.end]) || isNumber && s.text[t.end] == '.') {
			t.end++
		}
	default:
		t.kind = symbolToken
	}
	return t
}

func opensRunnableComment(text string) bool {
	return strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!") || strings.HasPrefix(text, "/*T!")
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c == '@' || c >= 0x80
}

func dollarTag(text string) string {
	for i := 1; i < len(text) && isWordByte(text[i]) && (i > 1 || text[i] > '9' || text[i] == '$'); i++ {
		if text[i] == '$' {
			return text[:i+1]
		}
	}
	return ""
}

// lineEnd returns the end of a comment that runs to the end of its line.
func (s *script) lineEnd(start int) int {
	length := strings.IndexAny(s.text[start:], "\r\n")
	if length < 0 {
		return len(s.text)
	}
	end := start + length
	if s.dialect.Name != "postgres" && s.text[end] == '\r' && strings.TrimLeft(s.text[end:], "\r") != "" &&
		!strings.HasPrefix(strings.TrimLeft(s.text[end:], "\r"), "\n") {
		s.fail(s.span(start, end),
			"this comment ends in a carriage return alone, which engines read in different ways: save the file with LF or CRLF line ends")
	}
	return end
}

func (s *script) past(start, from int, closer string) int {
	length := strings.Index(s.text[from:], closer)
	if length < 0 {
		return s.unclosed(start)
	}
	return from + length + len(closer)
}

func (s *script) unclosed(start int) int {
	s.fail(s.span(start, start+1), "the quote or comment that starts here is never closed")
	return len(s.text)
}

func (s *script) commentEnd(start int) int {
	if s.dialect.grammar == mysqlGrammar {
		return s.past(start, start+2, "*/")
	}
	depth := 0
	for i := start; i+1 < len(s.text); i++ {
		switch s.text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
			if depth == 2 && (s.dialect.Name == "sqlite" || s.dialect.Name == "trino" || s.dialect.Name == "snowflake") {
				s.obstruct(s.span(i-1, i+1), "a comment inside a comment", Anything)
			}
		case "*/":
			depth, i = depth-1, i+1
		}
		if depth == 0 {
			return i + 1
		}
	}
	return s.unclosed(start)
}

func (s *script) quoteEnd(start int, closer byte, hasEscapes bool) int {
	for i := start + 1; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '\\' && hasEscapes, c == closer && i+1 < len(s.text) && s.text[i+1] == closer:
			i++
		case c == closer:
			return i + 1
		}
	}
	return s.unclosed(start)
}

// nesting counts levels as the language does: each parenthesis, CASE, NOT and operator is one, and AND and OR are none.
type nesting struct {
	open     []group
	brackets int
	// level is that of the token at hand, and floor that of the innermost group's start.
	level, floor int
}

type group struct {
	start, floor int
	isBracket    bool
}

// enter takes the next token, and returns how many parentheses are around it.
func (n *nesting) enter(s *script, t token) int {
	depth := n.brackets
	switch {
	case t.kind == quotedToken:
	case s.is(t, ","):
		n.level = n.floor
	case s.is(t, "(", "[", "case"):
		n.open = append(n.open, group{t.start, n.floor, t.kind == symbolToken})
		n.level++
		n.floor = n.level
		if t.kind == symbolToken {
			n.brackets++
		}
	case s.is(t, ")", "]"):
		if n.brackets == 0 {
			s.fail(s.span(t.start, t.end), "this parenthesis closes nothing")
			return 0
		}
		for !n.leave().isBracket {
		}
		n.brackets--
		depth--
	case s.is(t, "end") && len(n.open) > 0 && !n.open[len(n.open)-1].isBracket:
		n.leave()
	case s.is(t, ";", "and", "or", "when", "then", "select", "from", "where", "on"):
		n.level = n.floor
	case s.is(t, "not", "between", "is", "interval", "binary", "collate", "xor", "div", "mod"),
		s.is(t, "+", "-", "*", "/", "%", "!", "~", "^", "=", ":"):
		n.level++
	}
	if n.level > maxDepth {
		s.fail(s.span(t.start, t.end), "the SQL has more than 200 levels of nesting")
	}
	return depth
}

func (n *nesting) leave() group {
	last := n.open[len(n.open)-1]
	n.open, n.level, n.floor = n.open[:len(n.open)-1], n.floor-1, last.floor
	return last
}

// is reports whether a token is one of some symbols, or of some words in any letter case.
func (s *script) is(t token, texts ...string) bool {
	text := s.text[t.start:t.end]
	for _, other := range texts {
		if len(text) == len(other) && text[0]|' ' == other[0]|' ' && strings.EqualFold(text, other) {
			return true
		}
	}
	return false
}

// index returns the place of the token at or after an offset, or of the last.
func (s *script) index(offset int) int {
	return min(len(s.tokens)-1, sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].end > offset }))
}

// at returns the range of the token at or after an offset.
func (s *script) at(offset int) lang.Range {
	if len(s.tokens) == 0 {
		return s.span(0, 0)
	}
	t := s.tokens[s.index(offset)]
	return s.span(t.start, t.end)
}

// dotted extends the first part of a name over the others.
func (s *script) dotted(first lang.Range) lang.Range {
	for i := s.index(first.Start); i+2 < len(s.tokens) && s.is(s.tokens[i+1], "."); i += 2 {
		first.End = s.tokens[i+2].end
	}
	return first
}

// keyword finds a word of the query that has a token at anchor: the next at that depth or above, or else the last before.
func (s *script) keyword(anchor int, word string) lang.Range {
	const farthest = 5000 // Keeps a file of many small queries linear.
	from := s.index(anchor)
	isWanted := func(t token) bool { return t.depth <= s.tokens[from].depth && s.is(t, word) }
	for _, t := range s.tokens[from:min(from+farthest, len(s.tokens))] {
		if isWanted(t) {
			return s.span(t.start, t.end)
		}
	}
	return s.keywordBefore(anchor, word)
}

func (s *script) keywordBefore(anchor int, word string) lang.Range {
	const farthest = 50
	from := s.index(anchor)
	for _, t := range slices.Backward(s.tokens[max(0, from-farthest) : from+1]) {
		if s.is(t, word) {
			return s.span(t.start, t.end)
		}
	}
	return s.at(anchor)
}
