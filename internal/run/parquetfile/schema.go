package parquetfile

import (
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"gatec/compiler/value"
)

// Column is a column of a file that is being read. A field of a struct is one too, with a name like address.city.
type Column struct {
	Name string
	// Declared is the type in Parquet's words, such as DECIMAL(9,2) or LIST.
	Declared string
	// Type holds the column's values exactly. It means nothing unless the column IsReadable.
	Type     value.Type
	Nullable bool

	// spell is nil if the type has no exact reading.
	spell    spelling
	physical format.Type
	// width is that of each value in bytes, or 0 if they differ.
	width int
	// chunk is the column's place in a row group, and level the definition level of a value that is not null.
	chunk, level int
}

// IsReadable reports whether the column's type has an exact reading. A list or an interval has none.
func (c *Column) IsReadable() bool { return c.spell != nil }

const errSchema damage = "its schema is malformed"

// schemaWalk flattens the tree of a schema, which the footer lists depth first.
type schemaWalk struct {
	rest    []format.SchemaElement
	columns []Column
	leaves  int
	// nameBytes counts the joined names, which repeat their structs' names.
	nameBytes int
}

func columnsOf(schema []format.SchemaElement) (columns []Column, leaves int, err error) {
	if len(schema) == 0 {
		return nil, 0, errSchema
	}
	w := schemaWalk{rest: schema[1:]}
	if err := w.children(&schema[0], nil, 0, true); err != nil {
		return nil, 0, err
	}
	if len(w.rest) > 0 {
		return nil, 0, errSchema
	}
	return w.columns, w.leaves, nil
}

// children only counts the leaves of a parent that is not flat.
func (w *schemaWalk) children(parent *format.SchemaElement, path []string, level int, isFlat bool) error {
	const deepest, mostNameBytes = 100, 8 << 20
	for range parent.NumChildren.V {
		if len(w.rest) == 0 || len(path) > deepest || w.nameBytes > mostNameBytes {
			return errSchema
		}
		e := &w.rest[0]
		w.rest = w.rest[1:]
		path, level := append(path, e.Name), level
		if e.RepetitionType.V == format.Optional {
			level++
		}
		isLeaf := e.Type.Valid && e.NumChildren.V == 0
		isStruct := !isLeaf && e.RepetitionType.V != format.Repeated && !e.ConvertedType.Valid && e.LogicalType.Value == nil
		if isFlat && !isStruct {
			column := Column{Name: strings.Join(path, "."), Nullable: level > 0, chunk: w.leaves, level: level}
			column.setType(e, isLeaf)
			w.columns = append(w.columns, column)
			w.nameBytes += len(column.Name)
		}
		if isLeaf {
			w.leaves++
		} else if err := w.children(e, path, level, isFlat && isStruct); err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) setType(e *format.SchemaElement, isLeaf bool) {
	logical, unknown := logicalOf(e)
	switch {
	case e.RepetitionType.V == format.Repeated:
		c.Declared = "LIST"
		return
	case unknown != "":
		c.Declared = unknown
		return
	case logical != nil:
		c.Declared = logical.String()
	default:
		c.Declared = e.Type.V.String()
	}
	if !isLeaf {
		return
	}
	c.physical = e.Type.V
	switch c.physical {
	case format.Boolean:
		c.width = 1
	case format.Int32, format.Float:
		c.width = 4
	case format.Int64, format.Double:
		c.width = 8
	case format.Int96:
		c.width = 12
	case format.FixedLenByteArray:
		c.width = int(e.TypeLength.V)
	}
	if c.width > 0 || c.physical == format.ByteArray {
		c.Type, c.spell = readingOf(logical, c.physical, c.width)
	}
}

// logicalOf also reads the names that older files have in place of logical types. If it has none to give
// for such a name, unknown has that name.
func logicalOf(e *format.SchemaElement) (_ format.LogicalTypeValue, unknown string) {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value, ""
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8:
		return &format.StringType{}, ""
	case deprecated.Enum:
		return &format.EnumType{}, ""
	case deprecated.Json:
		return &format.JsonType{}, ""
	case deprecated.Bson:
		return &format.BsonType{}, ""
	case deprecated.List:
		return &format.ListType{}, ""
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}, ""
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, ""
	case deprecated.Date:
		return &format.DateType{}, ""
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}, ""
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}, ""
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}, ""
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}, ""
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}, ""
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}, ""
	case deprecated.Interval:
		return nil, "INTERVAL"
	default:
		return nil, "UNKNOWN"
	}
}
