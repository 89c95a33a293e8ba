package lang

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewSource reads the bytes of a spec file.
func NewSource(path string, data []byte) *Source {
	if len(data) > MaxFileSize {
		return &Source{Path: path, Text: string(data)} // Parse refuses it, so the caller may have cut it short.
	}
	return &Source{Path: path, Text: Decode(data)}
}

// Decode reads UTF-8, or whatever a byte order mark says.
func Decode(data []byte) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data)) // These decoders never fail.
	return text
}

// EncodeLike returns text in the encoding of original, with the same byte order mark.
func EncodeLike(original []byte, text string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(original, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM.NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	}
	return []byte(text), nil
}
