package prove

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gatec/compiler"
	"gatec/compiler/value"
)

// textScale has a cell for each named value, and one for the other values under each prefix, the empty
// prefix included. With prefixes the cells are sorted, so that a prefix is one span. Without, the first cells
// are those of a domain, by way of its own index, so that a large domain costs its feeds nothing.
type textScale struct {
	kind   value.Kind
	domain *compiler.Domain
	// entries follow the domain's cells.
	entries []textCell
	index   map[textCell]int
	listed  map[*compiler.Domain]cells
}

type textCell struct {
	text   string
	prefix bool
}

func newTextScale(kind value.Kind, domains []*compiler.Domain, tests []compiler.Predicate) *textScale {
	s := &textScale{kind: kind, index: map[textCell]int{}, listed: map[*compiler.Domain]cells{}}
	hasPrefixes := slices.ContainsFunc(tests, is[*compiler.Prefix])
	if len(domains) > 0 && !hasPrefixes {
		s.domain = domains[len(domains)-1]
		s.listed[s.domain] = cellsOf(span{firstValueCell, s.firstEntry()})
	}
	s.add(textCell{prefix: true})
	for _, domain := range domains {
		if domain != s.domain {
			s.addAll(domain.Values)
		}
	}
	for _, test := range tests {
		switch test := test.(type) {
		case *compiler.In:
			s.addAll(test.Values)
		case *compiler.Prefix:
			s.add(textCell{test.Text, true})
		}
	}
	if hasPrefixes {
		s.sort()
	}
	return s
}

func is[T compiler.Predicate](p compiler.Predicate) bool {
	_, ok := p.(T)
	return ok
}

func (s *textScale) addAll(literals []compiler.Literal) {
	for _, literal := range literals {
		s.add(textCell{text: literal.Text})
	}
}

func (s *textScale) add(entry textCell) {
	if _, ok := s.find(entry); !ok {
		s.index[entry] = s.end()
		s.entries = append(s.entries, entry)
	}
}

// sort puts each prefix just before the values that have it.
func (s *textScale) sort() {
	sort.Slice(s.entries, func(i, j int) bool {
		a, b := s.entries[i], s.entries[j]
		return a.text < b.text || a.text == b.text && a.prefix && !b.prefix
	})
	for i, entry := range s.entries {
		s.index[entry] = firstValueCell + i
	}
}

func (s *textScale) find(entry textCell) (int, bool) {
	if s.domain != nil && !entry.prefix {
		if i, ok := s.domain.Index(entry.text); ok {
			return firstValueCell + i, true
		}
	}
	i, ok := s.index[entry]
	return i, ok
}

func (s *textScale) firstEntry() int {
	if s.domain == nil {
		return firstValueCell
	}
	return firstValueCell + len(s.domain.Values)
}

func (s *textScale) end() int { return s.firstEntry() + len(s.entries) }

func (s *textScale) at(index int) textCell {
	if index < s.firstEntry() {
		return textCell{text: s.domain.Values[index-firstValueCell].Text}
	}
	return s.entries[index-s.firstEntry()]
}

func (s *textScale) named(literals []compiler.Literal) cells {
	if s.end() <= wordBits {
		var word uint64
		for _, literal := range literals {
			index, _ := s.find(textCell{text: literal.Text})
			word |= 1 << index
		}
		return cellsOfWord(word)
	}
	spans := make([]span, len(literals))
	for i, literal := range literals {
		index, _ := s.find(textCell{text: literal.Text})
		spans[i] = span{index, index + 1}
	}
	return cellsOf(spans...)
}

// under returns the cells that have a prefix of the scale.
func (s *textScale) under(prefix string) span {
	if prefix == "" {
		return span{firstValueCell, s.end()}
	}
	low := s.index[textCell{prefix, true}]
	return span{low, low + sort.Search(s.end()-low, func(n int) bool { return !strings.HasPrefix(s.at(low+n).text, prefix) })}
}

func (s *textScale) matching(test compiler.Predicate) cells {
	if prefix, ok := test.(*compiler.Prefix); ok {
		return cellsOf(s.under(prefix.Text))
	}
	return s.named(test.(*compiler.In).Values)
}

func (s *textScale) listedIn(domain *compiler.Domain) cells {
	if _, ok := s.listed[domain]; !ok {
		s.listed[domain] = s.named(domain.Values)
	}
	return s.listed[domain]
}

func (s *textScale) sample(index int) string {
	entry := s.at(index)
	if !entry.prefix {
		return entry.text
	}
	for n := 0; ; n++ {
		text := entry.text + s.suffix(n)
		if _, taken := s.find(textCell{text: text}); !taken && !s.hasLongerPrefix(text, len(entry.text)) {
			return text
		}
	}
}

// suffix returns a word at first, then endings that start with every character in turn.
func (s *textScale) suffix(n int) string {
	switch {
	case s.kind == value.Float:
		return strconv.Itoa(n)
	case n == 0:
		return "other"
	default:
		return string('0' + rune(n%utf8.MaxRune))
	}
}

func (s *textScale) hasLongerPrefix(text string, than int) bool {
	for length := than + 1; length <= len(text); length++ {
		if _, ok := s.index[textCell{text[:length], true}]; ok {
			return true
		}
	}
	return false
}

func (s *textScale) describe(column *compiler.Column, set cells) compiler.Predicate {
	return s.describeSpan(column, set, s.under(""))
}

func (s *textScale) isOpen(set cells) bool { return set.has(s.index[textCell{prefix: true}]) }

// describeSpan describes the part of a set that lies in a span, as values and as prefixes with their exceptions.
func (s *textScale) describeSpan(column *compiler.Column, set cells, within span) compiler.Predicate {
	var texts []string
	var prefixes []compiler.Predicate
	done := 0
	for index := range cellsOf(within).and(set).each() {
		entry := s.at(index)
		switch {
		case index < done:
		case entry.prefix:
			under := s.under(entry.text)
			exceptions := s.describeSpan(column, cellsOf(under).minus(set), under)
			prefixes = append(prefixes, allOf(&compiler.Prefix{Column: column, Text: entry.text}, negation(exceptions)))
			done = under.high
		default:
			texts = append(texts, entry.text)
		}
	}
	return anyOf(append([]compiler.Predicate{oneOf(column, texts)}, prefixes...)...)
}
