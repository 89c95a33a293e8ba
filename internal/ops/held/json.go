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
	j.separator = ","
	err = addList(j, "groups", listing.Groups.Each)
	if err == nil && rows != nil {
		err = addList(j, "rows", rows)
	}
	_ = j.put(end)
	return err
}

// addList writes a member of a listing, an element at a time.
func addList[T any](j *JSON, name string, each func(visit func(T) error) error) error {
	_ = j.put(",\n      \"" + name + "\": [")
	separator, end := "", "]"
	err := each(func(element T) error {
		text, err := nested(element, 4)
		if err != nil {
			return err
		}
		text, separator, end = separator+text, ",", "\n      ]"
		return j.put(text)
	})
	_ = j.put(end)
	return err
}

// Close ends the document.
func (j *JSON) Close() error {
	_ = j.put("\n  ]\n}\n")
	return j.out.Flush()
}
