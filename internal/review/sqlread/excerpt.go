package sqlread

import (
	"sort"
	"strings"

	"gatec/lang"
)

// Term extends the range of a test over the words and parentheses that belong to it, as in `f(a) IS NOT NULL`.
func (sel *Selection) Term(r lang.Range) lang.Range {
	s := sel.script
	if r.Source == nil {
		return sel.Main.Range
	}
	first, last := s.index(r.Start), s.index(r.End-1)
	depth := s.tokens[first].depth
	for _, t := range s.tokens[first : last+1] {
		depth = min(depth, t.depth)
	}
	for first > 0 && s.tokens[first].depth > depth {
		first--
	}
	for ; last+1 < len(s.tokens); last++ {
		next := s.tokens[last+1]
		if next.depth < depth || next.depth == depth && s.is(
			next,
			",",
			";",
			"and",
			"or",
			"when",
			"then",
			"else",
			"as",
			"from",
			"where",
			"group",
			"having",
			"order",
			"limit",
			"offset",
			"fetch",
			"for",
			"union",
			"except",
			"intersect",
			"on",
			"join",
			"inner",
			"left",
			"right",
			"full",
			"cross",
			"window",
			"returning",
			"with",
			"option",
			"into",
			"lock",
			"go",
		) {
			break
		}
	}
	return s.span(s.tokens[first].start, s.tokens[last].end)
}

// Comment returns what the author says of a test: the comments on the lines above it, inside it, and after it on its line.
func (sel *Selection) Comment(r lang.Range) string {
	s := sel.script
	if len(s.comments) == 0 || r.Source == nil {
		return ""
	}
	r = sel.Term(r)
	first, last := s.index(r.Start), s.index(r.End-1)
	for first > 0 && s.is(s.tokens[first-1], "and", "or", "not", "(", "where") {
		first--
	}
	for last+1 < len(s.tokens) && s.is(s.tokens[last+1], "and", "or", ")", ";") {
		last++
	}
	// What follows an earlier test on its line is about that test.
	from, to := 0, s.endOfLine(r.End)
	if first > 0 {
		from = min(r.Start, s.endOfLine(s.tokens[first-1].end))
	}
	if last+1 < len(s.tokens) {
		to = min(to, s.tokens[last+1].start)
	}
	var words []string
	for _, c := range s.comments[sort.Search(len(s.comments), func(i int) bool { return s.comments[i].start >= from }):] {
		if c.start >= to {
			break
		}
		text := strings.TrimSuffix(strings.TrimLeft(s.source.Text[c.start:c.end], "-#/*"), "*/")
		words = append(words, strings.Fields(text)...)
	}
	return strings.Join(words, " ")
}

func (s *script) endOfLine(offset int) int {
	const longestLine = 4096
	rest := s.text[offset:min(len(s.text), offset+longestLine)]
	line, _, _ := strings.Cut(rest, "\n")
	return offset + len(line)
}
