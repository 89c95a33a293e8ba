package held

import (
	"bufio"
	"io"
	"strings"

	"gatec/internal/render"
)

// JSON writes the document {"feeds": [...]} as its listings and their rows arrive. It is laid out as by render.JSON.
type JSON struct {
	out       *bufio.Writer
	separator string
}

// NewJSON starts the document, which Close ends.
func NewJSON(w io.Writer) *JSON {
	j := &JSON{out: bufio.NewWriter(w)}
	_ = j.put("{\n  \"feeds\": [")
	return j
}

// put fails if any write has, so only the last needs a check.
func (j *JSON) put(text string) error {
	_, err := j.out.WriteString(text)
	return err
}

// nested is a value on a new line, at some depth.
func nested[T any](element T, depth int) (string, error) {
	var text strings.Builder
	err := render.JSON(&text, element)
	return strings.ReplaceAll("\n"+strings.TrimSpace(text.String()), "\n", "\n"+strings.Repeat("  ", depth)), err
}

// Add writes a listing, with its rows unless they are nil.
func (j *JSON) Add(listing Listing, rows Rows) error {
	const end = "\n    }"
	text, err := nested(listing, 2)
	if err != nil {
		return err
	}
	_ = j.put(j.separator + strings.TrimSuffix(text, end))
	if j.separator = ","; rows != nil {
		err = j.addRows(rows)
	}
	_ = j.put(end)
	return err
}

func (j *JSON) addRows(rows Rows) error {
	_ = j.put(",\n      \"rows\": [")
	separator := ""
	err := rows(func(row Row) error {
		text, err := nested(row, 4)
		if err != nil {
			return err
		}
		text, separator = separator+text, ","
		return j.put(text)
	})
	_ = j.put("\n      ]")
	return err
}

// Close ends the document.
func (j *JSON) Close() error {
	_ = j.put("\n  ]\n}\n")
	return j.out.Flush()
}
