package lang

import (
	"errors"
	"slices"
	"strings"
)

// Edit replaces the text of a range. The functions that make one keep every comment, and follow the layout around them.
type Edit struct {
	Range Range
	Text  string
}

// Apply returns the text of a Source after some edits to it. Insertions at one place keep their order.
func (s *Source) Apply(edits []Edit) (string, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Range.Start + a.Range.End - b.Range.Start - b.Range.End })
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		if edit.Range.Start < done {
			return "", errors.New("two edits overlap")
		}
		out.WriteString(s.Text[done:edit.Range.Start])
		out.WriteString(edit.Text)
		done = edit.Range.End
	}
	return out.String() + s.Text[done:], nil
}

// Insert puts text at an offset.
func (s *Source) Insert(offset int, text string) Edit { return s.Replace(offset, offset, text) }

// Replace puts text in place of what lies between two offsets.
func (s *Source) Replace(start, end int, text string) Edit { return Edit{Range{s, start, end}, text} }

// Tokens returns the tokens of r, without the comments, at their places in the Source.
func (r Range) Tokens() (tokens []Token) {
	s := scanner{text: r.Source.Text[:r.End], offset: r.Start}
	for token := s.nextCode(); token.Kind != EndToken; token = s.nextCode() {
		tokens = append(tokens, token)
	}
	return tokens
}

// Around returns the tokens on either side of r, which stands within outer. One that is not there is an EndToken.
func (r Range) Around(outer Range) (before, after Token) {
	if tokens := (Range{r.Source, outer.Start, r.Start}).Tokens(); len(tokens) > 0 {
		before = tokens[len(tokens)-1]
	}
	s := scanner{text: r.Source.Text[:outer.End], offset: r.End}
	return before, s.nextCode()
}

func (s *Source) lineAt(offset int) Range { return s.Line(s.lineNumber(offset)) }

// newLine returns a line end, and the indentation of the line that holds an offset.
func (s *Source) newLine(offset int) string {
	line := s.lineAt(offset)
	lineEnd := LineEnd(s.Text)
	if line.End < len(s.Text) {
		lineEnd = LineEnd(s.Text[line.End:])
	}
	return lineEnd + s.Text[line.Start:line.End-len(strings.TrimLeft(line.Text(), " \t"))]
}

// endOfCode returns the end of the line if no more code follows an offset on it.
func (s *Source) endOfCode(offset int) (end int, last bool) {
	end = max(offset, s.lineAt(offset).End)
	if rest := strings.TrimSpace(s.Text[offset:end]); rest == "" || rest[0] == '#' {
		return end, true
	}
	return offset, false
}

// AddInside puts statements at the end of the block that follows head, such as a feed's name or a half's keyword.
// A block on one line is opened up.
func AddInside(head Range, statements ...string) []Edit {
	s := head.Source
	scan := scanner{text: s.Text, offset: head.End}
	opener := scan.nextCode()
	for opener.Text != "{" && opener.Kind != EndToken {
		opener = scan.nextCode()
	}
	first := scan.nextCode()
	last, closer := opener, first
	for depth := 1; closer.Kind != EndToken; last, closer = closer, scan.nextCode() {
		if closer.Text == "{" {
			depth++
		} else if closer.Text == "}" {
			if depth--; depth == 0 {
				break
			}
		}
	}
	outer := s.newLine(head.Start)
	inner := outer + "  "
	if first != closer && s.indent(first.Start) >= 0 {
		inner = s.newLine(first.Start)
	}
	text := inner + strings.Join(statements, inner)
	if at, alone := s.endOfCode(last.End); alone {
		return []Edit{s.Insert(at, text)}
	}
	edits := []Edit{s.Replace(last.End, closer.Start, text+outer)}
	if _, alone := s.endOfCode(opener.End); !alone && first != closer {
		edits = append(edits, s.Replace(opener.End, first.Start, inner))
	}
	return edits
}

// Remove deletes the code of a range and the space that it took, but not the comments within it.
func Remove(r Range) Edit {
	s := r.Source
	var comments strings.Builder
	scan := scanner{text: s.Text[:r.End], offset: r.Start}
	for token := scan.next(); token.Kind != EndToken; token = scan.next() {
		if token.Kind == CommentToken {
			comments.WriteString(token.Text + s.newLine(r.Start))
		}
	}
	after := len(s.Text) - len(strings.TrimLeft(s.Text[r.End:], " \t"))
	indent := s.indent(r.Start)
	switch lineEnd := s.lineAt(r.End).End; {
	case comments.Len() > 0 || indent >= 0 && after < lineEnd:
		return s.Replace(r.Start, after, comments.String())
	case indent >= 0:
		return s.Replace(r.Start-indent, lineEnd+strings.IndexByte(s.Text[lineEnd:], '\n')+1, "")
	case r.Start > 0 && isOpener(s.Text[r.Start-1:r.Start]):
		return s.Replace(r.Start, after, "")
	}
	return s.Replace(len(strings.TrimRight(s.Text[:r.Start], " \t")), r.End, "")
}

// AddItems adds constants to the list with which r ends.
func AddItems(r Range, constants []string) []Edit {
	const longestLine = 100
	s, joined := r.Source, strings.Join(constants, ", ")
	var last, tail, closer Token
	for scan := (scanner{text: s.Text[:r.End], offset: r.Start}); scan.offset < r.End; {
		last, tail, closer = tail, closer, scan.nextCode()
	}
	if tail.Text != "," {
		last = tail
	}
	end, endsLine := s.endOfCode(tail.End)
	switch {
	case isOpener(tail.Text) && endsLine:
		return []Edit{s.Insert(end, s.newLine(tail.Start)+"  "+joined+",")}
	case tail.Text == "{":
		return []Edit{s.Replace(tail.End, closer.Start, " "+joined+" ")}
	case tail.Text == "[":
		return []Edit{s.Replace(tail.End, closer.Start, joined)}
	}
	newLine := s.newLine(last.Start)
	line := s.lineAt(last.Start)
	if s.indent(last.Start) >= 0 {
		joined = strings.Join(constants, ","+newLine)
	} else if line.Start <= r.Start || end == tail.End && line.End-line.Start+len(joined) < longestLine {
		// A comment at the end of a line may be about its values, so they get no company.
		return []Edit{s.Insert(last.End, ", "+joined)}
	}
	if tail.Text == "," {
		return []Edit{s.Insert(end, newLine+joined+",")}
	}
	return []Edit{s.Insert(last.End, ","), s.Insert(end, newLine+joined)}
}

// RemoveItems takes the chosen constants out of the list with which r ends.
func RemoveItems(r Range, chosen func(constant Token) bool) (edits []Edit) {
	tokens := r.Tokens()
	start := slices.IndexFunc(tokens, func(token Token) bool { return token.Text == "[" }) + 1
	end := len(tokens) - 1
	for i := start; i < end; i += 2 {
		first := i
		for i < end && chosen(tokens[i]) {
			i += 2
		}
		if i == first {
			continue
		}
		// Each item goes with the comma after it, or if it has none, with the one before.
		from, to := tokens[first].Start, tokens[min(i, end)-1].End
		if i > end && first > start {
			from = tokens[first-1].Start
		}
		edits = append(edits, Remove(Range{r.Source, from, to}))
	}
	return edits
}
