package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"gatec/compiler/finding"
	"gatec/lang"
)

// A long line is shown through a window of this many bytes, which opens a little before the place.
const (
	windowWidth = 120
	windowLead  = 40
)

// excerpts writes findings with the lines that they point at.
type excerpts struct{ paint Painter }

func (e excerpts) finding(f finding.Finding) string {
	colour := Red
	if f.Severity == finding.Warning {
		colour = Yellow
	}
	margin := len(strconv.Itoa(PlaceOf(f.Range).Line))
	for _, related := range f.Related {
		margin = max(margin, len(strconv.Itoa(PlaceOf(related.Range).Line)))
	}
	var out strings.Builder
	gutter := func(left, mark, text string) {
		out.WriteString(strings.TrimRight(e.paint(Blue, fmt.Sprintf("%*s%s", margin, left, mark))+" "+text, " ") + "\n")
	}
	show := func(at lang.Range, arrow string, colour Colour, underline, label string) {
		if at.Source == nil {
			return
		}
		place := PlaceOf(at)
		before, marked, after := window(at)
		gutter("", arrow, Safe(place.String()))
		gutter(strconv.Itoa(place.Line), " |", before+marked+after)
		marks := strings.Repeat(underline, max(1, uniseg.StringWidth(marked)))
		gutter("", " |", strings.Repeat(" ", uniseg.StringWidth(before))+e.paint(colour, strings.TrimSpace(marks+" "+Safe(label))))
	}
	out.WriteString(e.paint(colour, fmt.Sprintf("%s[%s]", f.Severity, f.Code)) + e.paint(Bold, ": "+Safe(f.Message)) + "\n")
	show(f.Range, "-->", colour, "^", "")
	for _, related := range f.Related {
		show(related.Range, ":::", Blue, "-", related.Message)
	}
	for _, note := range notes(f) {
		gutter("", " =", e.paint(Bold, note[0]+":")+" "+Safe(note[1]))
	}
	return out.String()
}

// window returns the first line of a range, fit to be shown, in three parts around the range.
func window(at lang.Range) (before, marked, after string) {
	line := at.Source.Line(at.Position().Line)
	text := line.Text()
	start, end := min(at.Start-line.Start, len(text)), min(at.End-line.Start, len(text))
	left := 0
	if len(text) > windowWidth && start > windowWidth/2 {
		left = runeStart(text, start-windowLead)
	}
	right := runeStart(text, min(len(text), left+windowWidth))
	end = min(end, right)
	visible := func(part string) string { return Safe(strings.ReplaceAll(part, "\t", "    ")) }
	before, marked, after = visible(strings.TrimPrefix(text[left:start], "\ufeff")), visible(text[start:end]), visible(text[end:right])
	if left > 0 {
		before = "…" + before
	}
	if right < len(text) {
		after += "…"
	}
	return before, marked, after
}

func runeStart(text string, offset int) int {
	for back := 0; back < utf8.UTFMax-1 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}
