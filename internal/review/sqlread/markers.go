package sqlread

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"gatec/lang"
)

// marker is a place that another tool fills in before the engine sees the SQL.
type marker struct {
	lang.Range
	// isParameter is set for a bound value. Any other marker may become any text.
	isParameter bool
	// table is what dbt's ref or source names.
	table []string
}

const aTemplate = "a template marker"

func (m *marker) what() string {
	if m.isParameter {
		return aParameter
	}
	return aTemplate
}

func (s *script) markerIn(r lang.Range) *marker {
	at := sort.Search(len(s.markers), func(i int) bool { return s.markers[i].End > r.Start })
	if at < len(s.markers) && s.markers[at].Start < r.End {
		return &s.markers[at]
	}
	return nil
}

var (
	templatePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|\$\{[^}\n]*\}|\$\(\w+\)`)
	})
	dbtTablePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:ref|source)\(\s*['"]([\w.-]+)['"]\s*(?:,\s*['"]([\w.-]+)['"]\s*)?\)$`)
	})
)

// maskTemplates puts a name in place of each template expression, and blanks out the template's own statements.
// It comes before the scan, because a template takes no notice of SQL's quotes.
func (s *script) maskTemplates() {
	if !strings.Contains(s.text, "{") && !strings.Contains(s.text, "$(") {
		return
	}
	masked := []byte(s.text)
	// blocks has where the text that is left out starts, for each open `if` or `for`.
	var blocks []int
	for _, match := range templatePattern().FindAllStringIndex(s.text, -1) {
		at := s.span(match[0], match[1])
		opener := at.Text()[:2]
		body := strings.Trim(at.Text()[2:], "{}%#-+ \t\r\n")
		fill(masked, at.Start, at.End, ' ')
		switch word, _, _ := strings.Cut(strings.ReplaceAll(body, "\n", " "), " "); {
		case opener == "{#":
		case opener == "{{" && macroOf(body) == "config":
			if configRunsSQL(body) {
				s.obstruct(at, "a dbt config that adds SQL or filters rows", Anything)
			}
		case opener != "{%":
			fill(masked, at.Start, at.End, '_')
			s.noteExpression(at, body, len(blocks) > 0)
		case word == "if" || word == "for":
			if len(blocks) == 0 {
				s.obstruct(at, aTemplate, Anything)
			}
			blocks = append(blocks, at.Start)
		case (word == "endif" || word == "endfor" || word == "else") && len(blocks) > 0:
			last := len(blocks) - 1
			fill(masked, min(blocks[last], at.End), at.End, ' ')
			if word == "else" {
				blocks[last] = len(masked)
			} else {
				blocks = blocks[:last]
			}
		case len(blocks) == 0:
			s.obstruct(at, aTemplate, Anything)
		}
		if len(blocks) > maxDepth {
			s.fail(at, "the template has more than 200 levels of nesting")
			return
		}
	}
	s.text = string(masked)
}

func (s *script) noteExpression(at lang.Range, body string, isInBlock bool) {
	m := marker{Range: at}
	if names := dbtTablePattern().FindStringSubmatch(body); names != nil {
		m.table = slices.DeleteFunc(names[1:], isEmpty)
	} else if !isInBlock && !listHas(scalarMacros, macroOf(body)) {
		s.obstruct(at, aTemplate, Repeats)
	}
	s.markers = append(s.markers, m)
}

func macroOf(body string) string {
	name, _, _ := strings.Cut(body, "(")
	return strings.TrimSpace(name)
}

func configRunsSQL(body string) bool {
	isGiven := func(setting string) bool { return strings.Contains(body, setting) }
	return slices.ContainsFunc([]string{"hook", "sql_header", "predicates", "microbatch"}, isGiven)
}

func fill(text []byte, start, end int, with byte) {
	for i := start; i < end; i++ {
		text[i] = with
	}
}

// maskParameters puts a name in place of :name, :'name', ?, %s and %(name)s, which the parsers do not all take.
func (s *script) maskParameters() {
	var masked []byte
	for i := 1; i < len(s.tokens); i++ {
		length := s.parameterLength(i)
		if length == 0 {
			continue
		}
		if masked == nil {
			masked = []byte(s.text)
		}
		at := s.span(s.tokens[i].start, s.tokens[i+length-1].end)
		fill(masked, at.Start, at.End, 'p')
		s.markers = append(s.markers, marker{Range: at, isParameter: true})
		i += length - 1
	}
	if masked != nil {
		s.text, s.tokens, s.comments = string(masked), nil, nil
		slices.SortFunc(s.markers, func(a, b marker) int { return a.Start - b.Start })
		s.scan()
	}
}

// parameterLength returns how many tokens the parameter at a place has, or 0.
func (s *script) parameterLength(at int) int {
	t, before, after := s.tokens[at], s.tokens[at-1], s.tokens[at+1:]
	if t.kind != symbolToken || !s.is(t, ":", "?", "%") {
		return 0
	}
	wantsValue := before.kind == symbolToken && !s.is(before, ")", "]", ":", "[") ||
		s.is(before, "and", "or", "not", "between", "like", "ilike", "in", "limit", "offset", "where", "when", "then",
			"else", "select", "from", "interval")
	isJoined := len(after) > 0 && after[0].start == t.end
	switch {
	case !wantsValue:
		return 0
	case s.is(t, "?"):
		return 1
	case isJoined && (s.is(t, ":") && after[0].kind != symbolToken || s.is(t, "%") && s.is(after[0], "s")):
		return 2
	case isJoined && len(after) >= 4 && s.is(after[0], "(") && s.is(after[2], ")") && s.is(after[3], "s"):
		return 5
	}
	return 0
}

// blameTemplate returns the script's error, which a marker that stands for more than a name may have caused.
func (s *script) blameTemplate() *Error {
	var nearest *Obstacle
	for i, o := range s.obstacles {
		if o.What == aTemplate && (nearest == nil || o.Start <= s.err.Start) {
			nearest = &s.obstacles[i]
		}
	}
	if nearest == nil {
		return s.err
	}
	const message = "the SQL does not parse around this template marker: give gatec the rendered SQL, such as `dbt compile` writes"
	return &Error{Range: nearest.Range, Message: message, Templated: true}
}
