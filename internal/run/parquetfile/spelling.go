package parquetfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"gatec/compiler/value"
)

// spelling appends the exact text of a value, given in its plain encoding. A value that no gatec type
// can hold, such as NaN or a time in nanoseconds, gets a text that no type reads, so its row is quarantined.
type spelling func(text, plain []byte) []byte

// readingOf gives a nil spelling for a type that has no exact reading.
func readingOf(logical format.LogicalTypeValue, physical format.Type, width int) (value.Type, spelling) {
	isInteger := physical == format.Int32 || physical == format.Int64
	isBinary := physical == format.ByteArray || physical == format.FixedLenByteArray
	only := func(fits bool, kind value.Kind, spell spelling) (value.Type, spelling) {
		if !fits {
			return value.Type{}, nil
		}
		return value.Type{Kind: kind}, spell
	}
	switch l := logical.(type) {
	case nil, *format.NullType:
		return plainReading(physical)
	case *format.StringType, *format.EnumType, *format.JsonType:
		return only(isBinary, value.String, spellBytes)
	case *format.UUIDType:
		return only(width == 16, value.String, spellUUID)
	case *format.DateType:
		return only(physical == format.Int32, value.Date, spellDate)
	case *format.TimeType:
		return only(isInteger && l.Unit.Value != nil, value.String, timeSpelling(l))
	case *format.TimestampType:
		return only(physical == format.Int64 && l.Unit.Value != nil, value.Timestamp, timestampSpelling(l))
	case *format.IntType:
		if l.IsSigned {
			return only(isInteger, value.Int, spellInt)
		}
		if physical == format.Int64 {
			return value.Type{Kind: value.Decimal, Precision: 20}, spellUnsigned
		}
		return only(isInteger, value.Int, spellUnsigned)
	case *format.DecimalType:
		if (isInteger || isBinary) && 0 <= l.Scale && l.Scale <= l.Precision && l.Precision <= widestDecimal {
			t := value.Type{Kind: value.Decimal, Precision: int(l.Precision), Scale: int(l.Scale)}
			return t, decimalSpelling(isInteger, t.Scale)
		}
	}
	return value.Type{}, nil
}

func plainReading(physical format.Type) (value.Type, spelling) {
	switch physical {
	case format.Boolean:
		return value.Type{Kind: value.Bool}, func(text, plain []byte) []byte { return strconv.AppendBool(text, plain[0] != 0) }
	case format.Int32, format.Int64:
		return value.Type{Kind: value.Int}, spellInt
	case format.Float, format.Double:
		return value.Type{Kind: value.Float}, spellFloat
	case format.Int96:
		return value.Type{Kind: value.Timestamp}, spellInt96
	default:
		return value.Type{Kind: value.Bytes}, spellBytes
	}
}

func signed(plain []byte) int64 {
	if len(plain) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(plain)))
	}
	return int64(binary.LittleEndian.Uint64(plain))
}

func spellBytes(text, plain []byte) []byte { return append(text, plain...) }

func spellInt(text, plain []byte) []byte { return strconv.AppendInt(text, signed(plain), 10) }

func spellUnsigned(text, plain []byte) []byte {
	if len(plain) == 4 {
		return strconv.AppendUint(text, uint64(binary.LittleEndian.Uint32(plain)), 10)
	}
	return strconv.AppendUint(text, binary.LittleEndian.Uint64(plain), 10)
}

func spellUUID(text, plain []byte) []byte {
	return fmt.Appendf(text, "%x-%x-%x-%x-%x", plain[:4], plain[4:6], plain[6:8], plain[8:10], plain[10:])
}

// spellFloat avoids an exponent where whole numbers are exact, since pandas keeps a column of ints with a null as floats.
func spellFloat(text, plain []byte) []byte {
	number, wholeBelow := math.Float64frombits(uint64(signed(plain))), float64(1<<53)
	if len(plain) == 4 {
		number, wholeBelow = float64(math.Float32frombits(binary.LittleEndian.Uint32(plain))), 1<<24
	}
	style := byte('e')
	if size := math.Abs(number); size < wholeBelow && (size >= 1e-9 || size == 0) {
		style = 'f'
	}
	return strconv.AppendFloat(text, number, style, -1, 8*len(plain))
}

// widestDecimal bounds the digits and the bytes of a decimal, whose conversion takes more than linear time.
const widestDecimal = 1000

func decimalSpelling(isInteger bool, scale int) spelling {
	return func(text, plain []byte) []byte {
		start := len(text)
		switch {
		case isInteger:
			text = spellInt(text, plain)
		case len(plain) == 0 || len(plain) > widestDecimal:
			return append(text, "NaN"...)
		default:
			text = appendTwosComplement(text, plain)
		}
		if scale == 0 {
			return text
		}
		if text[start] == '-' {
			start++
		}
		if zeros := scale + 1 - (len(text) - start); zeros > 0 {
			text = slices.Insert(text, start, bytes.Repeat([]byte{'0'}, zeros)...)
		}
		return slices.Insert(text, len(text)-scale, '.')
	}
}

func appendTwosComplement(text, bigEndian []byte) []byte {
	n := new(big.Int).SetBytes(bigEndian)
	if bigEndian[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
	}
	if n.IsInt64() {
		return strconv.AppendInt(text, n.Int64(), 10)
	}
	return n.Append(text, 10)
}

const secondsInDay = 24 * 60 * 60

func spellDate(text, plain []byte) []byte {
	return time.Unix(signed(plain)*secondsInDay, 0).UTC().AppendFormat(text, time.DateOnly)
}

// momentOf takes a count of units since 1970, or since midnight.
func momentOf(count int64, unit format.TimeUnit) time.Time {
	length := unit.Value.Duration()
	perSecond := int64(time.Second / length)
	return time.Unix(count/perSecond, count%perSecond*int64(length)).UTC()
}

func timeSpelling(t *format.TimeType) spelling {
	return func(text, plain []byte) []byte {
		moment := momentOf(signed(plain), t.Unit)
		if moment.Unix() < 0 {
			return spellInt(text, plain)
		}
		// The hour is apart, since a day may end at 24:00.
		text = moment.AppendFormat(fmt.Appendf(text, "%02d", moment.Unix()/3600), ":04:05.999999999")
		if t.IsAdjustedToUTC {
			text = append(text, "+00"...)
		}
		return text
	}
}

// timestampSpelling marks an instant as one, so that a source's `timezone` leaves it alone.
func timestampSpelling(t *format.TimestampType) spelling {
	return func(text, plain []byte) []byte {
		text = appendMoment(text, momentOf(signed(plain), t.Unit))
		if t.IsAdjustedToUTC {
			text = append(text, 'Z')
		}
		return text
	}
}

// spellInt96 reads the timestamps of Hive, Impala and Spark: nanoseconds, then a Julian day. They name no zone.
func spellInt96(text, plain []byte) []byte {
	const julianDayOf1970 = 2_440_588
	return appendMoment(text, time.Unix((signed(plain[8:])-julianDayOf1970)*secondsInDay, signed(plain[:8])).UTC())
}

func appendMoment(text []byte, moment time.Time) []byte {
	start := len(text)
	text = moment.AppendFormat(text, time.RFC3339Nano) // The time package is quickest at this layout.
	text[start+bytes.IndexByte(text[start:], 'T')] = ' '
	return text[:len(text)-len("Z")]
}
