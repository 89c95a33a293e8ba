// Package sqlread reads a hand-written query into a Selection: the tables, the conditions on their rows, and
// whatever else may decide which rows come out.
//
// Each grammar has a real parser, whose tree is turned into one neutral model. Only what is listed there is
// understood: any other expression is Unknown, and any other clause or statement is an Obstacle.
package sqlread

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gatec/lang"
)

// Options say how to read a query.
type Options struct {
	Dialect Dialect
	// Stored is set for a view's definition as a database gave it, followed by those of any views that it reads.
	// Braces are no template there.
	Stored bool
	// IsMain picks the table whose rows the query filters. By default that is the first.
	IsMain func(table []string) bool
	// Has reports whether a table is known to have a column. It places the names that a join leaves unqualified.
	Has func(table []string, column string) bool
	// GuessesTables gives the first table a name that Has cannot place. Selection.Guessed then lists it.
	GuessesTables bool
}

// Error is SQL that cannot be read.
type Error struct {
	lang.Range
	Message string
	// Templated is set if the cause may be a template marker, so that the rendered SQL may be sound.
	Templated bool
}

func (e *Error) Error() string {
	at := e.Position()
	return fmt.Sprintf("%s:%d:%d: %s", e.Source.Path, at.Line, at.Column, e.Message)
}

// Read reads the one query of a file.
func Read(source *lang.Source, options Options) (*Selection, *Error) {
	s := &script{source: source, dialect: options.Dialect, text: source.Text, isStored: options.Stored}
	s.checkText()
	if s.err == nil && !options.Stored {
		s.maskTemplates()
	}
	if s.err == nil {
		s.scan()
	}
	if s.err == nil {
		s.maskParameters()
		s.parse()
	}
	if s.err == nil && s.query == nil {
		s.fail(s.at(0), "there is no query here: write a SELECT, INSERT … SELECT, MERGE, CREATE VIEW or CREATE TABLE … AS")
	}
	if s.err != nil {
		return nil, s.blameTemplate()
	}
	selection := s.flatten(options)
	return selection, s.err
}

// script is a file on its way to a Selection.
type script struct {
	source   *lang.Source
	dialect  Dialect
	isStored bool
	// text is the source with each marker masked by as many bytes, so that the parsers' offsets hold.
	text             string
	tokens, comments []token
	markers          []marker

	query   *query
	writes  []string
	key     []string
	cleared []Table
	// views are those that a stored definition reads.
	views     []view
	obstacles []Obstacle
	err       *Error
}

func (s *script) checkText() {
	if len(s.text) > lang.MaxFileSize {
		s.fail(s.span(0, 0), "the file is larger than 16 MiB")
		return
	}
	for offset, r := range s.text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(s.text[offset:], string(utf8.RuneError)) {
			s.fail(s.span(offset, offset+1),
				"this is not text in UTF-8: save the file as UTF-8, or as UTF-16 with a byte order mark")
			return
		}
	}
}

func (s *script) parse() {
	// The parsers are not ours, and the text is anybody's.
	defer func() {
		if cause := recover(); cause != nil {
			s.fail(s.at(0), fmt.Sprintf("the parser for %s failed on this file: %v", s.dialect.Name, cause))
		}
	}()
	switch s.dialect.grammar {
	case postgresGrammar:
		postgres{s}.parse()
	case mysqlGrammar:
		mysql{s}.parse()
	case tsqlGrammar:
		newTSQL(s).parse()
	}
}

func (s *script) span(start, end int) lang.Range {
	return lang.Range{Source: s.source, Start: start, End: end}
}

// fail keeps the first error.
func (s *script) fail(at lang.Range, message string) {
	if s.err == nil {
		s.err = &Error{Range: at, Message: message}
	}
}

// failNear reports a syntax error at the token that a parser stopped on.
func (s *script) failNear(offset int) {
	if len(s.tokens) == 0 || offset >= s.tokens[len(s.tokens)-1].end {
		s.fail(s.at(offset), "the SQL ends too soon after this")
		return
	}
	const longest = 40
	at := s.at(offset)
	s.fail(at, fmt.Sprintf("syntax error at %.*q, in the grammar of %s", longest, at.Text(), s.dialect.grammar))
}

// found records a statement that selects rows, and the table that it writes, if any.
func (s *script) found(at lang.Range, q *query, writes []string) {
	if s.query != nil && s.isStored {
		s.views = append(s.views, view{writes, q})
		return
	}
	if s.query != nil {
		s.obstruct(at, "a second query", Anything)
		return
	}
	s.query, s.writes = q, writes
	for _, table := range s.cleared {
		if !slices.EqualFunc(table.Name, writes, s.dialect.SameName) {
			s.other(table.Range)
		}
	}
}

// prepares records a statement that drops a table, which is harmless only before the query.
func (s *script) prepares(at lang.Range) {
	if s.query != nil {
		s.other(at)
	}
}

// deletes records a DELETE, which is harmless if it clears the way in the table that the query then writes.
func (s *script) deletes(at lang.Range, table []string, isPlain bool) {
	if s.query != nil || !isPlain {
		s.other(at)
		return
	}
	s.cleared = append(s.cleared, Table{Range: at, Name: table})
}

func (s *script) other(at lang.Range) { s.obstruct(at, "another statement", Anything) }

func (s *script) obstruct(at lang.Range, what string, effect Effect) {
	s.obstacles = append(s.obstacles, Obstacle{at, what, effect})
}
