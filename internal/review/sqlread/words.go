package sqlread

import (
	"slices"
	"strings"

	"gatec/lang"
)

// Words returns the file without its comments and layout. Two files with the same words mean the same.
func (sel *Selection) Words() []string { return sel.script.words(nil) }

// WordsBesideConditions is Words without the terms of Conditions.
func (sel *Selection) WordsBesideConditions() []string {
	terms := each(sel.Conditions, func(e *Expr) lang.Range { return sel.Term(e.Range) })
	slices.SortFunc(terms, func(a, b lang.Range) int { return a.Start - b.Start })
	return sel.script.words(terms)
}

func (s *script) words(leftOut []lang.Range) (words []string) {
	tokens := slices.Concat(s.tokens, s.comments)
	slices.SortFunc(tokens, func(a, b token) int { return a.start - b.start })
	hasConditions, end := leftOut != nil, 0
	add := func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			words = append(words, text)
		}
	}
	for i, t := range tokens {
		// What was masked before the scan lies between the tokens.
		add(s.source.Text[end:t.start])
		end = t.end
		for len(leftOut) > 0 && leftOut[0].End <= t.start {
			leftOut = leftOut[1:]
		}
		text := s.source.Text[t.start:t.end]
		switch {
		case t.kind == commentToken && !strings.ContainsAny(text, "{$"):
		case len(leftOut) > 0 && leftOut[0].Start <= t.start:
		case hasConditions && s.is(t, "where"), s.is(t, "and") && s.precedes(t, leftOut):
		case i > 0 && tokens[i-1].end == t.start && s.areOneWord(tokens[i-1], t) && len(words) > 0:
			words[len(words)-1] += text
		default:
			add(text)
		}
	}
	add(s.source.Text[end:])
	return words
}

// precedes reports whether the first of some terms comes straight after a token.
func (s *script) precedes(t token, terms []lang.Range) bool {
	return len(terms) > 0 && s.at(t.end).Start == terms[0].Start
}

// areOneWord reports whether a space between two tokens could matter, as in <= or x'ff'.
func (s *script) areOneWord(a, b token) bool {
	isOperator := func(t token) bool { return t.kind == symbolToken && !s.is(t, "(", ")", ",", ";") }
	return isOperator(a) && isOperator(b) ||
		a.kind != commentToken && b.kind == quotedToken && !s.is(a, "(", ",", "=", "<", ">")
}
