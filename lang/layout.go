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

	// GroupBy is `group by a, b`, and holds the headers and trailers of each group of rows.
	GroupBy struct {
		Extent
		Columns Names `parser:"'group' 'by' @@"`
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
	field := func(keyword, rest string) form {
		return form{keyword: keyword, usage: keyword + " " + rest, parse: parseField}
	}
	fields := func(place string, own ...form) *grammar {
		return &grammar{place: place, forms: append(own,
			field("text", `"H" width 2`), field("batch", `width 6 pad "0"`),
			field("sequence", `width 6 pad "0"`), field("created", `format "YYYYMMDD"`))}
	}
	frames := func(body *grammar) []form {
		return []form{
			{keyword: "header", usage: `header { text "H"  batch }`, parse: record, body: body},
			{keyword: "trailer", usage: `trailer { text "T"  count  total amount }`, parse: record, body: body},
		}
	}
	column, group := field("field", `amount width 12 pad "0" implied`), field("group", `width 4 pad "0"`)
	count, total := field("count", `width 8 pad "0"`), field("total", `amount width 15 pad "0" implied`)
	inRecord := fields("in a file's record", column, field("operation", `values ["I", "U", "D"]`), group)
	inFrame := fields("in a file's header or trailer", count, total, field("groups", `width 4 pad "0"`))
	inGroupFrame := fields("in a group's header or trailer", column, count, total, group)
	inGroup := &grammar{place: "in a group", forms: frames(inGroupFrame)}
	return &grammar{place: "in a file's layout", forms: slices.Concat([]form{
		{keyword: "format", usage: "format csv`, `format fixed` or `format parquet", parse: choice},
		{keyword: "delimiter", usage: `delimiter ";"`, parse: option},
		{keyword: "null", usage: `null "NULL"`, parse: option},
		{keyword: "newline", usage: "newline lf` or `newline crlf", parse: choice},
		{keyword: "headings", usage: "headings on` or `headings off", parse: choice},
		{keyword: "formulas", usage: "formulas keep` or `formulas escape", parse: choice},
		{keyword: "updates", usage: "updates resend` or `updates hold", parse: choice},
		{keyword: "record", usage: "record { field id  field amount }", parse: record, body: inRecord},
	}, frames(inFrame), []form{
		{keyword: "group", usage: "group by merchant { trailer { count } }", parse: tagged[GroupBy](), body: inGroup},
	})}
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
