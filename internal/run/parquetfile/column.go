package parquetfile

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"gatec/compiler/value"
)

// columnReader gives one column's values, a page at a time. After a fault it must not be used.
type columnReader struct {
	*Column
	pages *pageLoader
	fault error

	codec format.CompressionCodec
	// in has the chunk's pages that are yet to be opened, with this many values.
	in       *cursor
	unopened int64

	pageRoom, dictionaryRoom room
	dictionary               *dictionary
	// left counts the open page's values and nulls. levels is nil if the column has no nulls.
	left   int64
	levels *hybrid
	values decoder
}

func (r *columnReader) fail(err error) {
	if r.fault == nil {
		r.fault = err
	}
}

func (r *columnReader) start(file span, group *rowGroup) {
	entry := &group.Chunks[r.chunk]
	chunk, offset := &entry.Chunk, entry.Chunk.DataOffset
	if chunk.DictionaryOffset > 0 && chunk.DictionaryOffset < offset {
		offset = chunk.DictionaryOffset
	}
	switch {
	case entry.OtherFile != "":
		r.fail(errors.New("its values are in another file; read that one"))
	case chunk.Type != r.physical:
		r.fail(damage("a row group has another type than the schema"))
	case chunk.Values != group.Rows:
		r.fail(errRowCount)
	}
	in := file.cursor(&r.fault)
	in.part(offset)
	r.in, r.unopened = in.part(chunk.Size).cursor(&r.fault), chunk.Values
	r.codec, r.dictionary, r.left = chunk.Codec, nil, 0
}

// next appends the text of the next value, unless it is null.
func (r *columnReader) next(text []byte) ([]byte, value.State) {
	for r.left == 0 && r.fault == nil {
		r.openPage()
	}
	if r.fault != nil {
		return text, value.Null
	}
	r.left--
	if r.levels != nil {
		level := r.levels.next()
		if level > uint64(r.level) {
			r.fail(damage("a mark for nulls is out of range"))
		}
		if level != uint64(r.level) {
			return text, value.Null
		}
	}
	plain := r.values.next()
	if r.fault != nil {
		return text, value.Null
	}
	return r.spell(text, plain), value.Valid
}

func (r *columnReader) openPage() {
	var header format.PageHeader
	r.fail(decode(r.in, &header, "a page's header"))
	stored := r.in.part(int64(header.CompressedPageSize))
	if r.fault == nil && header.CRC != 0 {
		r.fail(r.pages.verify(stored, uint32(header.CRC)))
	}
	size := int64(header.UncompressedPageSize)
	switch {
	case r.fault != nil, header.Type == format.IndexPage:
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid && r.dictionary == nil:
		entries := r.load(&r.dictionaryRoom, stored, r.codec, size)
		r.dictionary = newDictionary(entries, int64(header.DictionaryPageHeader.V.NumValues), r.width)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		r.openVersion1(&header.DataPageHeader.V, r.load(&r.pageRoom, stored, r.codec, size))
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		r.openVersion2(&header.DataPageHeaderV2.V, stored.cursor(&r.fault), size)
	default:
		r.fail(damage("a page is of no known kind"))
	}
}

func (r *columnReader) load(into *room, stored span, codec format.CompressionCodec, size int64) *cursor {
	page, err := r.pages.load(into, stored, codec, size)
	r.fail(err)
	return page.cursor(&r.fault)
}

func (r *columnReader) openVersion1(header *format.DataPageHeader, page *cursor) {
	var levels span
	if r.level > 0 {
		if header.DefinitionLevelEncoding != format.RLE {
			r.fail(unknownEncoding(header.DefinitionLevelEncoding))
		}
		levels = page.part(page.length())
	}
	r.openValues(int64(header.NumValues), levels, header.Encoding, page)
}

// openVersion2 reads a page whose levels stand before the compressed part.
func (r *columnReader) openVersion2(header *format.DataPageHeaderV2, stored *cursor, size int64) {
	stored.part(int64(header.RepetitionLevelsByteLength))
	levels := stored.part(int64(header.DefinitionLevelsByteLength))
	size -= stored.at
	codec := r.codec
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		codec = format.Uncompressed
	}
	r.openValues(int64(header.NumValues), levels, header.Encoding, r.load(&r.pageRoom, stored.rest(), codec, size))
}

func (r *columnReader) openValues(count int64, levels span, encoding format.Encoding, in *cursor) {
	if count < 0 || count > r.unopened {
		r.fail(errRowCount)
	}
	r.left, r.unopened = count, r.unopened-count
	if r.level > 0 {
		r.levels = newHybrid(levels.cursor(&r.fault), bits.Len(uint(r.level)))
	}
	switch {
	case r.fault != nil:
	case in.left() == 0:
		r.values = &plain{in: in, width: r.width} // A page of nulls may lack even its encoding's preamble.
	default:
		r.values = r.newDecoder(encoding, in)
	}
}

func (r *columnReader) newDecoder(encoding format.Encoding, in *cursor) decoder {
	isBool := r.physical == format.Boolean
	isIndexed := encoding == format.RLEDictionary || encoding == format.PlainDictionary //nolint:staticcheck // Files still use it.
	switch {
	case encoding == format.Plain && isBool:
		return &packedBools{bits: bitReader{in: in}}
	case encoding == format.RLE && isBool:
		return &runBools{runs: newHybrid(in.part(in.length()).cursor(in.fault), 1)}
	case isBool:
	case encoding == format.Plain:
		return &plain{in: in, width: r.width}
	case isIndexed && r.dictionary != nil:
		return &indexed{dictionary: r.dictionary, indexes: newHybrid(in, int(in.littleEndian(1)))}
	case encoding == format.DeltaBinaryPacked && (r.physical == format.Int32 || r.physical == format.Int64):
		return &deltaIntegers{deltas: newDeltas(in), width: r.width}
	case encoding == format.DeltaLengthByteArray && r.physical == format.ByteArray:
		return newDeltaLengths(in)
	case encoding == format.DeltaByteArray:
		return &deltaPrefixes{prefixes: splitDeltas(in), suffixes: newDeltaLengths(in), width: r.width}
	case encoding == format.ByteStreamSplit && r.width > 0 && r.width <= mostStreams:
		return newSplitStreams(in, r.width)
	}
	r.fail(unknownEncoding(encoding))
	return nil
}

func unknownEncoding(encoding format.Encoding) error {
	return fmt.Errorf("gatec cannot read encoding %d (%s) here; if the file is whole, write it with plain or dictionary encoding",
		encoding, encoding)
}
