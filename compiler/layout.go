package compiler

import (
	"slices"
	"strings"
	"unicode"

	"gatec/compiler/finding"
	"gatec/lang"
)

// FileFormat is how a file holds its rows, named by the word after `format`.
type FileFormat string

// The formats.
const (
	CSVFormat     FileFormat = "csv"
	FixedFormat   FileFormat = "fixed"
	ParquetFormat FileFormat = "parquet"
)

// Layout is how a file extract spells its rows. Every default is filled in.
type Layout struct {
	Format FileFormat
	// Gzip is set if the path ends in .gz.
	Gzip bool
	// Delimiter is empty unless the file is CSV.
	Delimiter           string
	NullMarker, LineEnd string
	// Headings is set when a line of names stands above the rows.
	Headings          bool
	Headers, Trailers []Record
	Row               Record
	// GroupBy has the columns that the rows are in order of before their key.
	GroupBy []*Column
	// GroupHeaders and GroupTrailers stand around each run of rows that agree in GroupBy.
	GroupHeaders, GroupTrailers []Record
	// HoldsFormulas is set when the built-in rule `formula` quarantines text that a spreadsheet would run.
	HoldsFormulas bool
	// EscapesFormulas is set by `formulas escape`, which puts an apostrophe before such text.
	EscapesFormulas bool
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

// Frame is the fields of all headers and trailers, of the file and of its groups.
func (l *Layout) Frame() Record {
	return slices.Concat(slices.Concat(l.Headers, l.GroupHeaders, l.GroupTrailers, l.Trailers)...)
}

// Shown lists the columns whose values stand in the file, in a row's record or in its group's headers and trailers.
func (l *Layout) Shown() []*Column {
	isFigure := func(f Field) bool { return f.Kind != ColumnField }
	return slices.DeleteFunc(slices.Concat(l.Row, l.Frame()), isFigure).Columns()
}

// layoutCompiler checks the block of a file's `target`.
type layoutCompiler struct {
	*feedCompiler
	layout *Layout
	target *lang.Target
	// given has the keyword of each statement in the block that may stand only once.
	given map[string]lang.Range
}

func (l *layoutCompiler) isGiven(keyword string) bool { return l.given[keyword].Source != nil }

// layout needs the feed's columns and options.
func (f *feedCompiler) layout() {
	i := slices.IndexFunc(f.syntax.Statements, func(s lang.Statement) bool { _, ok := s.(*lang.Target); return ok })
	if i < 0 {
		return
	}
	target := f.syntax.Statements[i].(*lang.Target)
	if target.File == nil {
		if target.Block.End > 0 {
			f.errorf(target.Block.Extent, finding.Type, "only a file has a layout").
				help("write `target CONNECTION: file \"PATH\" { … }`, or remove the block")
		}
		return
	}
	l := layoutCompiler{f, &f.feed.Target.File.Layout, target, map[string]lang.Range{}}
	l.options()
	l.records()
	if target.Damaged {
		return
	}
	if !l.isGiven("record") {
		l.defaultRecord()
	}
	l.checkLoneField()
	l.checkParquetNames()
	l.checkGroupFields()
	l.checkUpdates()
}

func (l *layoutCompiler) records() {
	for _, statement := range l.target.Statements {
		switch s := statement.(type) {
		case *lang.GroupBy:
			if l.first(l.given, s, "group") && l.allows(s, "group") {
				l.group(s)
			}
		case *lang.Record:
			if s.Kind != "record" {
				l.frame(s, &l.layout.Headers, &l.layout.Trailers)
			} else if l.first(l.given, s, s.Kind) {
				l.layout.Row = l.record(l.layout, s)
			}
		}
	}
}

func (l *layoutCompiler) frame(s *lang.Record, headers, trailers *[]Record) {
	switch {
	case !l.allows(s, s.Kind):
	case s.Kind == "header":
		*headers = append(*headers, l.record(l.layout, s))
	default:
		*trailers = append(*trailers, l.record(l.layout, s))
	}
}

func (l *layoutCompiler) defaultRecord() {
	if l.layout.Format == FixedFormat {
		l.errorAt(l.given["format"], finding.Undefined, "a fixed-width file needs a `record`").
			help("add `record { field COLUMN width 10 … }`")
		return
	}
	for _, c := range l.feed.Visible() {
		l.layout.Row = append(l.layout.Row, newField(ColumnField, c, c.Range))
	}
}

func (l *layoutCompiler) checkLoneField() {
	row := l.layout.Row
	if l.layout.Format != CSVFormat || l.layout.NullMarker != "" || len(row) != 1 || !l.isGiven("record") {
		return
	}
	if c := row[0].Column; c != nil && c.Nullable && !slices.Contains(l.feed.Key, c) {
		l.errorAt(row[0].Range, finding.Type, "a null in a file of one field would be an empty line, which most readers skip").
			help("add a marker, like `null \"NULL\"`, or another field")
	}
}

// checkParquetNames ignores letter case, as most readers of Parquet do.
func (l *layoutCompiler) checkParquetNames() {
	if l.layout.Format != ParquetFormat {
		return
	}
	named := map[string]lang.Range{}
	for _, field := range l.layout.Row {
		name := strings.ToLower(field.Heading)
		if first, repeated := named[name]; repeated {
			l.duplicate(field.Range, first, "column "+quote(field.Heading)).help("give one of the two another name, with `as \"NAME\"`")
		} else if name == "" {
			l.errorAt(field.Range, finding.Type, "a column of a Parquet file needs a name")
		}
		named[name] = field.Range
	}
}

// checkUpdates finds a file of changes whose receiver would take a changed row for a new one.
func (l *layoutCompiler) checkUpdates() {
	switch {
	case l.syntax.Damaged:
	case !l.feed.Incremental && l.isGiven("updates"):
		l.errorAt(l.given["updates"], finding.Undefined, "`updates` needs `incremental`").
			help("add `incremental`, or remove this statement: a full file has every live row each time")
	case l.feed.Incremental && !l.isGiven("updates") && !l.layout.Row.Has(OperationField):
		l.errorAt(l.feed.Target.Range, finding.Undefined, "this file of changes would send a changed row again, looking like a new one").
			see(l.stated["incremental"], "the feed is incremental").
			help("add `operation` to the record, which also sends deletes; or add to the layout `updates hold`, to quarantine " +
				"a change to a row that was sent, or `updates resend`, if the receiver replaces rows by their key (as before)")
	}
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

// The built-in rules that a layout turns on.
const (
	FormulaRule = "formula"
	UpdateRule  = "update"
)

// hasRule reports whether the layout turns a built-in rule on. The target of a table is nil, and has none.
func (t *FileTarget) hasRule(name string) bool {
	return t != nil && (name == FormulaRule && t.Layout.HoldsFormulas || name == UpdateRule && t.Layout.HoldsUpdates)
}
