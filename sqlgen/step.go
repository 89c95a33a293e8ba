package sqlgen

import (
	"strings"

	"gatec/sqlgen/sql"
)

// Step is a few statements with one purpose.
type Step struct {
	// Purpose stands above the statements as a comment, and may have several lines.
	Purpose    string
	Statements []string

	// onlyIf is a condition without which the statements do nothing: see Needed.
	onlyIf sql.Cond
	// makes lists the scratch tables that the statements leave.
	makes []sql.Name
}

func step(purpose string, statements ...string) Step {
	return Step{Purpose: purpose, Statements: statements}
}

func (s Step) then(statements ...string) Step {
	s.Statements = append(s.Statements, statements...)
	return s
}

func (s Step) needs(condition sql.Cond) Step {
	s.onlyIf = condition
	return s
}

func scratchesOf(steps []Step) (names []sql.Name) {
	for _, s := range steps {
		names = append(names, s.makes...)
	}
	return names
}

// Needed is a query for one row that says of each step whether it has anything to do, for an engine on which a
// statement is slow even if it has not. It reports false if no step can tell.
func Needed(steps []Step) (query string, canTell bool) {
	flags := each(steps, func(s Step) sql.Value {
		canTell = canTell || !s.onlyIf.IsTrue()
		return sql.Flag(s.onlyIf)
	})
	if !canTell {
		return "", false
	}
	return sql.Select{Columns: sql.Unnamed(flags...)}.String(), true
}

// Script lays out steps as the text of a file. A step with no purpose goes on from the one before.
func Script(header string, steps ...Step) string {
	var text strings.Builder
	const roomForMarks = 16
	size := len(header) + 2*roomForMarks
	for _, s := range steps {
		size += len(s.Purpose) + roomForMarks
		for _, statement := range s.Statements {
			size += len(statement) + len(";\n")
		}
	}
	text.Grow(size)
	writeComment := func(lines string) {
		for line := range strings.Lines(lines) {
			text.WriteString(strings.TrimRight(sql.Comment(line), " "))
			text.WriteByte('\n')
		}
	}
	writeComment(header)
	isFirst := true
	for _, s := range steps {
		if len(s.Statements) == 0 {
			continue
		}
		if isFirst || s.Purpose != "" {
			text.WriteByte('\n')
		}
		isFirst = false
		writeComment(strings.TrimSpace(s.Purpose))
		for _, statement := range s.Statements {
			text.WriteString(statement)
			text.WriteString(";\n")
		}
	}
	return text.String()
}
