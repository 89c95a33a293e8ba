package drift

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gatec/internal/render"
)

// What a person reads is cut short. JSON has all of it.
const mostValuesShown = 300

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	paint := render.PainterFor(w)
	var out strings.Builder
	drifting := 0
	for _, f := range r.Feeds {
		status := paint(render.Green, "in sync")
		if f.Drift {
			status = paint(render.Red, "drift")
			drifting++
		}
		fmt.Fprintf(&out, "%s: %s\n", paint(render.Bold, render.Safe(f.Name)), status)
		for line := range strings.Lines(f.text()) {
			out.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
		}
		out.WriteString("\n")
	}
	_, err := fmt.Fprintf(w, "%s%s checked: %d with drift\n", &out, render.Count(len(r.Feeds), "feed"), drifting)
	return err
}

func (s State) text() string {
	switch s {
	case Gap:
		return "GAP (trapped)"
	case Overlap:
		return "OVERLAP (lost)"
	case Pending:
		return "pending (trapped)"
	default:
		return string(s)
	}
}

func (f *Feed) text() string {
	var parts []string
	for _, column := range f.Columns {
		parts = append(parts, column.text())
	}
	// One column whose values each go one way has said it all.
	if settled := len(f.Columns) == 1 && !slices.ContainsFunc(f.Columns[0].Values, func(v Value) bool { return len(v.States) > 1 }); !settled && len(f.Cases) > 0 {
		var rows [][]string
		for _, c := range f.Cases {
			rows = append(rows, []string{c.State.text(), render.Shorten(c.Where, render.LongestShown)})
		}
		if f.MoreCases {
			rows = append(rows, []string{"…", "there are more cases"})
		}
		parts = append(parts, table([]string{"result", "rows"}, rows))
	}
	if len(f.Problems) > 0 {
		var problems strings.Builder
		for _, problem := range f.Problems {
			problems.WriteString(render.Safe(problem) + "\n")
		}
		parts = append(parts, problems.String())
	}
	if f.Live != nil {
		parts = append(parts, f.Live.text(len(f.Findings) > 0))
	}
	if len(f.Findings) > 0 {
		var findings strings.Builder
		_ = render.Report{Findings: f.Findings}.Write(&findings, render.Text) // A Builder never fails.
		parts = append(parts, strings.TrimSuffix(findings.String(), "\n"))
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n")
}

func (c Column) text() string {
	var rows [][]string
	hidden := 0
	for _, v := range c.Values {
		if len(c.Values) > mostValuesShown && !slices.ContainsFunc(v.States, State.isDrift) {
			hidden++
			continue
		}
		var results []string
		for _, state := range v.States {
			results = append(results, state.text())
		}
		rows = append(rows, []string{render.Shorten(v.Value.String(), render.LongestShown), v.Exclude.text(), v.Include.text(), strings.Join(results, " or ")})
	}
	text := table([]string{c.Name, "exclude", "include", "result"}, rows)
	if hidden > 0 {
		text += render.Count(hidden, "value") + " in sync, which --format json lists\n"
	}
	return text
}

func (s Share) text() string { return map[Share]string{All: "yes", Some: "some", None: "-"}[s] }

func table(header []string, rows [][]string) string {
	var out strings.Builder
	_ = render.Table(&out, header, rows) // A Builder never fails.
	return out.String()
}
