package lang

import (
	"sync"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	windowSize = 1024
	// mostLookahead is how far past its end a statement with a keyword may have looked.
	mostLookahead = 4
)

// window lets participle see the next part of a file. Left to itself, it would keep every token of the file in a
// growing slice, which takes more memory than the tree does. A window is filled again as the parser moves on,
// and serves one file after another. It cannot go back, so it is only for files without errors.
type window struct {
	*lexer.PeekingLexer
	// tokens are the PeekingLexer's own. The last is always an EOF.
	tokens []lexer.Token
	stream *stream
	// hasEnd is set once the window holds the end of the file, and overran if a statement met the false end.
	hasEnd, overran bool
}

var windows = sync.Pool{New: func() any {
	lex, _ := lexer.Upgrade(&blanks{left: windowSize}) // Blanks never fail.
	return &window{PeekingLexer: lex, tokens: lex.Range(0, windowSize+1)}
}}

// blanks is a lexer that only gives a window its size.
type blanks struct{ left int }

func (b *blanks) Next() (lexer.Token, error) {
	if b.left == 0 {
		return lexer.EOFToken(lexer.Position{}), nil
	}
	b.left--
	return lexer.Token{}, nil
}

// parseSound returns nil if the file has an error, or a statement that is too long for a window.
func parseSound(source *Source) *File {
	w := windows.Get().(*window)
	defer windows.Put(w)
	w.stream, w.hasEnd, w.overran = &stream{scanner: scanner{text: source.Text}}, false, false
	w.fill(0)
	p := parser{cursor: cursor{w.PeekingLexer}, file: &File{Source: source}, window: w}
	p.file.Statements = p.statements(fileGrammar())
	if w.overran || len(p.file.Errors) > 0 {
		return nil
	}
	return p.file
}

// fill reads tokens into all but the first places, and goes back to the start.
func (w *window) fill(kept int) {
	for i := kept; i < windowSize && !w.hasEnd; i++ {
		w.tokens[i], _ = w.stream.Next()
		w.hasEnd = w.tokens[i].EOF()
	}
	w.LoadCheckpoint(lexer.Checkpoint{})
}

// slide makes room for the next statement. It keeps the last token taken, where the one before ends.
func (w *window) slide() {
	taken := int(w.RawCursor())
	switch {
	case w.hasEnd || taken < windowSize/4:
	case taken > windowSize-mostLookahead:
		w.overran = true
	default:
		w.fill(copy(w.tokens, w.tokens[taken-1:windowSize]))
		w.Next()
	}
}
