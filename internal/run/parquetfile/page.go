package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// pageMemory is shared by the open pages and dictionaries of all columns. It is a variable for the tests.
var pageMemory int64 = 12 << 20

// largestWindow bounds the memory that decompressing one page may take.
const largestWindow = 16 << 20

const errCompression damage = "a page does not decompress to the size that it declares"

// pageLoader decompresses pages, one at a time.
type pageLoader struct {
	// share is the size of the largest page that stays in memory. A larger one goes to a temporary file.
	share  int64
	stored []byte
	zstd   *zstd.Decoder
	files  []*os.File
}

// room holds one page at a time.
type room struct {
	memory []byte
	file   *os.File
}

func newPageLoader(columns int) *pageLoader {
	return &pageLoader{share: pageMemory / int64(2*max(columns, 1))}
}

func (l *pageLoader) close() {
	if l.zstd != nil {
		l.zstd.Close()
	}
	for _, file := range l.files {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}

func (l *pageLoader) verify(stored span, checksum uint32) (err error) {
	const step = 64 << 10
	sum := uint32(0)
	for at := int64(0); at < stored.size && err == nil; at += step {
		var data []byte
		data, err = stored.slice(at, min(step, stored.size-at)).read(&l.stored)
		sum = crc32.Update(sum, crc32.IEEETable, data)
	}
	if err == nil && sum != checksum {
		return damage("a page does not match its checksum")
	}
	return err
}

// load gives a page's bytes, which last until the room is used again.
func (l *pageLoader) load(into *room, stored span, codec format.CompressionCodec, size int64) (page span, err error) {
	switch {
	case size < 0, codec == format.Uncompressed && size != stored.size:
		return span{}, errCompression
	case size == 0:
		return span{}, nil
	case codec == format.Uncompressed && size > l.share:
		return stored, nil
	case size > l.share || stored.size > 2*pageMemory:
		return l.spill(into, stored, codec, size)
	}
	if int64(cap(into.memory)) < size {
		into.memory = make([]byte, size, min(size+size/8, l.share))
	}
	if err := l.decompress(into.memory[:size:size], stored, codec); err != nil {
		return span{}, err
	}
	return inMemory(into.memory[:size]), nil
}

// decompress fills page exactly.
func (l *pageLoader) decompress(page []byte, stored span, codec format.CompressionCodec) error {
	if codec != format.Snappy && codec != format.Lz4Raw {
		return l.stream(&filler{page}, stored, codec, int64(len(page)))
	}
	block, err := stored.read(&l.stored)
	if err != nil {
		return err
	}
	var size int
	if codec == format.Lz4Raw {
		size, err = lz4.UncompressBlock(block, page)
	} else if size, err = s2.DecodedLen(block); size == len(page) {
		_, err = s2.Decode(page, block)
	}
	if err != nil || size != len(page) {
		return errCompression
	}
	return nil
}

// filler writes into the bytes that it has left.
type filler struct{ left []byte }

func (f *filler) Write(data []byte) (int, error) {
	n := copy(f.left, data)
	f.left = f.left[n:]
	return n, nil
}

// stream never writes more than size bytes, whatever the stored ones would expand to.
func (l *pageLoader) stream(out io.Writer, stored span, codec format.CompressionCodec, size int64) error {
	var fault error
	in, err := l.decompressor(stored.cursor(&fault), codec)
	if err != nil {
		return cmp.Or(fault, err)
	}
	_, err = io.CopyN(out, in, size)
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk || fault != nil {
		return cmp.Or(fault, err)
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return fmt.Errorf("a page needs more than %d MiB to decompress; if the file is whole, write it at a lower level of compression",
			largestWindow>>20)
	}
	if err != nil {
		return errCompression
	}
	// This read also checks the codec's own checksum.
	if _, err := io.ReadFull(in, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errCompression
	}
	return nil
}

func (l *pageLoader) decompressor(stored io.Reader, codec format.CompressionCodec) (_ io.Reader, err error) {
	switch codec {
	case format.Uncompressed:
		return stored, nil
	case format.Gzip:
		in, err := gzip.NewReader(stored)
		if err != nil {
			return nil, errCompression
		}
		return in, nil
	case format.Brotli:
		return brotli.NewReader(stored), nil
	case format.Zstd:
		if l.zstd == nil {
			l.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
				zstd.WithDecoderMaxWindow(largestWindow), zstd.WithDecoderMaxMemory(largestWindow))
			if err != nil {
				return nil, err
			}
		}
		return l.zstd, l.zstd.Reset(stored)
	default:
		return nil, fmt.Errorf("gatec cannot read compression %d (%s); write the file with Snappy, Zstandard or gzip", codec, codec)
	}
}

func (l *pageLoader) spill(into *room, stored span, codec format.CompressionCodec, size int64) (_ span, err error) {
	if into.file == nil {
		if into.file, err = os.CreateTemp("", "gatec-page-"); err != nil {
			return span{}, fmt.Errorf("a large page needs a temporary file; set TMPDIR: %w", err)
		}
		// Where an open file can lose its name, a killed run leaves nothing behind.
		_ = os.Remove(into.file.Name())
		l.files = append(l.files, into.file)
	}
	switch {
	case codec == format.Snappy:
		err = expandSnappy(into.file, stored, size)
	case codec != format.Lz4Raw:
		err = l.stream(io.NewOffsetWriter(into.file, 0), stored, codec, size)
	case max(size, stored.size) > largestWindow:
		err = fmt.Errorf("an LZ4 page has more than %d MiB; if the file is whole, write it with Snappy or Zstandard", largestWindow>>20)
	default:
		page := make([]byte, size)
		if err = l.decompress(page, stored, codec); err == nil {
			_, err = into.file.WriteAt(page, 0)
		}
	}
	if err != nil {
		return span{}, err
	}
	return span{file: into.file, size: size}, nil
}
