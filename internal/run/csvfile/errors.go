package csvfile

import (
	"fmt"
	"slices"
	"strings"
)

// Cause sorts the errors that have a remedy among the options.
type Cause int

// The causes.
const (
	Malformed Cause = iota
	WrongEncoding
	UndeclaredTotals
	// UnsettledReading means that a column's cells do not settle its decimal mark or the order of its dates.
	UnsettledReading
)

// Error is a fault in a file's content.
type Error struct {
	File  string
	Line  int
	Cause Cause
	// Column is the wanted column whose reading is unsettled.
	Column string
	// Problem may quote the file. Remedy does not, and may be empty.
	Problem, Remedy string

	redactedProblem string
}

// content is text that comes from the file, spelled as an error shows it.
type content string

// hidden stands for content in a redacted error.
const hidden = "(not shown)"

func quoted(text string) content { return content(fmt.Sprintf("%.64q", text)) }

// newError formats a problem. Whatever comes from the file must be an argument of type content.
func newError(file string, line int, format string, args ...any) *Error {
	redacted := slices.Clone(args)
	for i, arg := range args {
		if _, isContent := arg.(content); isContent {
			redacted[i] = hidden
		}
	}
	return &Error{
		File: file, Line: line,
		Problem: fmt.Sprintf(format, args...), redactedProblem: fmt.Sprintf(format, redacted...),
	}
}

func (e *Error) advise(cause Cause, format string, args ...any) *Error {
	e.Cause, e.Remedy = cause, fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.spell(e.Problem) }

// Redacted gives the place and the cause, and no cell or heading: the row may be one that the target must not see.
func (e *Error) Redacted() string { return e.spell(e.redactedProblem) }

func (e *Error) spell(problem string) string {
	text := fmt.Sprintf("%s:%d: %s", e.File, e.Line, problem)
	if e.Remedy != "" {
		text += "; " + e.Remedy
	}
	return text
}

func quoteAll(names []string) string {
	const most = 20
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, string(quoted(name)))
	}
	if len(names) > most {
		list = append(list, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(list, ", ")
}
