package compiler

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatec/compiler/finding"
	"gatec/lang"
)

// Layout is how a file extract spells its rows. Every default is filled in.
type Layout struct {
	// Fixed is set for fixed width. The file is otherwise CSV.
	Fixed bool
	// Delimiter is empty in a fixed-width file.
	Delimiter           string
	NullMarker, LineEnd string
	// Headings is set when a line of names stands above the rows.
	Headings          bool
	Headers, Trailers []Record
	Row               Record
	// GroupBy has the columns that the rows are in order of before their key.
	GroupBy []*Column
	// HoldsFormulas is set when the built-in rule `formula` quarantines text that a spreadsheet would run.
	HoldsFormulas bool
	// HoldsUpdates is set by `updates hold`, which quarantines a change to a row that has been sent.
	HoldsUpdates bool
}

// Record is the fields of one line.
type Record []Field

// Has reports whether the record has a field of any of the kinds.
func (r Record) Has(kinds ...FieldKind) bool {
	return slices.ContainsFunc(r, func(f Field) bool { return slices.Contains(kinds, f.Kind) })
}

// Columns lists those whose values the record shows, each once.
func (r Record) Columns() (columns []*Column) {
	for _, field := range r {
		if field.Column != nil && !slices.Contains(columns, field.Column) {
			columns = append(columns, field.Column)
		}
	}
	return columns
}

// Frame is the fields of all headers and trailers.
func (l *Layout) Frame() Record { return slices.Concat(slices.Concat(l.Headers, l.Trailers)...) }

// layout checks the block of a `target`, once the feed's columns and options are known.
func (f *feedCompiler) layout() {
	i := slices.IndexFunc(f.syntax.Statements, func(s lang.Statement) bool { _, ok := s.(*lang.Target); return ok })
	if i < 0 {
		return
	}
	target := f.syntax.Statements[i].(*lang.Target)
	if target.File == nil {
		if target.Block.End > 0 {
			f.errorf(target.Block.Extent, finding.Type, "only a file has a layout").help("write `target CONNECTION: file \"PATH\" { … }`, or remove the block")
		}
		return
	}
	layout, stated := &f.feed.Target.File.Layout, map[string]lang.Range{}
	f.layoutOptions(layout, target.Statements, stated)
	for _, statement := range target.Statements {
		switch s, ok := statement.(*lang.Record); {
		case !ok:
		case s.Kind == "header":
			layout.Headers = append(layout.Headers, f.record(layout, s))
		case s.Kind == "trailer":
			layout.Trailers = append(layout.Trailers, f.record(layout, s))
		case f.first(stated, s, s.Kind):
			layout.Row = f.record(layout, s)
		}
	}
	switch {
	case stated["record"].Source != nil, target.Damaged:
	case layout.Fixed:
		f.errorAt(stated["format"], finding.Undefined, "a fixed-width file needs a `record`").help("add `record { field COLUMN width 10 … }`")
	default:
		for _, c := range f.feed.Columns {
			layout.Row = append(layout.Row, newField(ColumnField, c, c.Range))
		}
	}
	if row := layout.Row; !layout.Fixed && layout.NullMarker == "" && len(row) == 1 && stated["record"].Source != nil &&
		row[0].Column != nil && row[0].Column.Nullable && !slices.Contains(f.feed.Key, row[0].Column) {
		f.errorAt(row[0].Range, finding.Type, "a null in a file of one field would be an empty line, which most readers skip").
			help("add a marker, like `null \"NULL\"`, or another field")
	}
}

func (f *feedCompiler) layoutOptions(layout *Layout, statements []lang.Statement, stated map[string]lang.Range) {
	*layout = Layout{Delimiter: ",", Headings: true}
	for _, statement := range statements {
		switch s := statement.(type) {
		case *lang.Option:
			if f.first(stated, s, s.Name) && s.Name == "null" {
				layout.NullMarker = s.Value.Value
			} else if s.Name == "delimiter" {
				layout.Delimiter = s.Value.Value
			}
		case *lang.Choice:
			switch f.first(stated, s, s.Name); s.Name {
			case "format":
				layout.Fixed = f.isFirstOf(s, "fixed", "csv")
			case "headings":
				layout.Headings = f.isFirstOf(s, "on", "off")
			default:
				if layout.LineEnd = "\n"; f.isFirstOf(s, "crlf", "lf") {
					layout.LineEnd = "\r\n"
				}
			}
		}
	}
	lineEnd := "\r\n" // as RFC 4180 has it
	if layout.Fixed {
		for _, word := range []string{"delimiter", "headings"} {
			if at := stated[word]; at.Source != nil {
				f.errorAt(at, finding.Type, "a fixed-width file has no %s", word).help("remove this; a `text` field or a `header` can hold any constant")
			}
		}
		layout.Delimiter, layout.Headings, lineEnd = "", false, "\n"
	} else if utf8.RuneCountInString(layout.Delimiter) != 1 || !utf8.ValidString(layout.Delimiter) || strings.ContainsAny(layout.Delimiter, "\"\r\n\x00") {
		f.errorAt(stated["delimiter"], finding.Type, "a delimiter is one character, and not a quote or a line break").help(`write it like ";" or "\t"`)
		layout.Delimiter = ","
	}
	if layout.LineEnd == "" {
		layout.LineEnd = lineEnd
	}
	if marker := layout.NullMarker; BreaksRecord(marker) || marker == `\.` || !layout.Fixed && strings.ContainsAny(marker, `"`+layout.Delimiter) {
		f.errorAt(stated["null"], finding.Type, "this null marker would need quotes, which make it a string").help(`write it like "NULL" or "\\N"`)
	}
}

// isFirstOf reads a choice between two words.
func (f *feedCompiler) isFirstOf(s *lang.Choice, words ...string) bool {
	if !slices.Contains(words, s.Value.Text) {
		f.errorf(s.Value, finding.Undefined, "there is no %s", quote(s.Name+" "+s.Value.Text)).
			help("write `%s` or `%s`", words[0], words[1]).suggest(s.Value.Text, slices.Values(words), lang.QuoteName)
	}
	return s.Value.Text == words[0]
}

func (f *feedCompiler) record(layout *Layout, s *lang.Record) (record Record) {
	if len(s.Statements) == 0 && !s.Damaged {
		f.errorf(keywordOf(s, s.Kind), finding.Undefined, "this %s has no fields", s.Kind).help("add some, or remove it")
	}
	for _, statement := range s.Statements {
		if field, ok := f.field(layout, statement.(*lang.Field)); ok {
			record = append(record, field)
		}
	}
	return record
}

// BreaksRecord reports whether text has a character that some reader of a fixed-width file takes for the end of a line or file.
func BreaksRecord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && unicode.IsControl(r) || r == '\u2028' || r == '\u2029' })
}
