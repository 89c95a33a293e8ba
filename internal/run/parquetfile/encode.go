package parquetfile

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"gatec/compiler/value"
)

// These are the most digits that always fit in 32 and in 64 bits.
const int32Digits, int64Digits = 9, 18

// elementOf also gives each logical type its older name, which some readers still need.
func elementOf(field Field) format.SchemaElement {
	e := format.SchemaElement{Name: field.Name, RepetitionType: thrift.New(format.Optional)}
	switch t := field.Type; t.Kind {
	case value.Bool:
		e.Type.Set(format.Boolean)
	case value.Int:
		e.Type.Set(format.Int64)
	case value.Float:
		e.Type.Set(format.Double)
	case value.Bytes:
		e.Type.Set(format.ByteArray)
	case value.Date:
		e.Type.Set(format.Int32)
		e.ConvertedType.Set(deprecated.Date)
		e.LogicalType.Value = &format.DateType{}
	case value.Timestamp:
		e.Type.Set(format.Int64)
		e.ConvertedType.Set(deprecated.TimestampMicros)
		e.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: t.Form == value.Instant, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	case value.Decimal:
		setDecimal(&e, int32(t.Precision), int32(t.Scale))
	default:
		setString(&e, t.Form)
	}
	return e
}

const uuidBytes = 16

func setString(e *format.SchemaElement, form value.Form) {
	e.Type.Set(format.ByteArray)
	switch form {
	case value.UUID:
		e.Type.Set(format.FixedLenByteArray)
		e.TypeLength.Set(uuidBytes)
		e.LogicalType.Value = &format.UUIDType{}
	case value.JSON:
		e.ConvertedType.Set(deprecated.Json)
		e.LogicalType.Value = &format.JsonType{}
	default:
		e.ConvertedType.Set(deprecated.UTF8)
		e.LogicalType.Value = &format.StringType{}
	}
}

func setDecimal(e *format.SchemaElement, precision, scale int32) {
	e.ConvertedType.Set(deprecated.Decimal)
	e.Precision.Set(precision)
	e.Scale.Set(scale)
	e.LogicalType.Value = &format.DecimalType{Precision: precision, Scale: scale}
	switch {
	case precision <= int32Digits:
		e.Type.Set(format.Int32)
	case precision <= int64Digits:
		e.Type.Set(format.Int64)
	default:
		limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(precision)), nil)
		e.Type.Set(format.FixedLenByteArray)
		e.TypeLength.Set(int32(limit.BitLen()/8 + 1))
	}
}

// encoder turns a column's canonical texts into a page's plain values.
type encoder struct {
	kind     value.Kind
	physical format.Type
	// width is that of a wide decimal.
	width int
	// values has a byte for each bool until the page is drained.
	values []byte
	// least and most bound the row group's integers, so that a reader can skip it. least is the greater if there are none.
	least, most int64
}

func newEncoder(t value.Type, e *format.SchemaElement) encoder {
	return encoder{kind: t.Kind, physical: e.Type.V, width: int(e.TypeLength.V), least: math.MaxInt64, most: math.MinInt64}
}

func (e *encoder) add(text string) {
	if e.kind == value.String && e.physical == format.FixedLenByteArray {
		e.values, _ = hex.AppendDecode(e.values, []byte(strings.ReplaceAll(text, "-", ""))) // It is a canonical uuid.
		return
	}
	switch e.physical {
	case format.ByteArray:
		e.values = append(binary.LittleEndian.AppendUint32(e.values, uint32(len(text))), text...)
	case format.Boolean:
		var bit byte
		if text == "true" {
			bit = 1
		}
		e.values = append(e.values, bit)
	case format.Double:
		number, _ := strconv.ParseFloat(text, 64) // Canonical text parses.
		e.values = binary.LittleEndian.AppendUint64(e.values, math.Float64bits(number))
	case format.FixedLenByteArray:
		e.values = appendWideDecimal(e.values, text, e.width)
	default:
		n := e.integer(text)
		e.least, e.most = min(e.least, n), max(e.most, n)
		e.values = e.appendInteger(e.values, n)
	}
}

func (e *encoder) integer(text string) int64 {
	const microsInSecond = 1_000_000
	switch e.kind {
	case value.Date:
		return midnight(text) / secondsInDay
	case value.Timestamp:
		seconds := midnight(text) + (unscaled(text[11:13])*60+unscaled(text[14:16]))*60 + unscaled(text[17:19])
		return seconds*microsInSecond + unscaled(text[len(time.DateTime):])
	default:
		return unscaled(text)
	}
}

func (e *encoder) appendInteger(values []byte, n int64) []byte {
	if e.physical == format.Int32 {
		return binary.LittleEndian.AppendUint32(values, uint32(n))
	}
	return binary.LittleEndian.AppendUint64(values, uint64(n))
}

// midnight is the Unix time at which the day of a date or timestamp starts.
func midnight(text string) int64 {
	year, month, day := unscaled(text[:4]), unscaled(text[5:7]), unscaled(text[8:10])
	return time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC).Unix()
}

// unscaled reads a number that fits in 64 bits without its point.
func unscaled(text string) (n int64) {
	digits, isNegative := strings.CutPrefix(text, "-")
	for i := range len(digits) {
		if digits[i] != '.' {
			n = n*10 + int64(digits[i]-'0')
		}
	}
	if isNegative {
		return -n
	}
	return n
}

// appendWideDecimal writes big-endian two's complement, in more than 7 bytes.
func appendWideDecimal(values []byte, text string, width int) []byte {
	if len(text) <= int64Digits {
		n := unscaled(text)
		for range width - 8 {
			values = append(values, byte(n>>63))
		}
		return binary.BigEndian.AppendUint64(values, uint64(n))
	}
	n, _ := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*width)))
	}
	return append(values, n.FillBytes(make([]byte, width))...)
}

// drain moves the values to the end of a page.
func (e *encoder) drain(page []byte) []byte {
	values := e.values
	e.values = values[:0]
	if e.physical != format.Boolean {
		return append(page, values...)
	}
	for i, bit := range values {
		if i%8 == 0 {
			page = append(page, 0)
		}
		page[len(page)-1] |= bit << (i % 8)
	}
	return page
}

// takeBounds ends a row group. Both bounds are nil if it has no integers.
func (e *encoder) takeBounds() (least, most []byte) {
	if e.least <= e.most {
		least, most = e.appendInteger(nil, e.least), e.appendInteger(nil, e.most)
	}
	e.least, e.most = math.MaxInt64, math.MinInt64
	return least, most
}
