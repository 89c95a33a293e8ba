package compiler

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"gatec/compiler/finding"
	"gatec/lang"
)

func (f FileFormat) noun() string {
	switch f {
	case FixedFormat:
		return "a fixed-width file"
	case ParquetFormat:
		return "a Parquet file"
	default:
		return "a CSV file"
	}
}

// has reports whether a layout in the format may hold a statement.
func (f FileFormat) has(keyword string) bool {
	switch keyword {
	case "delimiter", "headings", "formulas":
		return f == CSVFormat
	case "null", "newline", "header", "trailer", "group":
		return f != ParquetFormat
	default:
		return true
	}
}

// allows reports a statement that the file's format has no use for.
func (l *layoutCompiler) allows(s lang.Statement, keyword string) bool {
	format := l.layout.Format
	if format.has(keyword) {
		return true
	}
	p := l.errorf(keywordOf(s, keyword), finding.Type, "%s takes no %s", format.noun(), quote(keyword)).help("remove this")
	if format == FixedFormat && keyword != "formulas" {
		p.help("remove this; a `text` field or a `header` can hold any constant")
	}
	return false
}

func (l *layoutCompiler) options() {
	extension := l.format()
	layout := l.layout
	switch layout.Format {
	case CSVFormat:
		layout.Delimiter, layout.Headings, layout.HoldsFormulas = ",", true, true
		layout.LineEnd = "\r\n" // as RFC 4180 has it
	case FixedFormat:
		layout.LineEnd = "\n"
	}
	for _, statement := range l.target.Statements {
		switch s := statement.(type) {
		case *lang.Option:
			if l.first(l.given, s, s.Name) && l.allows(s, s.Name) {
				l.textOption(s)
			}
		case *lang.Choice:
			if s.Name != "format" && l.first(l.given, s, s.Name) && l.allows(s, s.Name) {
				l.choice(s)
			}
		}
	}
	if extension == ".tsv" && layout.Format == CSVFormat && layout.Delimiter != "\t" {
		l.errorf(l.target.File, finding.Type, "this path ends in .tsv, and the file's delimiter is no tab").
			help("add `delimiter \"\\t\"` to the layout, or end the path in .csv")
	}
	marker := layout.NullMarker
	if BreaksRecord(marker) || marker == `\.` || layout.Format == CSVFormat && strings.ContainsAny(marker, `"`+layout.Delimiter) {
		l.errorAt(l.given["null"], finding.Type, "this null marker would need quotes, which make it a string").
			help(`write it like "NULL" or "\\N"`)
	}
}

func (l *layoutCompiler) textOption(s *lang.Option) {
	text := s.Value.Value
	switch {
	case s.Name == "null":
		l.layout.NullMarker = text
	case utf8.RuneCountInString(text) != 1 || !utf8.ValidString(text) || strings.ContainsAny(text, "\"\r\n\x00"):
		l.errorAt(l.given[s.Name], finding.Type, "a delimiter is one character, and not a quote or a line break").
			help(`write it like ";" or "\t"`)
	default:
		l.layout.Delimiter = text
	}
}

func (l *layoutCompiler) choice(s *lang.Choice) {
	layout := l.layout
	switch s.Name {
	case "headings":
		layout.Headings = l.oneOf(s, "on", "off") == "on"
	case "formulas":
		layout.HoldsFormulas, layout.EscapesFormulas = false, l.oneOf(s, "keep", "escape") == "escape"
	case "updates":
		layout.HoldsUpdates = l.oneOf(s, "resend", "hold") == "hold"
	case "newline":
		layout.LineEnd = "\n"
		if l.oneOf(s, "crlf", "lf") == "crlf" {
			layout.LineEnd = "\r\n"
		}
	}
}

// oneOf reads a choice between words. It gives the first in place of one that is wrong.
func (l *layoutCompiler) oneOf(s *lang.Choice, words ...string) string {
	if slices.Contains(words, s.Value.Text) {
		return s.Value.Text
	}
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, quote(word))
	}
	l.errorf(s.Value, finding.Undefined, "there is no %s", quote(s.Name+" "+s.Value.Text)).
		help("write %s", lang.Alternatives(quoted)).suggest(s.Value.Text, slices.Values(words), lang.QuoteName)
	return words[0]
}

// format takes the file's format from the `format` statement, or else from the path.
// It returns the path's extension, in lower case and without .gz.
func (l *layoutCompiler) format() (extension string) {
	layout, file := l.layout, l.target.File
	name, isGzip := strings.CutSuffix(strings.ToLower(file.Value), ".gz")
	extension = path.Ext(name)
	fitting := formatsOf(extension)
	*layout = Layout{Format: CSVFormat, Gzip: isGzip}
	if len(fitting) > 0 {
		layout.Format = fitting[0]
	}
	for _, statement := range l.target.Statements {
		if s, ok := statement.(*lang.Choice); ok && s.Name == "format" && l.first(l.given, s, s.Name) {
			layout.Format = FileFormat(l.oneOf(s, string(CSVFormat), string(FixedFormat), string(ParquetFormat)))
		}
	}
	switch {
	case len(fitting) == 0:
		l.errorf(file, finding.Type, "this path ends in %s, which gatec does not write", extension).
			help("end it in .csv, .txt or .parquet; .gz after .csv or .txt compresses the file")
	case !slices.Contains(fitting, layout.Format):
		l.errorf(file, finding.Type, "this path ends in %s, and names %s", extension, layout.Format.noun()).
			see(l.given["format"], "the format is chosen here").
			help("end it in %s, or remove the `format` statement", layout.Format.usualExtension())
	case layout.Format == ParquetFormat && isGzip:
		l.errorf(file, finding.Type, "a Parquet file is compressed inside, and its readers take no .gz").help("remove .gz")
	}
	return extension
}

// formatsOf lists the formats that a receiver could expect of an extension, with the default first.
func formatsOf(extension string) []FileFormat {
	switch extension {
	case ".csv", ".tsv":
		return []FileFormat{CSVFormat}
	case ".txt":
		return []FileFormat{CSVFormat, FixedFormat}
	case ".parquet", ".parq":
		return []FileFormat{ParquetFormat}
	case ".json", ".jsonl", ".ndjson", ".xml", ".html", ".pdf", ".xls", ".xlsx", ".ods", ".avro", ".orc", ".arrow", ".feather",
		".zip", ".7z", ".tar", ".tgz", ".gz", ".gzip", ".bz2", ".xz", ".zst", ".lz4", ".snappy", ".gpg", ".pgp":
		return nil
	default:
		return []FileFormat{CSVFormat, FixedFormat, ParquetFormat}
	}
}

func (f FileFormat) usualExtension() string {
	if f == FixedFormat {
		return ".txt"
	}
	return "." + string(f)
}
