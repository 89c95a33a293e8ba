package lang

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TokenKind is the class of a Token.
type TokenKind uint8

// The kinds of token. Keywords are words, because all but a few of them are also good names.
const (
	EndToken TokenKind = iota
	WordToken
	QuotedNameToken
	StringToken
	NumberToken
	SymbolToken
	CommentToken
	// InvalidToken is text that means nothing. The parser says why when it gets there.
	InvalidToken
	// runToken stands for constants joined by commas. Only the parser sees it.
	runToken
)

// Token is a word, constant, symbol or comment, with its quotes still on.
type Token struct {
	Extent
	Kind TokenKind
	Text string
}

// Tokens splits text, comments included. It never fails.
func Tokens(text string) []Token {
	var tokens []Token
	s := scanner{text: text}
	for token := s.next(); token.Kind != EndToken; token = s.next() {
		tokens = append(tokens, token)
	}
	return tokens
}

type scanner struct {
	text   string
	offset int
	line   int
	// afterOperand tells the minus of `a -1` from that of `[-1]`.
	afterOperand bool
}

func (s *scanner) next() Token {
	for ; s.offset < len(s.text); s.offset++ {
		if c := s.text[s.offset]; c == '\n' {
			s.line++
		} else if c != ' ' && c != '\t' && c != '\r' {
			break
		}
	}
	start := s.offset
	kind, width := s.classify(s.text[start:])
	s.offset += width
	if kind != CommentToken {
		s.afterOperand = kind != SymbolToken || s.text[start] == ')'
	}
	return Token{Extent: Extent{start, s.offset}, Kind: kind, Text: s.text[start:s.offset]}
}

func (s *scanner) nextCode() Token {
	for {
		if token := s.next(); token.Kind != CommentToken {
			return token
		}
	}
}

func (s *scanner) classify(rest string) (kind TokenKind, width int) {
	if rest == "" {
		return EndToken, 0
	}
	switch c := rest[0]; c {
	case '"':
		return scanString(rest)
	case ',', '{', '}', '[', ']', '(', ')', ':', '?', '.', '+', '*', '%':
		return SymbolToken, 1
	case '#':
		return CommentToken, lineWidth(rest)
	case '`':
		return scanQuotedName(rest)
	case '-', '/':
		if isForeignComment(rest) {
			return InvalidToken, lineWidth(rest)
		}
		if c == '-' && !s.afterOperand && len(rest) > 1 && isDigit(rest[1]) {
			kind, width = scanNumber(rest[1:])
			return kind, width + 1
		}
		return SymbolToken, 1
	case '=', '!', '<', '>', '&', '|':
		width = len(rest) - len(strings.TrimLeft(rest, "=!<>&|"))
		if isComparator(rest[:width]) || rest[:width] == "=" {
			return SymbolToken, width
		}
		return InvalidToken, width
	}
	if isDigit(rest[0]) {
		return scanNumber(rest)
	}
	if width = wordWidth(rest); width > 0 {
		return WordToken, width
	}
	return InvalidToken, strayWidth(rest)
}

func isComparator(text string) bool {
	switch text {
	case "==", "!=", "<", "<=", ">", ">=":
		return true
	}
	return false
}

func isForeignComment(text string) bool {
	return strings.HasPrefix(text, "-- ") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func lineWidth(rest string) int {
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return end
	}
	return len(rest)
}

func wordWidth(rest string) int {
	for i, r := range rest {
		letter := 'a' <= r|0x20 && r|0x20 <= 'z' || r == '_' || '0' <= r && r <= '9'
		if !letter && (r < utf8.RuneSelf || !unicode.In(r, unicode.L, unicode.M, unicode.Nd) || invisible(r)) {
			return i
		}
	}
	return len(rest)
}

func scanString(rest string) (TokenKind, int) {
	escaped := false
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\n', '\r':
			return InvalidToken, i
		case '\\':
			escaped = true
			if i+1 < len(rest) && rest[i+1] != '\n' && rest[i+1] != '\r' {
				i++
			}
		case '"':
			if escaped {
				if _, err := strconv.Unquote(rest[:i+1]); err != nil {
					return InvalidToken, i + 1
				}
			}
			return StringToken, i + 1
		}
	}
	return InvalidToken, len(rest)
}

func scanQuotedName(rest string) (TokenKind, int) {
	end := 1 + strings.IndexAny(rest[1:], "`\r\n")
	if end == 0 || rest[end] != '`' {
		return InvalidToken, lineWidth(rest)
	}
	if end == 1 || strings.ContainsFunc(rest[:end], unicode.IsControl) {
		return InvalidToken, end + 1
	}
	return QuotedNameToken, end + 1
}

func scanNumber(rest string) (TokenKind, int) {
	width := digitsWidth(rest)
	if looksLikeDate(rest) {
		return InvalidToken, len("2006-01-02")
	}
	if width+1 < len(rest) && rest[width] == '.' && isDigit(rest[width+1]) {
		width += 1 + digitsWidth(rest[width+1:])
	}
	if tail := wordWidth(rest[width:]); tail > 0 {
		return InvalidToken, width + tail
	}
	return NumberToken, width
}

func digitsWidth(rest string) int {
	width := 0
	for width < len(rest) && isDigit(rest[width]) {
		width++
	}
	return width
}

func looksLikeDate(rest string) bool {
	return len(rest) >= 10 && rest[4] == '-' && rest[7] == '-' &&
		digitsWidth(rest) == 4 && digitsWidth(rest[5:]) == 2 && digitsWidth(rest[8:]) == 2
}

// wrongQuotes are those of SQL and of word processors.
const wrongQuotes = "'‘’“”„«»"

// strayWidth covers one character, or a whole string in the wrong quotes.
func strayWidth(rest string) int {
	first, width := utf8.DecodeRuneInString(rest)
	if strings.ContainsRune(wrongQuotes, first) {
		if end := strings.IndexAny(rest[width:], wrongQuotes+"\"\n"); end >= 0 && rest[width+end] != '\n' {
			_, last := utf8.DecodeRuneInString(rest[width+end:])
			return width + end + last
		}
	}
	return width
}
