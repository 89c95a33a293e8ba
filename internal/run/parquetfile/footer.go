package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// footer is the part of format.FileMetaData that reading needs. It takes a tenth of the memory.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	RowGroups []rowGroup             `thrift:"4,required"`
}

type rowGroup struct {
	Chunks []struct {
		// OtherFile is set in a summary of several files.
		OtherFile string `thrift:"1,optional"`
		Chunk     chunk  `thrift:"3,required"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
}

// chunk is the pages of one column in one row group.
type chunk struct {
	Type             format.Type             `thrift:"1,required"`
	Codec            format.CompressionCodec `thrift:"4,required"`
	Values           int64                   `thrift:"5,required"`
	Size             int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
}

const largestFooter = 32 << 20

func readFooter(file span) (f footer, err error) {
	const tailSize = 4 + len(magic)
	if file.size < int64(len(magic)+tailSize) {
		return f, errors.New("this is no Parquet file, or it was cut short; get a new copy of it")
	}
	head := string(file.cursor(&err).take(int64(len(magic))))
	tail := file.slice(file.size-int64(tailSize), int64(tailSize)).cursor(&err)
	size, end := tail.length(), string(tail.take(int64(len(magic))))
	switch {
	case err != nil:
		return f, err
	case head == "PARE":
		return f, errors.New("the file is encrypted; write it without encryption")
	case head != magic:
		return f, errors.New("this is no Parquet file: it does not start with " + magic)
	case end != magic:
		return f, errors.New("the file has no footer, so it was cut short or is still being written; wait for it, or get a new copy")
	case size > file.size-int64(len(magic)+tailSize):
		return f, damage("its footer is larger than the file")
	case size > largestFooter:
		return f, fmt.Errorf("its footer has more than %d MiB; write it with larger row groups", largestFooter>>20)
	}
	encoded := file.slice(file.size-int64(tailSize)-size, size)
	if err := decode(encoded.cursor(&err), &f, "its footer"); err != nil {
		return f, err
	}
	if err := markNewTypes(encoded, f.Schema); err != nil {
		return f, err
	}
	left := f.Rows
	for _, group := range f.RowGroups {
		if group.Rows < 0 || group.Rows > left {
			return f, errRowCount
		}
		left -= group.Rows
	}
	if left != 0 {
		return f, errRowCount
	}
	return f, nil
}

// newType stands for a logical type that is newer than this program.
type newType struct{}

func (*newType) FieldID() int16 { return 0 }
func (*newType) String() string { return "UNKNOWN" }

// markNewTypes finds the logical types that the decoder dropped. Their columns would pass for plain numbers or bytes.
func markNewTypes(encoded span, schema []format.SchemaElement) (err error) {
	var annotated struct {
		Schema []struct {
			Logical thrift.Null[struct{}] `thrift:"10,optional"`
		} `thrift:"2,required"`
	}
	err = decode(encoded.cursor(&err), &annotated, "its footer")
	for i := range min(len(schema), len(annotated.Schema)) {
		if annotated.Schema[i].Logical.Valid && schema[i].LogicalType.Value == nil {
			schema[i].LogicalType.Value = &newType{}
		}
	}
	return err
}

const errRowCount damage = "its counts of rows disagree"

// decode reads one Thrift structure.
func decode[T any](in *cursor, into *T, what string) error {
	guard := &thriftGuard{thriftReader: new(thrift.CompactProtocol).NewReader(in), in: in, open: []int32{1}}
	if thrift.NewDecoder(guard).Decode(into) != nil {
		return cmp.Or(*in.fault, error(damage(what+" cannot be read")))
	}
	return *in.fault
}

// thriftReader is embedded by this name, since the interface has a method named Reader.
type thriftReader = thrift.Reader

// thriftGuard refuses the sizes and depths that would exhaust the decoder's memory or stack.
type thriftGuard struct {
	thriftReader
	in *cursor
	// open has, for each level of nesting, how many structures have yet to end there.
	open []int32
}

var errUnlikeParquet = errors.New("no Parquet structure is like this")

func (g *thriftGuard) enter(structures int32) error {
	const deepest = 32
	if len(g.open) == deepest {
		return errUnlikeParquet
	}
	g.open = append(g.open, structures)
	return nil
}

func (g *thriftGuard) ReadField() (thrift.Field, error) {
	field, err := g.thriftReader.ReadField()
	last := len(g.open) - 1
	switch {
	case err != nil:
		return field, err
	case last < 0, field.Type == thrift.MAP, field.Type == thrift.SET:
		return field, errUnlikeParquet
	case field.Type == thrift.STRUCT:
		return field, g.enter(1)
	case field.Type == thrift.STOP:
		g.open[last]--
		if g.open[last] == 0 {
			g.open = g.open[:last]
		}
	}
	return field, nil
}

func (g *thriftGuard) ReadList() (thrift.List, error) {
	const longest = 1 << 17
	list, err := g.thriftReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
		return list, err
	case int64(list.Size) > min(longest, g.in.left()), slices.Contains([]thrift.Type{thrift.LIST, thrift.SET, thrift.MAP}, list.Type):
		return list, errUnlikeParquet
	case list.Type == thrift.STRUCT:
		return list, g.enter(list.Size)
	default:
		return list, nil
	}
}

func (g *thriftGuard) ReadString() (string, error) {
	const longest = 64 << 10
	n, err := g.ReadLength()
	if err != nil || n > longest {
		return "", errUnlikeParquet
	}
	return string(g.in.take(int64(n))), *g.in.fault
}

// ReadBytes drops them. Only statistics are bytes, and reading has no use for those.
func (g *thriftGuard) ReadBytes() ([]byte, error) {
	n, err := g.ReadLength()
	if err == nil {
		_, err = g.Discard(n)
	}
	return nil, err
}

// Discard is how the decoder passes over a field that it does not know.
func (g *thriftGuard) Discard(n int) (int, error) {
	g.in.part(int64(n))
	return n, *g.in.fault
}
