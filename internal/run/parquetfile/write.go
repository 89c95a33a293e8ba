package parquetfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"gatec/compiler/value"
)

// Field is a column of a file that is being written. Every column may hold nulls.
type Field struct {
	Name string
	Type value.Type
}

const (
	// A page is closed while it is still in the processor's cache, and sooner if many columns share openBytes.
	smallestPage, largestPage, openBytes = 1 << 10, 128 << 10, 2 << 20
	// A row group is held in memory until its closed pages have this many bytes, or it has this many rows.
	rowGroupBytes, rowGroupRows = 4 << 20, 1 << 20
)

// Writer writes a file with plain encoding and Snappy, which every reader takes.
type Writer struct {
	out     io.Writer
	offset  int64
	footer  writtenFooter
	columns []*columnWriter
	// pageBytes is the size at which a page is closed.
	pageBytes int
	// rows counts those of the open row group, and held the bytes of its closed pages.
	rows, held int
	// The others are scratch space for one page.
	levels, page, compressed []byte
}

// writtenFooter is format.FileMetaData with its row groups already encoded, in a tenth of the memory.
type writtenFooter struct {
	Version      int32                       `thrift:"1,required"`
	Schema       []format.SchemaElement      `thrift:"2,required"`
	Rows         int64                       `thrift:"3,required"`
	RowGroups    thrift.Slice[encodedStruct] `thrift:"4,required"`
	CreatedBy    string                      `thrift:"6,optional"`
	ColumnOrders []format.ColumnOrder        `thrift:"7,optional"`
}

// encodedStruct is a thrift.Value that is written as it is, and never read.
type encodedStruct []byte

func (encodedStruct) Type() thrift.Type { return thrift.STRUCT }

func (encodedStruct) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write(v.Bytes())
		return err
	}
}

func (encodedStruct) DecodeFunc(thrift.DecodeFuncCache) thrift.DecodeFunc { return nil }

func (encodedStruct) NullFunc() thrift.NullFunc { return reflect.Value.IsNil }

type columnWriter struct {
	encoder
	name string
	// defined has a 1 for each value of the open page, and a 0 for each null.
	defined []byte
	// pages are the closed ones of the open row group.
	pages               [][]byte
	nulls, uncompressed int64
}

// NewWriter takes one field or more, and writes nothing yet.
func NewWriter(out io.Writer, fields []Field) *Writer {
	w := &Writer{out: out, footer: writtenFooter{Version: 1, CreatedBy: "gatec", RowGroups: []encodedStruct{}}}
	w.pageBytes = max(smallestPage, min(largestPage, openBytes/len(fields)))
	w.footer.Schema = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}}
	for _, field := range fields {
		element := elementOf(field)
		w.footer.Schema = append(w.footer.Schema, element)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		w.columns = append(w.columns, &columnWriter{name: field.Name, encoder: newEncoder(field.Type, &element)})
	}
	return w
}

// Write takes the canonical text of each field.
func (w *Writer) Write(row []value.Value) error {
	for i, c := range w.columns {
		if row[i].State == value.Null {
			c.defined = append(c.defined, 0)
			c.nulls++
		} else {
			c.defined = append(c.defined, 1)
			c.add(row[i].Text)
		}
		if len(c.values)+len(c.defined) >= w.pageBytes {
			if err := w.closePage(c); err != nil {
				return err
			}
		}
	}
	w.rows++
	if w.held < rowGroupBytes && w.rows < rowGroupRows {
		return nil
	}
	return w.closeRowGroup()
}

func (w *Writer) closePage(c *columnWriter) (err error) {
	if len(c.defined) == 0 {
		return nil
	}
	if w.levels, err = (&rle.Encoding{BitWidth: 1}).EncodeLevels(w.levels, c.defined); err != nil {
		return err
	}
	w.page = binary.LittleEndian.AppendUint32(w.page[:0], uint32(len(w.levels)))
	w.page = c.drain(append(w.page, w.levels...))
	if len(w.page) > largestValue {
		return fmt.Errorf("column %s has a value of more than %d MiB", c.name, largestValue>>20)
	}
	w.compressed = s2.EncodeSnappy(w.compressed[:cap(w.compressed)], w.page)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(w.page)), CompressedPageSize: int32(len(w.compressed)),
		CRC: int32(crc32.ChecksumIEEE(w.compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(len(c.defined)), Encoding: format.Plain,
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: int64(bytes.Count(c.defined, []byte{0}))},
		}),
	})
	c.pages = append(c.pages, slices.Concat(header, w.compressed))
	c.uncompressed += int64(len(header) + len(w.page))
	c.defined = c.defined[:0]
	w.held += len(header) + len(w.compressed)
	if len(w.page) > 4*w.pageBytes {
		c.values = nil // Or each column would keep room for its widest value.
	}
	return err
}

func (w *Writer) closeRowGroup() error {
	if w.offset == 0 {
		if err := w.put([]byte(magic)); err != nil {
			return err
		}
	}
	if w.rows == 0 {
		return nil
	}
	group := format.RowGroup{NumRows: int64(w.rows), FileOffset: w.offset, Ordinal: int16(len(w.footer.RowGroups))}
	for _, c := range w.columns {
		chunk, err := w.putChunk(c)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		group.TotalByteSize += chunk.TotalUncompressedSize
	}
	group.TotalCompressedSize = w.offset - group.FileOffset
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &group)
	w.footer.RowGroups = append(w.footer.RowGroups, encoded)
	w.footer.Rows += group.NumRows
	w.rows, w.held = 0, 0
	return err
}

func (w *Writer) putChunk(c *columnWriter) (format.ColumnMetaData, error) {
	if err := w.closePage(c); err != nil {
		return format.ColumnMetaData{}, err
	}
	start := w.offset
	for _, page := range c.pages {
		if err := w.put(page); err != nil {
			return format.ColumnMetaData{}, err
		}
	}
	chunk := format.ColumnMetaData{
		Type: c.physical, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: []string{c.name},
		Codec: format.Snappy, NumValues: int64(w.rows), DataPageOffset: start,
		TotalUncompressedSize: c.uncompressed, TotalCompressedSize: w.offset - start,
		Statistics: format.Statistics{NullCount: c.nulls},
	}
	chunk.Statistics.MinValue, chunk.Statistics.MaxValue = c.takeBounds()
	c.pages, c.nulls, c.uncompressed = nil, 0, 0
	return chunk, nil
}

func (w *Writer) put(data []byte) error {
	n, err := w.out.Write(data)
	w.offset += int64(n)
	return err
}

// Close writes the last rows and the footer, without which no reader takes the file.
func (w *Writer) Close() error {
	if err := w.closeRowGroup(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	return w.put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}
