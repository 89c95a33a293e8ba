package sql

import (
	"strings"
	"unicode"
)

// lineWidth is where the printer prefers to end a line.
const lineWidth = 120

// unbounded is the width of a node that never fits on one line.
const unbounded = 1 << 30

// printer lays out nodes. No name or literal holds a raw line break, so all breaks are its own.
type printer struct {
	text           strings.Builder
	column, indent int
	// reserved is the width of the words that must follow the node on its last line.
	reserved int
	// isFlat is set inside a node that is known to fit on the line.
	isFlat bool
	// isBroken gives each clause of the outermost statement a line.
	isBroken bool
}

func (p *printer) write(text string) {
	p.text.WriteString(text)
	p.column += len(text)
}

// writeLines takes text that another printer has laid out at this one's indent.
func (p *printer) writeLines(text string) {
	p.write(text)
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		p.column = len(text) - end - 1
	}
}

func (p *printer) newLine() {
	p.text.WriteByte('\n')
	for range p.indent {
		p.text.WriteByte(' ')
	}
	p.column = p.indent
}

func (p *printer) fits(width int) bool { return p.isFlat || p.column+width+p.reserved <= lineWidth }

func (p *printer) reserving(width int, n node) {
	was := p.reserved
	p.reserved = width
	n.print(p)
	p.reserved = was
}

func (p *printer) indented(print func()) {
	p.indent += 2
	print()
	p.indent -= 2
}

func (p *printer) flat(print func()) {
	wasFlat := p.isFlat
	p.isFlat = true
	print()
	p.isFlat = wasFlat
}

func render(n node) string {
	var p printer
	n.print(&p)
	return p.text.String()
}

// Comment makes one line of SQL comment from any text.
func Comment(text string) string {
	return "-- " + strings.Map(func(r rune) rune {
		if ' ' <= r && r <= '~' || unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
