package lang

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Format lays out a file that has no syntax errors. It changes only white space: each statement gets a line,
// columns and trailing comments are aligned, and the author's breaks within lists and predicates stay.
// A list that is too long for its line is wrapped.
func Format(file *File) (string, error) {
	if len(file.Errors) > 0 {
		return "", file.Errors[0]
	}
	text := file.Source.Text
	f := formatter{text: text, scanner: scanner{text: text}}
	f.next = f.scanner.next()
	f.statements(file.Statements, 0)
	formatted := f.render(LineEnd(text))
	if formatted == text {
		return text, nil
	}
	// The parser sees only tokens, so the very same ones need no second parse.
	if same, exactly := sameTokens(text, formatted); !same || !exactly && len(Parse(&Source{Text: formatted}).Errors) > 0 || len(formatted) > MaxFileSize {
		return "", errors.New("the formatted text would not be a valid spec with the same words")
	}
	return formatted, nil
}

// LineEnd returns how the first line of a text ends.
func LineEnd(text string) string {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// sameTokens lets a comment lose its trailing spaces. It also lets a minus sign join its number, but that is not exactly the same.
func sameTokens(a, b string) (same, exactly bool) {
	first, second := scanner{text: a}, scanner{text: b}
	for exactly = true; ; {
		was, is := first.next(), second.next()
		switch {
		case was.Kind == EndToken:
			return is.Kind == EndToken, exactly
		case was.Text == is.Text, was.Kind == CommentToken && strings.TrimRightFunc(was.Text, unicode.IsSpace) == is.Text:
		case was.Text == "-" && is.Text == "-"+first.next().Text:
			exactly = false
		default:
			return false, false
		}
	}
}

type line struct {
	indent int
	// column is the name of the column that the line declares, after which the types are aligned.
	column  string
	code    []byte
	comment string
	// apart is set when an empty line comes before this one.
	apart bool
}

// formatter copies the tokens in their order, and asks the tree only where statements and blocks start.
type formatter struct {
	// brackets is Column.Brackets of the last column.
	brackets int
	text     string
	scanner  scanner
	// next is the token to write. Last is the one before it; lastCode skips comments.
	next, last, lastCode Token
	lines                []line
}

func (f *formatter) line() *line { return &f.lines[len(f.lines)-1] }

// breaks counts the line ends before the next token.
func (f *formatter) breaks() int {
	count := strings.Count(f.text[f.last.End:f.next.Start], "\n")
	if f.last.Kind == CommentToken {
		return max(count, 1)
	}
	return count
}

func (f *formatter) newLine(indent int) {
	apart := f.breaks() > 1 && len(f.lines) > 0 && !isOpener(f.last.Text) && !isCloser(f.next.Text)
	f.lines = append(f.lines, line{indent: indent, apart: apart})
}

func (f *formatter) advance() {
	if f.last, f.next = f.next, f.scanner.next(); f.last.Kind != CommentToken {
		f.lastCode = f.last
	}
}

func (f *formatter) write(space bool) {
	line := f.line()
	if space && len(line.code) > 0 {
		line.code = append(line.code, ' ')
	}
	line.code = append(line.code, f.next.Text...)
	f.advance()
}

func (f *formatter) comments(indent int) {
	for ; f.next.Kind == CommentToken; f.advance() {
		if f.breaks() > 0 || len(f.lines) == 0 {
			f.newLine(indent)
		}
		f.line().comment = strings.TrimRightFunc(f.next.Text, unicode.IsSpace)
	}
}

// statements writes each statement on a line of its own, and the comments around them.
func (f *formatter) statements(statements []Statement, indent int) {
	for _, statement := range statements {
		f.comments(indent)
		f.newLine(indent)
		if _, isColumn := statement.(*Column); isColumn {
			f.line().column = f.next.Text
			f.advance()
		}
		f.statement(statement, indent)
	}
	f.comments(indent)
}

func (f *formatter) statement(statement Statement, indent int) {
	f.noteColumn(statement)
	parent, ok := statement.(Parent)
	if !ok || parent.Body().End == 0 {
		f.phrase(statement.Bounds(), indent)
		return
	}
	block := parent.Body()
	f.phrase(Extent{statement.Bounds().Start, block.Start}, indent)
	if f.last.Kind == CommentToken {
		f.newLine(indent)
	}
	f.write(true)
	switch {
	case f.next.Text == "}":
		f.write(false)
	case fitsOneLine(block) && !strings.ContainsAny(f.text[block.Start:block.End], "\r\n") && f.tryOneLine(block, indent):
		f.write(true)
	default:
		f.statements(block.Statements, indent+1)
		f.newLine(indent)
		f.write(false)
	}
}

// tryOneLine writes a block's statement on the line at hand, unless a list in it would have to be wrapped.
func (f *formatter) tryOneLine(block *Block, indent int) bool {
	saved, head := *f, *f.line()
	f.noteColumn(block.Statements[0])
	f.phrase(Extent{f.next.Start, block.End - 1}, indent)
	if len(f.lines) == len(saved.lines) {
		return true
	}
	*f = saved
	*f.line() = head
	return false
}

func fitsOneLine(block *Block) bool {
	if len(block.Statements) != 1 {
		return false
	}
	_, nested := block.Statements[0].(Parent)
	return !nested
}

// bracket is an open list or parenthesis.
type bracket struct {
	// indent is that of the line that opened it.
	indent int
	// tall is set when a line ends right after it, so its end gets a line too.
	tall   bool
	isList bool
}

// wraps reports whether the next token needs a new line because its list is too long.
func (f *formatter) wraps(open []bracket) bool {
	if len(open) == 0 || !open[len(open)-1].isList {
		return false
	}
	if isOpener(f.lastCode.Text) {
		return f.listOverflows()
	}
	return f.lastCode.Text == "," && overflows(f.line().width(), f.next.Text)
}

// phrase writes the tokens of a statement that has no block.
func (f *formatter) phrase(extent Extent, indent int) {
	var open []bracket
	// afterKeyword is set after the `when` of a clause, as opposed to a column of that name.
	afterKeyword, afterSign := false, false
	for f.next.Start < extent.End {
		inner := indent + 1
		if len(open) > 0 {
			inner = open[len(open)-1].indent + 1
		}
		if f.next.Kind == CommentToken {
			f.comments(inner)
			continue
		}
		text, first := f.next.Text, f.next.Start == extent.Start
		broken := f.last.Kind == CommentToken
		switch {
		case first:
		case isCloser(text):
			if closed := open[len(open)-1]; broken || closed.tall {
				f.newLine(closed.indent)
			}
			open = open[:len(open)-1]
		case broken || f.breaks() > 0 && mayBreak(f.lastCode.Text, text) || f.wraps(open):
			if isOpener(f.lastCode.Text) && len(open) > 0 {
				open[len(open)-1].tall = true
			}
			f.newLine(inner)
		}
		if isOpener(text) {
			open = append(open, bracket{indent: f.line().indent, isList: text != "(" && !f.startsArray()})
		}
		space := first || !afterSign && spaced(f.lastCode, text, afterKeyword)
		space = space && !f.startsArray()
		afterSign = text == "-" && (afterKeyword || !endsOperand(f.lastCode))
		afterKeyword = text == "when" && (first || f.lastCode.Text == "gap" || f.lastCode.Text == "deleted") || text == "with" || text == "like" || text == "contains"
		f.write(space)
	}
}

// startsArray reports whether the next token is the bracket after a column's type.
func (f *formatter) startsArray() bool { return f.brackets > 0 && f.next.Start == f.brackets }

// noteColumn comes before a statement is written.
func (f *formatter) noteColumn(statement Statement) {
	if column, isColumn := statement.(*Column); isColumn {
		f.brackets = column.Brackets
	}
}

func isOpener(text string) bool { return text == "{" || text == "[" || text == "(" }
func isCloser(text string) bool { return text == "}" || text == "]" || text == ")" }

func endsOperand(token Token) bool {
	_, constant := literalOf(token)
	return constant || token.IsName() || token.Text == ")"
}

// mayBreak reports whether a line break between two tokens is one that an author means.
func mayBreak(before, after string) bool {
	return after != "," && (isOpener(before) || slices.Contains([]string{",", "and", "or", ":"}, before) ||
		slices.Contains([]string{"and", "or", "because", "else", "expect", "+", "-"}, after))
}

func spaced(before Token, after string, afterKeyword bool) bool {
	switch after {
	case ",", ":", "?", ".", ")", "]":
		return false
	case "}":
		return before.Text != "{"
	case "(":
		if before.IsName() {
			return afterKeyword
		}
	}
	return before.Text != "(" && before.Text != "[" && before.Text != "."
}

// render joins the lines, aligning types and trailing comments within each run of lines that has them.
func (f *formatter) render(lineEnd string) string {
	f.align(func(l *line) (string, bool) { return l.column, l.column != "" || len(l.code) == 0 }, func(l *line, padding int) {
		if l.column != "" {
			l.code = append([]byte(l.column+strings.Repeat(" ", padding+min(1, len(l.code)))), l.code...)
		}
	})
	f.align(func(l *line) (string, bool) {
		if l.comment == "" {
			return "", false
		}
		return string(l.code), len(l.code) > 0
	}, func(l *line, padding int) { l.comment = strings.Repeat(" ", padding+2) + l.comment })
	var out strings.Builder
	for _, l := range f.lines {
		if l.apart {
			out.WriteString(lineEnd)
		}
		out.WriteString(strings.Repeat("  ", l.indent))
		out.Write(l.code)
		out.WriteString(l.comment)
		out.WriteString(lineEnd)
	}
	return out.String()
}

// align finds the runs of neighbouring lines that have a cell, and tells each how far its cell is from the widest.
func (f *formatter) align(cell func(*line) (string, bool), pad func(l *line, padding int)) {
	const widestAligned = 80
	for start := 0; start < len(f.lines); {
		var widths []int
		widest := 0
		for i := start; i < len(f.lines) && (i == start || !f.lines[i].apart && f.lines[i].indent == f.lines[start].indent); i++ {
			text, ok := cell(&f.lines[i])
			if !ok {
				break
			}
			width := utf8.RuneCountInString(text)
			if widths = append(widths, width); width <= widestAligned {
				widest = max(widest, width)
			}
		}
		for i, width := range widths {
			if len(f.lines[start+i].code) == 0 {
				width = widest
			}
			pad(&f.lines[start+i], max(0, widest-width))
		}
		start += max(1, len(widths))
	}
}
