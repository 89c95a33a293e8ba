package csvfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Check returns an error if an option is not valid.
func (o Options) Check() error {
	isTooLong := utf8.RuneCountInString(o.Delimiter) > 1
	if isTooLong || !utf8.ValidString(o.Delimiter) || strings.ContainsAny(o.Delimiter, "\"\r\n") {
		return fmt.Errorf("the delimiter must be one character other than a quote or a line break, not %q", o.Delimiter)
	}
	if o.DecimalMark != "" && o.DecimalMark != "." && o.DecimalMark != "," {
		return fmt.Errorf(`the decimal mark must be "." or ",", not %q`, o.DecimalMark)
	}
	_, err := o.decoder()
	return err
}

// decoder leaves UTF-8 alone, so that bad bytes are reported and not replaced.
func (o Options) decoder() (transform.Transformer, error) {
	if o.Encoding == "" {
		return transform.Nop, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf(`unknown encoding %q; use a name such as "windows-1252", "utf-16le" or "shift_jis"`, o.Encoding)
	}
	if named == unicode.UTF8 {
		return transform.Nop, nil
	}
	return named.NewDecoder(), nil
}
