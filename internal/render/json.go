package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

// JSON writes an indented document. Characters that a terminal would obey are escaped, which changes no value.
func JSON[T any](w io.Writer, document T) error {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r == '\n' || !unsafe(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// Cell is a value. In JSON an int or a bool is JSON's own, null is null, and all else is a string.
type Cell finding.Cell

// MarshalJSON implements json.Marshaler.
func (c Cell) MarshalJSON() ([]byte, error) { return []byte(c.json()), nil }

func (c Cell) json() string {
	if kind := c.Type.Kind; c.Value.State == value.Null || c.Value.State == value.Valid && (kind == value.Int || kind == value.Bool) {
		return c.String()
	}
	return jsonString(c.Value.Text)
}

func (c Cell) String() string { return Value(c.Type, c.Value) }

// Row is an example row. In JSON it is an object of Cells.
type Row []finding.Cell

// MarshalJSON keeps the order of the columns.
func (r Row) MarshalJSON() ([]byte, error) {
	members := make([]string, len(r))
	for i, cell := range r {
		members[i] = jsonString(cell.Column) + ":" + Cell(cell).json()
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // Any string can be encoded.
	return string(encoded)
}

// String writes the row as a `test` block does.
func (r Row) String() string {
	cells := make([]string, len(r))
	for i, cell := range r {
		cells[i] = lang.QuoteName(cell.Column) + " = " + Value(cell.Type, cell.Value)
	}
	return strings.Join(cells, ", ")
}

// Place is where a range of a spec lies. Its end is the position after its last character.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// PlaceOf returns the zero Place for a range that points nowhere.
func PlaceOf(r lang.Range) Place {
	if r.Source == nil {
		return Place{}
	}
	start, end := r.Position(), r.Source.Position(r.End)
	return Place{r.Source.Path, start.Line, start.Column, end.Line, end.Column}
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

type jsonFinding struct {
	Code     finding.Code     `json:"code"`
	Severity finding.Severity `json:"severity"`
	Feed     string           `json:"feed"`
	Place
	Message string        `json:"message"`
	Where   string        `json:"where,omitempty"`
	Example Row           `json:"example,omitzero"`
	Help    string        `json:"help,omitempty"`
	Related []jsonRelated `json:"related,omitempty"`
}

type jsonRelated struct {
	Place
	Message string `json:"message"`
}

func findingsAsJSON(w io.Writer, findings []finding.Finding) error {
	return JSON(w, map[string][]jsonFinding{"findings": jsonFindings(findings)})
}

// Findings are a part of another document. In JSON they have the fields of lint's.
type Findings []finding.Finding

// MarshalJSON implements json.Marshaler.
func (f Findings) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := JSON(&out, jsonFindings(f))
	return out.Bytes(), err
}

func jsonFindings(findings []finding.Finding) []jsonFinding {
	list := make([]jsonFinding, len(findings))
	for i, f := range findings {
		list[i] = jsonFinding{f.Code, f.Severity, f.Feed, PlaceOf(f.Range), f.Message, f.Where, f.Example, f.Help, nil}
		for _, related := range f.Related {
			list[i].Related = append(list[i].Related, jsonRelated{PlaceOf(related.Range), related.Message})
		}
	}
	return list
}
