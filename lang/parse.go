package lang

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	// MaxFileSize is how many bytes a spec file may have.
	MaxFileSize = 16 << 20
	// maxErrors ends the reading of a file that is hardly a spec at all.
	maxErrors = 100
)

// Parse reads a file, going on after each syntax error.
func Parse(source *Source) *File {
	if err := unreadable(source.Text); err != nil {
		return &File{Source: source, Errors: []*Error{err}}
	}
	if file := parseSound(source); file != nil {
		return file
	}
	file := parse(source, false)
	if len(file.Errors) == 0 {
		return file
	}
	// A missing `}` or type shows only far from its place. The layout tells where it was meant to be.
	guided := parse(source, true)
	others := slices.DeleteFunc(slices.Clone(guided.Errors), func(err *Error) bool { return err.Message == neverClosed })
	if len(others) <= len(file.Errors) {
		return guided
	}
	return file
}

func unreadable(text string) *Error {
	if len(text) > MaxFileSize {
		return &Error{Message: "this file is larger than 16 MiB", Help: "split it into several files, or read long domains from CSV files"}
	}
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	at := 0
	for {
		r, width := utf8.DecodeRuneInString(text[at:])
		if r == 0 || r == utf8.RuneError && width == 1 {
			return &Error{Extent: Extent{at, at + 1}, Message: "this file is not UTF-8 text", Help: "save it as UTF-8"}
		}
		at += width
	}
}

type parser struct {
	cursor
	file *File
	// byLayout lets line breaks and indentation say what was meant, in a file that is known to be wrong.
	byLayout bool
	// window is nil if the cursor has the whole file.
	window *window
}

func parse(source *Source, byLayout bool) *File {
	var unclosed []unclosedBrace
	if byLayout {
		unclosed = unclosedBraces(source.Text)
	}
	tokens := &stream{scanner: scanner{text: source.Text}}
	file := &File{Source: source}
	for _, brace := range unclosed {
		tokens.closers = append(tokens.closers, brace.closeAt)
		file.Errors = append(file.Errors, brace.error())
	}
	lex, _ := lexer.Upgrade(tokens) // A stream never fails.
	p := parser{cursor: cursor{lex}, file: file, byLayout: byLayout}
	file.Statements = p.statements(fileGrammar())
	slices.SortStableFunc(file.Errors, func(a, b *Error) int { return a.Start - b.Start })
	for _, brace := range unclosed {
		for _, statement := range file.Statements {
			if parent, ok := statement.(Parent); ok && parent.Body().Start <= brace.Start && brace.Start < parent.Body().End {
				parent.Body().Damaged = true
			}
		}
	}
	return file
}

// statements reads up to the end of a block, or of the file.
func (p *parser) statements(g *grammar) (statements []Statement) {
	var previous lexer.Checkpoint
	follows := false // whether the last of statements, which began at previous, ended right here
	for !p.Peek().EOF() && (!p.at("}") || g == fileGrammar()) {
		start := p.MakeCheckpoint()
		form := g.form(p.Peek().Value)
		var err *Error
		if form != nil {
			var statement Statement
			if statement, err = p.statement(form); err == nil {
				statements, previous, follows = append(statements, statement), start, true
				// A column may look far ahead, so columns have to fit one window together.
				if p.window != nil && form.keyword != "" {
					p.window.slide()
				}
				continue
			}
		} else {
			err = p.strayToken(g)
			if last := len(statements) - 1; follows && p.belongsToPrevious(statements[last], g) {
				statements, start = statements[:last], previous
			}
		}
		p.recover(g, start, err)
		follows = false
	}
	return statements
}

// belongsToPrevious reports whether a token that starts no statement shows that the last one was misread.
func (p *parser) belongsToPrevious(last Statement, g *grammar) bool {
	parent, ok := last.(Parent)
	if !ok || parent.Body().End == 0 {
		return !p.startsLine()
	}
	if g == fileGrammar() && (p.at("}") || g.form("feed").body.form(p.Peek().Value) != nil) {
		parent.Body().Damaged = true // It was closed too early.
	}
	return false
}

func (p *parser) statement(form *form) (Statement, *Error) {
	first, start := p.peek(), p.RawCursor()
	if p.byLayout && form.keyword == "" && first.IsName() && p.file.Source.indent(p.second().Start) >= 0 {
		return nil, &Error{Extent: first.Extent, Message: "column " + code(first.Value()) + " has no type", Help: "write it like " + code(first.Text+" string")}
	}
	statement, err := form.parse(p.cursor)
	if err == nil && form.body != nil {
		if p.at("{") {
			p.block(statement.(Parent).Body(), form.body)
		} else if !form.optionalBody {
			err = p.expected("`{`")
		}
	}
	if err != nil {
		return nil, p.explain(err, form, start, statement)
	}
	statement.place(p.since(first.Start))
	return statement, nil
}

func (p *parser) block(block *Block, g *grammar) {
	opener, errors := p.take(), len(p.file.Errors)
	block.Statements = p.statements(g)
	closed := p.skip("}")
	if !closed && len(p.file.Errors) == errors {
		p.file.Errors = append(p.file.Errors, unclosedBrace{opener.Extent, p.previous().End}.error())
	}
	block.Extent, block.Damaged = p.since(opener.Start), len(p.file.Errors) > errors
}

// recover records an error in the statement at start, and skips to the next line that can start one.
func (p *parser) recover(g *grammar, start lexer.Checkpoint, err *Error) {
	p.file.Errors = append(p.file.Errors, err)
	if p.window != nil {
		for !p.Next().EOF() { // The whole file will be read again.
		}
		return
	}
	if p.file.Skipped == nil {
		p.file.Skipped = map[string]bool{}
	}
	givenUp := len(p.file.Errors) >= maxErrors
	if givenUp {
		*err = Error{Extent: err.Extent, Message: fmt.Sprintf("after %d syntax errors, the rest of this file is not read", maxErrors-1)}
	}
	p.LoadCheckpoint(start)
	indent := p.file.Source.indent(p.peek().Start)
	for depth := 0; !p.Peek().EOF(); {
		token := p.take()
		switch {
		case token.IsName():
			p.file.Skipped[token.Value()] = true
		case token.Text == "{":
			depth++
		case token.Text == "}":
			depth--
		}
		if !givenUp && p.peek().Start >= err.Start && p.resumes(g, depth, indent) {
			return
		}
	}
}

// resumes reports whether the next token ends a skipped statement, which is depth braces deep and had an indent.
func (p *parser) resumes(g *grammar, depth, indent int) bool {
	next := p.peek()
	here, known := p.file.Source.indent(next.Start), g.form(next.Text) != nil && next.Kind != SymbolToken
	// A line in step with the skipped one is a statement too, if perhaps a misspelt one.
	inStep := here == indent && (next.IsName() && next.Text != "because" && next.Text != "expect" || isForeignComment(next.Text))
	if g != fileGrammar() {
		return depth <= 0 && (next.Text == "}" || here >= 0 && (known || inStep))
	}
	// An unfinished string can hide a brace, so the left margin is trusted more than the count.
	return here >= 0 && known && (depth <= 0 || here == 0 && next.Text != "exclude" && next.Text != "include") || depth <= 0 && here == 0 && inStep
}

// indent returns how many spaces and tabs precede an offset, or -1 if anything else does on its line.
func (s *Source) indent(offset int) int {
	before := strings.TrimRight(s.Text[:offset], " \t")
	if before != "" && !strings.HasSuffix(before, "\n") {
		return -1
	}
	return offset - len(before)
}
