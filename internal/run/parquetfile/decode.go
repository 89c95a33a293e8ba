package parquetfile

import (
	"encoding/binary"
	"fmt"
)

// decoder gives a page's values one by one, so that no declared count decides how much memory it takes.
type decoder interface {
	// next gives a value's plain encoding without its length, or a byte for a bool. It lasts until the next call.
	next() []byte
}

type plain struct {
	in    *cursor
	width int
}

func (d *plain) next() []byte {
	if d.width == 0 {
		return d.in.take(d.in.length())
	}
	return d.in.take(int64(d.width))
}

// bitReader reads numbers that are packed from the lowest bit of each byte.
type bitReader struct {
	in *cursor
	// held has the bits of the last byte that are unread, and count says how many.
	held  uint64
	count int
}

func (r *bitReader) read(width int) (n uint64) {
	for got := 0; got < width; {
		if r.count == 0 {
			r.held, r.count = r.in.littleEndian(1), 8
		}
		step := min(width-got, r.count)
		n |= r.held & (1<<step - 1) << got
		r.held >>= step
		r.count -= step
		got += step
	}
	return n
}

// hybrid reads runs that each repeat one number, or pack groups of eight.
type hybrid struct {
	bits     bitReader
	width    int
	left     uint64
	isPacked bool
	repeated uint64
}

func newHybrid(in *cursor, width int) *hybrid {
	if width > 32 {
		in.fail(errBitWidth)
	}
	return &hybrid{bits: bitReader{in: in}, width: width}
}

const errBitWidth damage = "a page's numbers are too wide"

func (h *hybrid) next() uint64 {
	for in := h.bits.in; h.left == 0 && *in.fault == nil; {
		header := in.uvarint()
		h.left, h.isPacked = header>>1, header&1 == 1
		if h.isPacked {
			h.left *= 8
		} else {
			h.repeated = in.littleEndian((h.width + 7) / 8)
		}
	}
	h.left--
	if h.isPacked {
		return h.bits.read(h.width)
	}
	return h.repeated
}

type packedBools struct {
	bits  bitReader
	value [1]byte
}

func (d *packedBools) next() []byte {
	d.value[0] = byte(d.bits.read(1))
	return d.value[:]
}

type runBools struct {
	runs  *hybrid
	value [1]byte
}

func (d *runBools) next() []byte {
	d.value[0] = byte(d.runs.next())
	return d.value[:]
}

// dictionary has the values that a chunk's pages refer to by number.
type dictionary struct {
	entries span
	count   int64
	width   int64
	// ends has where each entry ends, if they differ in width. Each starts with its length.
	ends    []uint32
	scratch []byte
}

func newDictionary(in *cursor, count int64, width int) *dictionary {
	const mostEntries, lengthSize = 1 << 21, 4
	d := &dictionary{entries: in.span, count: count, width: int64(width)}
	switch {
	case count < 0 || width > largestValue || count*d.width > in.left() || width == 0 && count*lengthSize > in.left():
		in.fail(errShort)
	case width == 0 && count > mostEntries:
		in.fail(fmt.Errorf("a dictionary has more than %d entries; write the file with smaller row groups", mostEntries))
	case width == 0:
		d.ends = make([]uint32, count+1)
		for i := range count {
			in.take(in.length())
			d.ends[i+1] = uint32(in.at)
		}
	}
	return d
}

func (d *dictionary) entry(i uint64) ([]byte, error) {
	if i >= uint64(d.count) {
		return nil, damage("a value is not in its dictionary")
	}
	if d.width > 0 {
		return d.entries.slice(int64(i)*d.width, d.width).read(&d.scratch)
	}
	start := int64(d.ends[i]) + 4
	return d.entries.slice(start, int64(d.ends[i+1])-start).read(&d.scratch)
}

type indexed struct {
	dictionary *dictionary
	indexes    *hybrid
}

func (d *indexed) next() []byte {
	entry, err := d.dictionary.entry(d.indexes.next())
	d.indexes.bits.in.fail(err)
	return entry
}

// deltas reads DELTA_BINARY_PACKED: a first number, then blocks of differences in miniblocks of one width each.
type deltas struct {
	bits                 bitReader
	miniblocks, miniSize uint64
	// left counts the numbers to come, and leftInMini those of the open miniblock.
	left, leftInMini uint64
	hasStarted       bool
	last, least      int64
	width            int
	// widths are those of the block's miniblocks that are yet to be opened.
	widths []byte
}

