package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// unified compares two texts whose lines all end in a line feed.
func unified(name, before, after string) string {
	const context = 3
	lines := markedLines(before, after)
	var out strings.Builder
	fmt.Fprintf(&out, "--- a/%s\n+++ b/%[1]s\n", name)
	oldLine, newLine := 1, 1
	var end int
	for start := 0; start < len(lines); start = end {
		shown := func(i int) bool {
			return slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)], func(line string) bool { return line[0] != ' ' })
		}
		oldCount, newCount := 0, 0
		for end = start; end < len(lines) && shown(end) == shown(start); end++ {
			if lines[end][0] != '+' {
				oldCount++
			}
			if lines[end][0] != '-' {
				newCount++
			}
		}
		if shown(start) {
			fmt.Fprintf(&out, "@@ -%s +%s @@\n%s", hunkRange(oldLine, oldCount), hunkRange(newLine, newCount), strings.Join(lines[start:end], ""))
		}
		oldLine, newLine = oldLine+oldCount, newLine+newCount
	}
	return out.String()
}

// markedLines returns the lines of both texts, each after its space, minus or plus.
func markedLines(before, after string) (lines []string) {
	// The library numbers lines with runes, and has no more of those.
	const mostLines, mostUntimedLines = 1_000_000, 20_000
	edits := []diffmatchpatch.Diff{{Type: diffmatchpatch.DiffDelete, Text: before}, {Type: diffmatchpatch.DiffInsert, Text: after}}
	if strings.Count(before, "\n")+strings.Count(after, "\n") < mostLines {
		differ := diffmatchpatch.New()
		a, b, texts := differ.DiffLinesToRunes(before, after)
		// With a time limit the result would depend on the machine, so only a large change gets one.
		if len(a)+len(b) < mostUntimedLines {
			differ.DiffTimeout = 0
		}
		edits = differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), texts)
	}
	marks := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffEqual: " ", diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffInsert: "+"}
	for _, edit := range edits {
		for line := range strings.Lines(edit.Text) {
			lines = append(lines, marks[edit.Type]+line)
		}
	}
	return lines
}

// hunkRange names an empty range by the line before it.
func hunkRange(line, count int) string {
	if count == 0 {
		line--
	}
	return fmt.Sprint(line, ",", count)
}
