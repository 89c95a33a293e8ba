package lint

import (
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/finding"
	"gatec/lang"
	"gatec/prove"
	"gatec/value"
)

// addToHalf makes a half match more rows: by a longer list where it has one for the column, and else by a new clause.
func (p *pass) addToHalf(h *half, when compiler.Predicate) finding.Fix {
	text := prove.Format(when)
	edit, ok := lengthenList(h, when)
	if !ok {
		edit = p.newClause(h, "when "+text)
	}
	return finding.Fix{Title: fmt.Sprintf("Add %s to the %s half", shorten(text), h.keyword), Edits: []finding.Edit{edit}}
}

func lengthenList(h *half, when compiler.Predicate) (finding.Edit, bool) {
	added, ok := when.(*compiler.In)
	if !ok {
		return finding.Edit{}, false
	}
	for _, c := range h.Clauses {
		// A clause's reason may not be true of the new values, and a set may have other users.
		in, ok := c.When.(*compiler.In)
		if !ok || in.Column != added.Column || c.Because != "" || len(in.Values) == 0 || !strings.HasSuffix(in.Text(), "]") {
			continue
		}
		last := in.Values[len(in.Values)-1].Range
		if last.Source != in.Source || last.Start < in.Start || last.End > in.End {
			continue
		}
		var text strings.Builder
		for _, literal := range added.Values {
			text.WriteString(", " + prove.FormatValue(in.Column.Type, value.Of(literal.Text)))
		}
		return insert(last.Source, last.End, text.String()), true
	}
	return finding.Edit{}, false
}

func (p *pass) newClause(h *half, text string) finding.Edit {
	if len(h.Clauses) > 0 {
		last := h.Clauses[len(h.Clauses)-1].Range
		return addLine(last, last.End, "", text)
	}
	if h.Range == p.feed.Range {
		text = h.keyword + " { " + text + " }"
	}
	return addLine(h.Range, afterBrace(h.Range), "  ", text)
}

// addLine puts text after an offset: on a line of its own, indented like anchor, unless more code follows on that line.
func addLine(anchor lang.Range, offset int, deeper, text string) finding.Edit {
	source := anchor.Source
	line := source.Line(source.Position(offset).Line)
	if rest := strings.TrimSpace(source.Text[offset:line.End]); rest != "" && rest[0] != '#' {
		return insert(source, offset, " "+text+" ")
	}
	lineEnd := "\n"
	if strings.HasPrefix(source.Text[line.End:], "\r") {
		lineEnd = "\r\n"
	}
	first := source.Line(anchor.Position().Line).Text()
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	return insert(source, line.End, lineEnd+indent+deeper+text)
}

// afterBrace returns the offset after the brace that opens the block of a keyword or name.
func afterBrace(head lang.Range) int {
	text := head.Source.Text
	for at := head.End; at < len(text); at++ {
		switch text[at] {
		case '{':
			return at + 1
		case '#':
			at += max(0, strings.IndexByte(text[at:], '\n'))
		case '`':
			at += 1 + strings.IndexByte(text[at+1:], '`')
		}
	}
	return len(text)
}

func insert(source *lang.Source, offset int, text string) finding.Edit {
	return finding.Edit{Range: lang.Range{Source: source, Start: offset, End: offset}, Text: text}
}
