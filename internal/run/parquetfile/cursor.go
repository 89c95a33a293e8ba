package parquetfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// largestValue bounds what one declared length can make the reader allocate.
const largestValue = 256 << 20

// damage is a fault in a file's bytes. It never quotes them, since they may be a cell of an excluded row.
type damage string

func (d damage) Error() string { return "the file is damaged: " + string(d) + "; get a new copy of it" }

const errShort damage = "a part of it is shorter than it declares"

// span is some bytes, in memory or in a file.
type span struct {
	data []byte
	// file is nil if data has the bytes.
	file        io.ReaderAt
	start, size int64
}

func inMemory(data []byte) span { return span{data: data, size: int64(len(data))} }

// slice takes bounds that have been checked.
func (s span) slice(from, size int64) span {
	if s.file == nil {
		return inMemory(s.data[from : from+size])
	}
	return span{file: s.file, start: s.start + from, size: size}
}

// read gives all the bytes, in scratch if they are in a file.
func (s span) read(scratch *[]byte) ([]byte, error) {
	if s.file == nil {
		return s.data, nil
	}
	if int64(cap(*scratch)) < s.size {
		*scratch = make([]byte, s.size)
	}
	data := (*scratch)[:s.size]
	n, err := s.file.ReadAt(data, s.start)
	switch {
	case n == len(data):
		return data, nil
	case errors.Is(err, io.EOF):
		return nil, errShort
	default:
		return nil, err
	}
}

// cursor reads a span from its start. After a fault it gives zeros, and keeps the fault where its owner looks for one.
type cursor struct {
	span
	// at is the place of the next byte, and window has the bytes from there that are at hand.
	at              int64
	window, scratch []byte
	fault           *error
}

func (s span) cursor(fault *error) *cursor { return &cursor{span: s, window: s.data, fault: fault} }

func (c *cursor) fail(err error) {
	if *c.fault == nil {
		*c.fault = err
	}
}

func (c *cursor) left() int64 { return c.size - c.at }

// take gives bytes that last until the next call, or nil after a fault.
func (c *cursor) take(n int64) []byte {
	if uint64(n) > uint64(len(c.window)) && !c.fill(n) {
		return nil
	}
	data := c.window[:n]
	c.window, c.at = c.window[n:], c.at+n
	return data
}

func (c *cursor) fill(n int64) bool {
	const readAhead = 8 << 10
	switch {
	case n < 0 || n > c.left():
		c.fail(errShort)
		return false
	case n > largestValue:
		c.fail(fmt.Errorf("it has a value of more than %d MiB", largestValue>>20))
		return false
	}
	var err error
	c.window, err = c.slice(c.at, min(max(n, readAhead), c.left())).read(&c.scratch)
	c.fail(err)
	return err == nil
}

// part passes over some bytes, and gives them for reading apart.
func (c *cursor) part(n int64) span {
	if n < 0 || n > c.left() {
		c.fail(errShort)
		return span{}
	}
	part := c.slice(c.at, n)
	c.window, c.at = c.window[min(n, int64(len(c.window))):], c.at+n
	return part
}

func (c *cursor) rest() span { return c.part(c.left()) }

// littleEndian reads an unsigned number of up to 8 bytes.
func (c *cursor) littleEndian(width int) (n uint64) {
	for i, b := range c.take(int64(width)) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// length reads the four bytes that stand before a value or a run of levels.
func (c *cursor) length() int64 { return int64(c.littleEndian(4)) }

func (c *cursor) uvarint() uint64 {
	n, err := binary.ReadUvarint(c)
	if err != nil {
		c.fail(damage("a number is too large"))
	}
	return n
}

func (c *cursor) varint() int64 {
	n := c.uvarint()
	return int64(n>>1) ^ -int64(n&1)
}

// ReadByte implements io.ByteReader.
func (c *cursor) ReadByte() (byte, error) {
	if data := c.take(1); data != nil {
		return data[0], nil
	}
	return 0, *c.fault
}

// Read implements io.Reader.
func (c *cursor) Read(into []byte) (int, error) {
	const most = 64 << 10
	if c.left() == 0 {
		return 0, io.EOF
	}
	return copy(into, c.take(min(int64(len(into)), c.left(), most))), *c.fault
}