const errDeltas damage = "a page's differences are malformed"

func newDeltas(in *cursor) *deltas {
	const largestBlock = 1 << 16
	blockSize, miniblocks := in.uvarint(), in.uvarint()
	d := &deltas{bits: bitReader{in: in}, miniblocks: miniblocks, left: in.uvarint(), last: in.varint()}
	if miniblocks == 0 || blockSize > largestBlock || blockSize < miniblocks || blockSize%miniblocks != 0 || blockSize/miniblocks%8 != 0 {
		in.fail(errDeltas)
		d.left = 0
		return d
	}
	d.miniSize = blockSize / miniblocks
	return d
}

func (d *deltas) next() int64 {
	if d.left == 0 {
		d.bits.in.fail(errShort)
		return 0
	}
	d.left--
	if !d.hasStarted {
		d.hasStarted = true
		return d.last
	}
	if d.leftInMini == 0 {
		d.openMiniblock()
	}
	d.leftInMini--
	d.last += d.least + int64(d.bits.read(d.width))
	return d.last
}

func (d *deltas) openMiniblock() {
	in := d.bits.in
	if len(d.widths) == 0 {
		d.least = in.varint()
		d.widths = append(d.widths, in.take(int64(d.miniblocks))...)
	}
	if len(d.widths) == 0 || d.widths[0] > 64 {
		in.fail(errBitWidth)
		return
	}
	d.width, d.widths, d.leftInMini = int(d.widths[0]), d.widths[1:], d.miniSize
}

// splitDeltas moves a cursor past some numbers, and gives a reader of its own for them.
func splitDeltas(in *cursor) *deltas {
	start := in.at
	skipped := newDeltas(in)
	for done := uint64(1); done < skipped.left && *in.fault == nil; done += skipped.miniSize {
		skipped.openMiniblock()
		in.part(int64(skipped.miniSize) * int64(skipped.width) / 8)
	}
	return newDeltas(in.slice(start, in.at-start).cursor(in.fault))
}

type deltaIntegers struct {
	deltas *deltas
	width  int
	value  [8]byte
}

func (d *deltaIntegers) next() []byte {
	binary.LittleEndian.PutUint64(d.value[:], uint64(d.deltas.next()))
	return d.value[:d.width]
}

// deltaLengths reads DELTA_LENGTH_BYTE_ARRAY: all lengths, then all bytes.
type deltaLengths struct {
	lengths *deltas
	in      *cursor
}

func newDeltaLengths(in *cursor) *deltaLengths { return &deltaLengths{splitDeltas(in), in} }

func (d *deltaLengths) next() []byte { return d.in.take(int64(int32(d.lengths.next()))) }

// deltaPrefixes reads DELTA_BYTE_ARRAY, in which each value starts with some of the one before.
type deltaPrefixes struct {
	prefixes *deltas
	suffixes *deltaLengths
	width    int
	value    []byte
}

func (d *deltaPrefixes) next() []byte {
	prefix := int(int32(d.prefixes.next()))
	if prefix < 0 || prefix > len(d.value) {
		d.suffixes.in.fail(errDeltas)
		return nil
	}
	d.value = append(d.value[:prefix], d.suffixes.next()...)
	if len(d.value) > largestValue || d.width > 0 && len(d.value) != d.width {
		d.suffixes.in.fail(errDeltas)
	}
	return d.value
}

// splitStreams reads BYTE_STREAM_SPLIT: every value's first byte, then every second byte, and so on.
type splitStreams struct {
	streams []*cursor
	value   []byte
}

const mostStreams = 64

func newSplitStreams(in *cursor, width int) *splitStreams {
	d, count := &splitStreams{value: make([]byte, width)}, in.left()/int64(width)
	if in.left()%int64(width) != 0 {
		in.fail(errShort)
	}
	for range width {
		d.streams = append(d.streams, in.part(count).cursor(in.fault))
	}
	return d
}

func (d *splitStreams) next() []byte {
	for i, stream := range d.streams {
		d.value[i] = byte(stream.littleEndian(1))
	}
	return d.value
}
