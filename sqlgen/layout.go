package sqlgen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// No name or literal holds a raw line break, so the functions here may indent any text.

const (
	lineWidth = 100
	// longestChain keeps a run of AND, OR or || well inside every engine's limit on the depth of an expression.
	longestChain = 64

	always = "TRUE"
	never  = "FALSE"
)

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func join(lists ...[]string) []string { return slices.Concat(lists...) }

func number[Integer int | int64](n Integer) string { return strconv.FormatInt(int64(n), 10) }

func boolean(b bool) string {
	if b {
		return always
	}
	return never
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

func indentedSize(text string, depth int) int {
	if depth == 0 {
		return len(text)
	}
	return len(text) + 2*depth*strings.Count(text, "\n")
}

func writeIndented(to *strings.Builder, text string, depth int) {
	for depth > 0 {
		end := strings.IndexByte(text, '\n') + 1
		if end == 0 {
			break
		}
		to.WriteString(text[:end])
		for range depth {
			to.WriteString("  ")
		}
		text = text[end:]
	}
	to.WriteString(text)
}

// surround joins items, and puts a frame around them.
func surround(around frame, items []string, separator string) string {
	return form{""}.fill(around, content{items[0], separator, items[1:], 0})
}

// block puts text in parentheses, on lines of its own.
func block(text string) string { return surround(inBlock, []string{text}, "") }

// listBlock is a block with a line for each item.
func listBlock(items []string) string { return surround(inBlock, items, ",\n") }

// parens puts text in parentheses, as a block if it is long.
func parens(text string) string {
	if isShort(text) {
		return "(" + text + ")"
	}
	return block(text)
}

func isShort(parts ...string) bool {
	width := 0
	for _, part := range parts {
		if width += len(part) + 3; width > lineWidth || strings.Contains(part, "\n") {
			return false
		}
	}
	return true
}

func lines(items []string) string { return strings.Join(items, ",\n") }

// filledWidth is where commas starts another line.
const filledWidth = lineWidth - 10

func fillOneLine(items []string) bool {
	width := 0
	for _, item := range items {
		width += len(item) + 2
	}
	return len(items) < 2 || width-2 <= filledWidth
}

// commas lists items, filling each line.
func commas(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	size := 0
	for _, item := range items {
		size += len(item) + 2
	}
	var text strings.Builder
	text.Grow(size)
	width := 0
	for i, item := range items {
		switch {
		case i == 0:
		case width+len(item) > filledWidth:
			text.WriteString(",\n")
			width = 0
		default:
			text.WriteString(", ")
		}
		text.WriteString(item)
		width += len(item) + 2
	}
	return text.String()
}

// operator is an associative one, as it stands within a line and at the start of one.
type operator struct{ inLine, onNewLine string }

var (
	andOperator    = operator{" AND ", "\nAND "}
	orOperator     = operator{" OR ", "\nOR "}
	concatOperator = operator{" || ", "\n|| "}
)

// chain joins terms, in parentheses if there are several.
func chain(terms []string, by operator) string {
	if len(terms) == 1 {
		return terms[0]
	}
	terms, separator := linked(terms, by)
	if separator == by.onNewLine {
		return surround(inBlock, terms, separator)
	}
	return parens(strings.Join(terms, separator))
}

// linked groups the terms of a long chain, and chooses what stands between them.
func linked(terms []string, by operator) ([]string, string) {
	for len(terms) > longestChain {
		groups := make([]string, 0, len(terms)/longestChain+1)
		for start := 0; start < len(terms); start += longestChain {
			groups = append(groups, chain(terms[start:min(start+longestChain, len(terms))], by))
		}
		terms = groups
	}
	if isShort(terms...) {
		return terms, by.inLine
	}
	return terms, by.onNewLine
}

// fold drops the terms that decide nothing. It leaves at least one.
func fold(terms []string, neutral, decisive string) []string {
	if slices.Contains(terms, decisive) {
		return []string{decisive}
	}
	if slices.Contains(terms, neutral) {
		terms = filter(terms, func(term string) bool { return term != neutral })
	}
	if len(terms) == 0 {
		return []string{neutral}
	}
	return terms
}

func and(terms ...string) string { return chain(fold(terms, always, never), andOperator) }

func or(terms ...string) string { return chain(fold(terms, never, always), orOperator) }

// allOf is and, for a place that needs no parentheses.
func allOf(terms ...string) string {
	return strings.Join(linked(fold(terms, always, never), andOperator))
}

// not negates a condition that is never null.
func not(condition string) string {
	switch condition {
	case always:
		return never
	case never:
		return always
	}
	return "NOT " + condition
}

// definite turns the null of a condition into false.
func definite(condition string) string {
	if condition == always || condition == never {
		return condition
	}
	return "COALESCE(" + condition + ", FALSE)"
}

func isNull(expression string) string { return expression + " IS NULL" }

func notNull(expression string) string { return expression + " IS NOT NULL" }

func exists[Query interface{ nested() string }](q Query) string { return "EXISTS " + q.nested() }

func in(expression string, items []string) string {
	return expression + " IN " + parens(commas(items))
}

// branch is one WHEN of a CASE.
type branch struct{ when, then string }

func (b branch) String() string {
	if isShort(b.when, b.then) || strings.HasSuffix(b.when, "\n)") {
		return "WHEN " + b.when + " THEN " + b.then
	}
	return "WHEN " + indent(b.when) + "\n  THEN " + indent(b.then)
}

// cases writes a CASE. An empty otherwise is null.
func cases(otherwise string, branches ...branch) string {
	parts := make([]string, 0, len(branches)+1)
	for _, b := range branches {
		if b.when == always {
			otherwise = b.then
			break
		}
		if b.when != never {
			parts = append(parts, b.String())
		}
	}
	switch {
	case len(parts) == 0 && otherwise == "":
		return "NULL"
	case len(parts) == 0:
		return otherwise
	case otherwise != "":
		parts = append(parts, "ELSE "+otherwise)
	}
	if isShort(parts...) {
		return "CASE " + strings.Join(parts, " ") + " END"
	}
	return surround(frame{"CASE\n  ", "\nEND", 1}, parts, "\n")
}

// when is a value where the condition holds, and null elsewhere.
func when(condition, then string) string { return cases("", branch{condition, then}) }

// comment makes one line of SQL comment from any text.
func comment(text string) string {
	return "-- " + strings.Map(func(r rune) rune {
		if ' ' <= r && r <= '~' || unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// noted puts a comment above a column of a query, or above a statement.
func noted(note, sql string) string { return comment(note) + "\n" + sql }

// explained puts a reason above a condition.
func explained(condition, because string) string {
	if because == "" || condition == always || condition == never {
		return condition
	}
	return block(noted(because, condition))
}
