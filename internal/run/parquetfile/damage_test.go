package parquetfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"gatec/compiler/value"
)

// readBytes fails the test if reading a small file allocates much.
func readBytes(t testing.TB, path string, data []byte) ([]string, error) {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o600))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows, err := readAll(path)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 48<<20 {
		t.Errorf("%d bytes took %d MiB to read: %v", len(data), taken>>20, err)
	}
	if err != nil && !strings.HasPrefix(err.Error(), path) {
		t.Errorf("the error does not name the file: %v", err)
	}
	return rows, err
}

func marshal[T any](t testing.TB, structure *T) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), structure)
	must(t, err)
	return data
}

func withFooter(pages, footer []byte) []byte {
	return slices.Concat([]byte(magic), pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

// onePage is a file with one required column.
func onePage(t testing.TB, physical format.Type, codec format.CompressionCodec, rows int64, header format.PageHeader, stored []byte) []byte {
	header.CompressedPageSize = int32(len(stored))
	page := append(marshal(t, &header), stored...)
	chunk := format.ColumnMetaData{
		Type: physical, Codec: codec, NumValues: rows, DataPageOffset: int64(len(magic)), TotalCompressedSize: int64(len(page)),
		Encoding: []format.Encoding{}, PathInSchema: []string{"c"},
	}
	return withFooter(page, marshal(t, &format.FileMetaData{
		Schema:  []format.SchemaElement{{NumChildren: thrift.New[int32](1)}, {Name: "c", Type: thrift.New(physical)}},
		NumRows: rows, RowGroups: []format.RowGroup{{NumRows: rows, Columns: []format.ColumnChunk{{MetaData: chunk}}}},
	}))
}

func dataPage(rows, size int, encoding format.Encoding) format.PageHeader {
	return format.PageHeader{
		UncompressedPageSize: int32(size),
		DataPageHeader:       thrift.New(format.DataPageHeader{NumValues: int32(rows), Encoding: encoding}),
	}
}

func TestFilesThatDeclareTooMuch(t *testing.T) {
	const huge = math.MaxInt32
	var bomb bytes.Buffer
	compressor, err := zstd.NewWriter(&bomb, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	must(t, err)
	for range 100 {
		_, err = compressor.Write(make([]byte, 1<<20))
		must(t, err)
	}
	must(t, compressor.Close())
	hugeVarint := binary.AppendUvarint(nil, huge)
	text := func(codec format.CompressionCodec, size int, encoding format.Encoding, stored []byte) []byte {
		return onePage(t, format.ByteArray, codec, 1, dataPage(1, size, encoding), stored)
	}
	dictionary := format.PageHeader{
		Type: format.DictionaryPage, UncompressedPageSize: 4, DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: huge}),
	}
	manyDeltas := slices.Concat([]byte{0x80, 1, 4}, hugeVarint, []byte{0})
	path := filepath.Join(t.TempDir(), "t.parquet")
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"nothing":       {nil, "no Parquet file"},
		"CSV":           {[]byte("id,name\n1,Ash Ltd\n"), "no Parquet file"},
		"no footer":     {[]byte(magic + "half a page"), "cut short"},
		"encryption":    {[]byte("PARE0000PARE"), "encrypted"},
		"a long footer": {[]byte(magic + "\xff\xff\xff\xff" + magic), "larger than the file"},
		"a long list":   {withFooter(nil, append([]byte{0x29, 0xfc}, hugeVarint...)), "footer cannot be read"},
		"a long name":   {withFooter(nil, append([]byte{0x29, 0x1c, 0x48}, hugeVarint...)), "footer cannot be read"},
		"deep structs":  {withFooter(nil, bytes.Repeat([]byte{0xfc}, 8<<20)), "footer cannot be read"},
		"deep lists":    {withFooter(nil, bytes.Repeat([]byte{0x19}, 8<<20)), "footer cannot be read"},
		"a bomb":        {text(format.Zstd, 4, format.Plain, bomb.Bytes()), "does not decompress"},
		"a large page":  {text(format.Snappy, huge, format.Plain, hugeVarint), "does not decompress"},
		"a large block": {text(format.Snappy, 4, format.Plain, hugeVarint), "does not decompress"},
		"LZ4":           {text(format.Lz4Raw, huge, format.Plain, []byte{0xff}), "LZ4 page has more"},
		"LZO":           {text(format.LZO, 4, format.Plain, []byte{0}), "compression 3 (LZO)"},
		"a long value":  {text(format.Uncompressed, 4, format.Plain, []byte{0xff, 0xff, 0xff, 0x7f}), "shorter than it declares"},
		"many lengths":  {text(format.Uncompressed, len(manyDeltas), format.DeltaLengthByteArray, manyDeltas), "shorter than it declares"},
		"many entries":  {onePage(t, format.ByteArray, format.Uncompressed, 1, dictionary, make([]byte, 4)), "shorter than it declares"},
		"many rows":     {onePage(t, format.Int32, format.Uncompressed, 1<<60, dataPage(1, 4, format.Plain), make([]byte, 4)), "row 2: the file is damaged"},
	} {
		if _, err := readBytes(t, path, c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	rows, err := readBytes(t, path, text(format.Zstd, 100<<20, format.Plain, bomb.Bytes()))
	if err != nil || len(rows) != 1 {
		t.Errorf("a sound page of 100 MiB gives %d rows: %v", len(rows), err)
	}
}

// DuckDB writes neither second-version pages nor prefixes.
func TestASecondVersionPageOfPrefixes(t *testing.T) {
	values, err := new(delta.ByteArrayEncoding).EncodeByteArray(nil, []byte("appleapplyb"), []uint32{0, 5, 10, 11})
	must(t, err)
	header := format.PageHeader{
		Type: format.DataPageV2, UncompressedPageSize: int32(len(values)),
		DataPageHeaderV2: thrift.New(format.DataPageHeaderV2{NumValues: 3, NumRows: 3, Encoding: format.DeltaByteArray}),
	}
	file := onePage(t, format.ByteArray, format.Snappy, 3, header, s2.EncodeSnappy(nil, values))
	rows, err := readBytes(t, filepath.Join(t.TempDir(), "t.parquet"), file)
	must(t, err)
	expectRows(t, "the page", rows, []string{"apple", "apply", "b"})
}

func TestATypeFromTheFutureIsNotGuessed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	write(t, path, []Field{field("day", value.Date), field("n", value.Int)}, []string{"2026-01-01|7"})
	data, err := os.ReadFile(path)
	must(t, err)
	// Field 10 of the element holds member 6, which is DATE. No type has the number 9.
	rows, err := readBytes(t, path, bytes.Replace(data, []byte{0x4c, 0x6c, 0, 0}, []byte{0x4c, 0x9c, 0, 0}, 1))
	must(t, err)
	expectRows(t, "the readable columns", rows, []string{"7"})
}

func TestSnappyCopiesFromFarBack(t *testing.T) {
	noise := make([]byte, 400_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	want := slices.Concat(noise, bytes.Repeat([]byte("ab"), 500), noise[:300_000], noise)
	file, err := os.Create(filepath.Join(t.TempDir(), "page"))
	must(t, err)
	defer file.Close()
	block := s2.EncodeSnappyBest(nil, want)
	must(t, expandSnappy(file, inMemory(block), int64(len(want))))
	got, err := os.ReadFile(file.Name())
	if must(t, err); len(block) > len(want)/2 || !bytes.Equal(got, want) {
		t.Errorf("a block of %d bytes gives %d other bytes", len(block), len(got))
	}
}

// The writer's pages have checksums, so no flipped bit among them changes a value.
func TestEveryByteOfAWrittenPageIsChecked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	write(t, path, everyType, extremes)
	sound, err := os.ReadFile(path)
	must(t, err)
	footerStart := len(sound) - 8 - int(binary.LittleEndian.Uint32(sound[len(sound)-8:]))
	for at := range footerStart {
		damaged := slices.Clone(sound)
		damaged[at] ^= 1 << (at % 8)
		if rows, err := readBytes(t, path, damaged); err == nil && !slices.Equal(rows, extremes) {
			t.Errorf("byte %d changes the rows to %q", at, rows)
		}
	}
}

func TestRandomDamageGivesRowsOrAnError(t *testing.T) {
	paths, _ := mixedFiles(t, 60)
	random, failures := rand.New(rand.NewPCG(1, 2)), 0
	defer func(usual int64) { pageMemory = usual }(pageMemory)
	for _, path := range paths {
		sound, err := os.ReadFile(path)
		must(t, err)
		for i := range 150 {
			pageMemory = int64(i%2) << 20
			damaged := slices.Clone(sound)
			for range 1 + random.IntN(3) {
				damaged[random.IntN(len(damaged))] = byte(random.Int())
			}
			if _, err := readBytes(t, path, damaged); err != nil {
				failures++
			}
		}
	}
	if failures < 200 {
		t.Errorf("only %d files were refused", failures)
	}
}

func TestAFileThatChangesWhileItIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	write(t, path, everyType, extremes)
	file, err := Open(path)
	must(t, err)
	defer file.Close()
	err = file.Rows([]int{0}, func([]value.Value) error { return os.Truncate(path, 4) })
	if err == nil || !strings.Contains(err.Error(), "changed while it was read") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	path := filepath.Join(f.TempDir(), "t.parquet")
	write(f, path, everyType, extremes)
	written, err := os.ReadFile(path)
	must(f, err)
	f.Add(written)
	for _, encoding := range []format.Encoding{format.Plain, format.DeltaByteArray, format.DeltaLengthByteArray} {
		f.Add(onePage(f, format.ByteArray, format.Uncompressed, 2, dataPage(2, 16, encoding), []byte("\x80\x01\x04\x02\x00\x00\x00\x00\x00\x00abcdef")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(path, data, 0o600))
		file, err := Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		for place := range min(len(file.Columns), 20) {
			// A few bytes can be billions of sound rows.
			left := 1000
			_ = file.Rows([]int{place}, func([]value.Value) error {
				if left--; left == 0 {
					return errShort
				}
				return nil
			})
		}
	})
}
