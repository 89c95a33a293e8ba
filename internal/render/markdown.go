package render

import "strings"

// MarkdownCode writes text as a code span, in which no link, tag or mention is live. It is not for the cells of a table.
func MarkdownCode(text string) string {
	text = Safe(text)
	fence := fenceFor(text, 1)
	// Markdown drops one space from each end, if both have one.
	if text == "" || strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") {
		text = " " + text + " "
	}
	return fence + text + fence
}

// MarkdownBlock writes lines as a fenced block of code.
func MarkdownBlock(language, lines string) string {
	fence := fenceFor(lines, 3)
	return fence + language + "\n" + strings.TrimSuffix(SafeLines(lines), "\n") + "\n" + fence + "\n"
}

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
