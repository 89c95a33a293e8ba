package value

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// canonicalJSON spells alike the documents that differ only in spaces, escapes, the order of keys and the
// spelling of numbers. It is for comparing: a load sends a document as it came.
func canonicalJSON(raw string) (string, bool) {
	if !json.Valid([]byte(raw)) {
		return raw, false
	}
	reader := jsonReader{rest: raw}
	return string(reader.appendValue(nil)), true
}

// HasRepeatedKey reports whether an object in a valid document has some key twice.
func HasRepeatedKey(document string) bool {
	reader := jsonReader{rest: document}
	reader.appendValue(nil)
	return reader.hasRepeat
}

// jsonReader walks a valid document. Unmarshal would drop a repeated key, and Decoder.Token is many times slower.
type jsonReader struct {
	rest      string
	hasRepeat bool
}

// peek skips what stands between values, and gives the first byte of the next, or a closing bracket.
func (r *jsonReader) peek() byte {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n,:")
	return r.rest[0]
}

func (r *jsonReader) take(length int) (taken string) {
	taken, r.rest = r.rest[:length], r.rest[length:]
	return taken
}

func (r *jsonReader) appendValue(out []byte) []byte {
	switch first := r.peek(); first {
	case '{':
		return r.appendObject(out)
	case '[':
		out = append(out, r.take(1)...)
		for separator := ""; r.peek() != ']'; separator = ", " {
			out = r.appendValue(append(out, separator...))
		}
		return append(out, r.take(1)...)
	case '"':
		return append(out, r.text()...)
	default:
		word := r.take(len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789+-.Etruefalsn")))
		if first > '9' {
			return append(out, word...)
		}
		return append(out, canonicalJSONNumber(word)...)
	}
}

func (r *jsonReader) appendObject(out []byte) []byte {
	type member struct {
		key   string
		value []byte
	}
	var members []member
	for r.take(1); r.peek() != '}'; {
		members = append(members, member{r.text(), r.appendValue(nil)})
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out, r.hasRepeat = append(out, ", "...), r.hasRepeat || m.key == members[i-1].key
		}
		out = append(append(append(out, m.key...), ": "...), m.value...)
	}
	return append(out, r.take(1)...)
}

// text takes a string, and gives it with its quotes and only the escapes that it needs.
func (r *jsonReader) text() string {
	end := 1
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end++
		}
	}
	quoted := r.take(end + 1)
	if !strings.Contains(quoted, `\`) {
		return quoted
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // The document is valid.
	out := []byte{'"'}
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

// canonicalJSONNumber keeps every digit, and uses an exponent only where there would be a long run of zeros.
func canonicalJSONNumber(number string) string {
	const mostZeros = 30
	unsigned := strings.TrimPrefix(number, "-")
	sign := number[:len(number)-len(unsigned)]
	mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return "0"
	}
	exponent, _ := new(big.Int).SetString(cmp.Or(power, "0"), 10)
	exponent.Add(exponent, big.NewInt(int64(len(padded)-len(digits)-len(fraction))))
	if exponent.CmpAbs(big.NewInt(mostZeros)) > 0 {
		return sign + digits + "e" + exponent.String()
	}
	shift := int(exponent.Int64())
	if shift >= 0 {
		return sign + digits + strings.Repeat("0", shift)
	}
	digits = strings.Repeat("0", max(1-shift-len(digits), 0)) + digits
	return sign + digits[:len(digits)+shift] + "." + digits[len(digits)+shift:]
}
