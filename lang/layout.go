package lang

import "slices"

// The statements of a file's layout.
type (
	// Choice is two words, such as `format fixed`.
	Choice struct {
		Extent
		Name  string `parser:"@Word"`
		Value Name   `parser:"@@"`
	}

	// Record is `header`, `record` or `trailer`, and holds a Field for each statement.
	Record struct {
		Extent
		Kind string `parser:"@Word"`
		Block
	}

	// Field is one place in a record. A `field` or `total` has a Column, and a `text` has Text.
	Field struct {
		Extent
		Kind     string
		Column   Name
		Text     Text
		Settings []Setting
	}
)

// Setting is a word after a field, and whichever argument that word takes.
type Setting struct {
	Extent
	Name   string
	Number Number
	Text   Text
	List   List
}

// Head is the statement without its layout.
func (t *Target) Head() Extent {
	if t.File != nil {
		return Extent{t.Extent.Start, t.File.End}
	}
	return Extent{t.Extent.Start, t.Table.End}
}

// FieldSettings are the words that may follow a field.
var FieldSettings = []string{"width", "left", "right", "pad", "implied", "signed", "format", "values", "as"}

func layoutGrammar(option func(cursor) (Statement, error)) *grammar {
	choice, record := tagged[Choice](), tagged[Record]()
	fields := func(place string, own ...form) *grammar {
		return &grammar{place: place, forms: append(own,
			form{keyword: "text", usage: `text "H" width 2`, parse: parseField},
			form{keyword: "batch", usage: `batch width 6 pad "0"`, parse: parseField},
			form{keyword: "sequence", usage: `sequence width 6 pad "0"`, parse: parseField},
			form{keyword: "created", usage: `created format "YYYYMMDD"`, parse: parseField})}
	}
	inRecord := fields("in a file's record",
		form{keyword: "field", usage: `field amount width 12 pad "0" implied`, parse: parseField},
		form{keyword: "operation", usage: `operation values ["I", "U", "D"]`, parse: parseField})
	inFrame := fields("in a file's header or trailer",
		form{keyword: "count", usage: `count width 8 pad "0"`, parse: parseField},
		form{keyword: "total", usage: `total amount width 15 pad "0" implied`, parse: parseField})
	return &grammar{place: "in a file's layout", forms: []form{
		{keyword: "format", usage: "format csv` or `format fixed", parse: choice},
		{keyword: "delimiter", usage: `delimiter ";"`, parse: option},
		{keyword: "null", usage: `null "NULL"`, parse: option},
		{keyword: "newline", usage: "newline lf` or `newline crlf", parse: choice},
		{keyword: "headings", usage: "headings on` or `headings off", parse: choice},
		{keyword: "header", usage: `header { text "H"  batch }`, parse: record, body: inFrame},
		{keyword: "record", usage: "record { field id  field amount }", parse: record, body: inRecord},
		{keyword: "trailer", usage: `trailer { text "T"  count  total amount }`, parse: record, body: inFrame},
	}}
}

func parseField(c cursor) (_ Statement, err error) {
	field := &Field{Kind: c.take().Text}
	switch field.Kind {
	case "field", "total":
		field.Column, err = c.name("a column's name")
	case "text":
		err = c.text(&field.Text)
	}
	for err == nil && slices.Contains(FieldSettings, c.peek().Text) {
		var setting Setting
		setting, err = c.setting()
		field.Settings = append(field.Settings, setting)
	}
	return field, err
}

func (c cursor) setting() (setting Setting, err error) {
	word := c.take()
	switch setting.Name = word.Text; setting.Name {
	case "width":
		if setting.Number.Parse(c.PeekingLexer) != nil {
			err = c.expected("a number")
		}
	case "pad", "format", "as":
		err = c.text(&setting.Text)
	case "values":
		if !c.at("[") {
			return setting, c.expected("`[`")
		}
		err = setting.List.Parse(c.PeekingLexer)
	}
	setting.Extent = c.since(word.Start)
	return setting, err
}

func (c cursor) text(into *Text) error {
	if into.Parse(c.PeekingLexer) != nil {
		return c.expectedString("a string")
	}
	return nil
}
