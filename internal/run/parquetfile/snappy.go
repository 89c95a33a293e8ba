package parquetfile

import "os"

// snappyOutput is a page on its way to a file. Its last bytes stay in memory, where nearly all copies find them.
type snappyOutput struct {
	file *os.File
	// recent follows the bytes that the file has.
	flushed int64
	recent  []byte
}

// usualReach is how far back the copies of most compressors go.
const usualReach = 64 << 10

// expandSnappy decompresses a block into a file. The libraries need all of a block in memory.
func expandSnappy(file *os.File, stored span, size int64) (err error) {
	in, out := stored.cursor(&err), snappyOutput{file: file, recent: make([]byte, 0, 6*usualReach)}
	if in.uvarint() != uint64(size) {
		return errCompression
	}
	for in.left() > 0 && err == nil {
		length, distance, isLiteral := snappyElement(in)
		switch {
		case err != nil:
		case length > size-out.size(), !isLiteral && (distance == 0 || distance > out.size()):
			return errCompression
		case isLiteral:
			for ; length > 0 && err == nil; length -= usualReach {
				out.recent = append(out.recent, in.take(min(length, usualReach))...)
				in.fail(out.makeRoom())
			}
		default:
			in.fail(out.repeat(int(length), distance))
			in.fail(out.makeRoom())
		}
	}
	if out.size() != size {
		in.fail(errCompression)
	}
	in.fail(out.flush(len(out.recent)))
	return err
}

// snappyElement reads the head of a literal, or a copy of at most 64 earlier bytes.
func snappyElement(in *cursor) (length, distance int64, isLiteral bool) {
	const literal, nearCopy, copy16, longestShortLiteral = 0, 1, 2, 60
	tag := int64(in.littleEndian(1))
	length = tag>>2 + 1
	switch tag & 3 {
	case literal:
		if length > longestShortLiteral {
			length = int64(in.littleEndian(int(length-longestShortLiteral))) + 1
		}
		return length, 0, true
	case nearCopy:
		return 4 + tag>>2&7, tag>>5<<8 | int64(in.littleEndian(1)), false
	case copy16:
		return length, int64(in.littleEndian(2)), false
	default:
		return length, int64(in.littleEndian(4)), false
	}
}

func (o *snappyOutput) size() int64 { return o.flushed + int64(len(o.recent)) }

func (o *snappyOutput) repeat(length int, distance int64) error {
	from := int64(len(o.recent)) - distance
	if from < 0 {
		old := make([]byte, min(int64(length), -from))
		if _, err := o.file.ReadAt(old, o.flushed+from); err != nil {
			return err
		}
		o.recent = append(o.recent, old...)
		length, from = length-len(old), 0
	}
	// A copy may reach into what it writes itself.
	for length > 0 {
		part := o.recent[from:min(int(from)+length, len(o.recent))]
		o.recent = append(o.recent, part...)
		length, from = length-len(part), from+int64(len(part))
	}
	return nil
}

func (o *snappyOutput) makeRoom() error {
	if len(o.recent) < 4*usualReach {
		return nil
	}
	return o.flush(len(o.recent) - usualReach)
}

func (o *snappyOutput) flush(n int) error {
	_, err := o.file.WriteAt(o.recent[:n], o.flushed)
	o.flushed += int64(n)
	o.recent = append(o.recent[:0], o.recent[n:]...)
	return err
}
