package lang

import (
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// expectation words what could have stood at the token where a statement failed. participle tells that only within
// its English message, so this parses the statement's start again with each kind of token, and sees which are taken.
func (f *form) expectation(taken []lexer.Token, statement Statement) string {
	takes := func(kind TokenKind, text string) bool {
		probe := lexer.Token{Type: lexer.TokenType(kind), Value: text}
		lex, _ := lexer.Upgrade(&replay{append(slices.Clip(taken), probe)}) // A replay never fails.
		_, _ = f.parse(cursor{lex})                                         // Only how far it gets matters.
		return int(lex.RawCursor()) > len(taken)
	}
	var choices []string
	takesName := takes(QuotedNameToken, "`x`")
	if takesName {
		choices = append(choices, "a name")
	}
	if takes(StringToken, `"x"`) {
		choices = append(choices, "a string")
	}
	if takes(NumberToken, "1") {
		choices = append(choices, "a number")
	}
	for _, text := range append([]string{"{", "["}, literalsOf(statement)...) {
		kind := SymbolToken
		if wordWidth(text) > 0 {
			kind = WordToken
		}
		// Where a name can stand, any word can.
		if (kind == SymbolToken || !takesName) && !slices.Contains(choices, code(text)) && takes(kind, text) {
			choices = append(choices, code(text))
		}
	}
	if choices == nil {
		return "something else"
	}
	return Alternatives(choices)
}

// literalsOf returns the keywords and symbols in the tags of a statement's type.
func literalsOf(statement Statement) (literals []string) {
	for field := range reflect.TypeOf(statement).Elem().Fields() {
		for i, part := range strings.Split(field.Tag.Get("parser"), "'") {
			if i%2 == 1 {
				literals = append(literals, part)
			}
		}
	}
	return literals
}

// replay is a lexer of tokens that have been read before.
type replay struct{ tokens []lexer.Token }

func (r *replay) Next() (lexer.Token, error) {
	if len(r.tokens) == 0 {
		return lexer.EOFToken(lexer.Position{}), nil
	}
	next := r.tokens[0]
	r.tokens = r.tokens[1:]
	return next, nil
}
