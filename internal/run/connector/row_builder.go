package connector

import (
	"unsafe"

	"gatec/compiler/value"
)

// wideRow is the size from which a row is worth the trouble of having one copy of it at a time.
const wideRow = 1 << 20

// rowBuilder makes a row's cells share one string, which is one allocation in place of one for each cell.
type rowBuilder struct {
	text []byte
	// ends has where each cell's text ends, or -1 for a null.
	ends []int
	row  Row
}

func (b *rowBuilder) addNull() { b.ends = append(b.ends, -1) }

// add takes b.text with a cell appended.
func (b *rowBuilder) add(text []byte) { b.text, b.ends = text, append(b.ends, len(text)) }

func (b *rowBuilder) take() Row {
	text, start := b.takeText(), 0
	b.row = b.row[:0]
	for _, end := range b.ends {
		if end < 0 {
			b.row = append(b.row, value.Value{})
			continue
		}
		b.row, start = append(b.row, value.Of(text[start:end])), end
	}
	b.ends = b.ends[:0]
	return b.row
}

// takeText gives the buffer of a wide row away, and copies that of a narrow one.
func (b *rowBuilder) takeText() (text string) {
	if len(b.text) >= wideRow {
		text, b.text = unsafe.String(&b.text[0], len(b.text)), nil //nolint:gosec // Nothing else refers to the buffer.
		return text
	}
	text, b.text = string(b.text), b.text[:0]
	return text
}
