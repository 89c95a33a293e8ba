package lang

import "strings"

const neverClosed = "this `{` is never closed"

// unclosedBrace is a `{`, and the place where its `}` belongs.
type unclosedBrace struct {
	Extent
	closeAt int
}

func (b unclosedBrace) error() *Error {
	return &Error{
		Extent:  b.Extent,
		Message: neverClosed,
		Help:    "add `}` at the end of the block",
		Mend:    &Replacement{Extent{b.closeAt, b.closeAt}, " }"},
	}
}

// unclosedBraces finds the blocks that end by their indentation but have no `}`, as many as the text lacks.
func unclosedBraces(text string) (unclosed []unclosedBrace) {
	lacking := 0
	for s := (scanner{text: text}); s.offset < len(text); {
		switch token := s.nextCode(); {
		case token.Text == "{":
			lacking++
		case token.Text == "}":
			lacking--
		case token.Kind == InvalidToken && strings.Contains(token.Text, "}"):
			lacking -= strings.Count(token.Text, "}") - strings.Count(token.Text, "{")
		}
	}
	type opener struct {
		Extent
		indent int
	}
	var open []opener
	s := scanner{text: text}
	for line, indent, end := -1, 0, 0; len(unclosed) < min(lacking, maxErrors/2); {
		token := s.nextCode()
		if s.line > line || token.Kind == EndToken {
			line, indent = s.line, token.Start-strings.LastIndexByte(text[:token.Start], '\n')
			for last := len(open) - 1; last >= 0 && len(unclosed) < lacking && len(unclosed) < maxErrors/2; last-- {
				if token.Kind != EndToken && (indent > open[last].indent || indent == open[last].indent && token.Text == "}") {
					break
				}
				unclosed, open = append(unclosed, unclosedBrace{open[last].Extent, end}), open[:last]
			}
		}
		switch {
		case token.Kind == EndToken:
			return unclosed
		case token.Text == "{":
			open = append(open, opener{token.Extent, indent})
		case token.Text == "}" && len(open) > 0:
			open = open[:len(open)-1]
		}
		end = token.End
	}
	return unclosed
}
