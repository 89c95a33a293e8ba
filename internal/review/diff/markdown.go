package diff

import (
	"fmt"
	"io"
	"strings"

	"gatec/compiler"
	"gatec/internal/render"
)

// commentSize keeps the output within the 65,536 characters of a comment on GitHub.
const commentSize = 60_000

// WriteMarkdown writes the report as a pull-request comment. Whatever came from a spec is written as code.
func (r Report) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## gatec diff: %s\n", r.summary())
	feeds := r.worthShowing()
	var sections []string
	room := commentSize
	for _, f := range feeds {
		section := f.markdown()
		if len(section) > room {
			break
		}
		sections, room = append(sections, section), room-len(section)
	}
	lock := r.lockMarkdown(room)
	room -= len(lock)
	// The SQL gets only the room that the moves of all feeds leave.
	for i, section := range sections {
		sql := feeds[i].sqlMarkdown()
		if len(sql) > room {
			sql = "\nThe SQL diff is too long to show.\n"
		}
		out.WriteString(section + textIf(len(sql) <= room, sql))
		room -= len(sql)
	}
	out.WriteString(lock)
	if left := len(feeds) - len(sections); left > 0 {
		fmt.Fprintf(&out, "\n**There is no room for %s.** Run `gatec diff` to see them all.\n", render.Count(left, "more feed"))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r Report) lockMarkdown(room int) string {
	if len(r.Lock) == 0 {
		return ""
	}
	heading := "\n### " + code(compiler.LockFile) + "\n\n"
	if block := render.MarkdownBlock("", strings.Join(r.lockLines(), "\n")+"\n"); len(block) <= room {
		return heading + block
	}
	return heading + "Its changes are too long to show.\n"
}

func code(text string) string { return render.MarkdownCode(render.Shorten(text, render.LongestShown)) }

// prose is for notes, which are code only if they may quote a spec.
func prose(text string) string {
	verb, values, _ := strings.Cut(text, " ")
	switch {
	case verb == "gains" || verb == "loses":
		return verb + " " + code(values)
	case strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz ,") == "":
		return text
	default:
		return code(text)
	}
}

func (f *Feed) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s: %s\n\n", code(f.Name), f.Verdict)
	moves, more := f.movesShown()
	for _, move := range moves {
		fmt.Fprintf(&out, "- %s: %s → **%s**%s\n", code(move.rows()), move.From, move.To, f.covered(move))
	}
	if more {
		out.WriteString("- " + moreMovesText + "\n")
	}
	for _, change := range f.Changes {
		fmt.Fprintf(&out, "- %s: %s%s\n", code(change.Subject), change.describe(code, prose, "→"), f.caught(change))
	}
	for _, line := range f.consequences(code) {
		fmt.Fprintf(&out, "- **%s:** %s\n", line[0], line[1])
	}
	return out.String()
}

func (f *Feed) sqlMarkdown() string {
	if len(f.SQL) == 0 {
		return ""
	}
	var files []string
	var diffs strings.Builder
	for _, file := range f.SQL {
		files = append(files, file.File)
		diffs.WriteString(file.Diff)
	}
	return "\n<details><summary>SQL: " + strings.Join(files, ", ") + "</summary>\n\n" +
		render.MarkdownBlock("diff", diffs.String()) + "\n</details>\n"
}
