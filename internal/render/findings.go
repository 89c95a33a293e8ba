package render

import (
	"io"
	"strings"

	"gatec/compiler/finding"
)

// Format is a value of --format.
type Format string

// The formats. Every command has the first two.
const (
	Text     Format = "text"
	JSONText Format = "json"
	GitHub   Format = "github"
	SARIF    Format = "sarif"
	JUnit    Format = "junit"
	Markdown Format = "markdown"
)

// Report is the result of a lint.
type Report struct {
	Findings []finding.Finding
	// Feeds names the feeds that were checked, for formats that list those that passed.
	Feeds []string
	// Strict is set if warnings count as failures.
	Strict bool
	// Version is that of gatec.
	Version string
}

// Write writes the findings in a format. Any format that is not one of lint's gives text.
func (r Report) Write(w io.Writer, format Format) error {
	switch format {
	case JSONText:
		return findingsAsJSON(w, r.Findings)
	case GitHub:
		return findingsForGitHub(w, r.Findings)
	case SARIF:
		return r.writeSARIF(w)
	case JUnit:
		return r.writeJUnit(w)
	default:
		var out strings.Builder
		for _, f := range r.Findings {
			out.WriteString(excerpts{PainterFor(w)}.finding(f) + "\n")
		}
		_, err := io.WriteString(w, out.String())
		return err
	}
}

// Summary counts the findings in one line.
func (r Report) Summary() string {
	errors := 0
	for _, f := range r.Findings {
		if f.Severity == finding.Error {
			errors++
		}
	}
	return Count(len(r.Feeds), "feed") + " checked: " + Count(errors, "error") + ", " + Count(len(r.Findings)-errors, "warning")
}

// notes returns what follows a finding's message, a line each.
func notes(f finding.Finding) (lines [][2]string) {
	const longestExample = 400
	if len(f.Example) > 0 {
		lines = append(lines, [2]string{"example", Shorten(Row(f.Example).String(), longestExample)})
	}
	if f.Help != "" {
		lines = append(lines, [2]string{"help", f.Help})
	}
	return lines
}

// details returns a finding as lines of plain text, for formats that show its place themselves.
func details(f finding.Finding) string {
	text := Safe(f.Message)
	for _, related := range f.Related {
		text += "\n" + Safe(PlaceOf(related.Range).String()+": "+related.Message)
	}
	for _, note := range notes(f) {
		text += "\n" + note[0] + ": " + Safe(note[1])
	}
	return text
}
