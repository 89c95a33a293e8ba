package csvfile

import (
	"bytes"
	"cmp"
	"io"
	"strings"
)

// Append returns the text of a CSV file with a row for each value, in one column, in the file's own style.
func Append(name, text, column string, values []string) (string, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	reader, err := Open(File{Name: name, Open: open}, []Column{{Name: column}})
	if err != nil {
		return "", err
	}
	reader.Next() // The first row shows how wide the rows are.
	lineEnd := "\n"
	if at := strings.IndexAny(text, "\r\n"); at >= 0 && text[at] == '\r' {
		lineEnd = "\r"
		if strings.HasPrefix(text[at:], "\r\n") {
			lineEnd = "\r\n"
		}
	}
	out := bytes.NewBufferString(text)
	if !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
		out.WriteString(lineEnd)
	}
	delimiter := reader.header.delimiter
	if reader.in.spaced {
		delimiter += " "
	}
	for _, value := range values {
		if strings.ContainsAny(value, "\",;|\t\r\n"+reader.header.delimiter) || value != strings.TrimSpace(value) {
			value = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
		fields := make([]string, cmp.Or(reader.firstWidth, reader.header.width))
		fields[reader.header.places[0]] = value
		out.WriteString(strings.Join(fields, delimiter) + lineEnd)
	}
	return out.String(), reader.Err()
}
