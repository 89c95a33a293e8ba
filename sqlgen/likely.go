package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
)

// typeWords are the first words of SQL's type names, for the types that are not strings.
var typeWords = [...]string{
	value.Int:       "int integer bigint smallint tinyint mediumint int2 int4 int8 year unsigned oid",
	value.Decimal:   "decimal numeric number",
	value.Bool:      "bool boolean",
	value.Date:      "date",
	value.Timestamp: "timestamp timestamptz datetime",
	value.Float:     "float real double",
	value.Bytes:     "blob tinyblob mediumblob longblob bytea binary varbinary",
}

// mysqlBinaryTypes have no text of their own. PostgreSQL's types of the same names have.
const mysqlBinaryTypes = "geometry point linestring polygon multipoint multilinestring multipolygon " +
	"geometrycollection geomcollection vector"

// LikelyType is the type that a spec would give a column of the catalog. It reports false where only the
// values can tell: the column has no type, or is a decimal of no size or of too large a one.
func LikelyType(d Dialect, catalogType string) (value.Type, bool) {
	name := strings.ToLower(catalogType)
	word, _, _ := strings.Cut(strings.ReplaceAll(name, "(", " "), " ")
	sizes := sizesOf(name)
	isMySQL := d.Name() == "mysql" || d.Name() == "mariadb"
	isAmong := func(words string) bool { return slices.Contains(strings.Fields(words), word) }
	switch {
	case word == "" || word == "any":
		return value.Type{}, false
	case strings.HasSuffix(name, "]"):
		return likelyArray(d, strings.TrimSuffix(name, "[]")), true
	case d.Name() == "sqlserver":
		return dialect.SQLServerType(name), true
	case isAmong("json jsonb"):
		return value.JSONType, true
	case word == "uuid":
		return value.UUIDType, true
	case word == "timestamptz", word == "timestamp" && (isMySQL || strings.HasSuffix(name, "with time zone")):
		return value.InstantType, true
	case isAmong("character char varchar") && !d.Capabilities().Untyped && sizes[0] <= value.MaxLength:
		return value.Type{Kind: value.String, Length: sizes[0]}, true
	case isMySQL && (name == "tinyint(1)" || name == "bit(1)"):
		return value.Type{Kind: value.Bool}, true
	case isMySQL && (word == "bigint" && strings.Contains(name, "unsigned") || name == "bit(64)"):
		return value.Type{Kind: value.Decimal, Precision: len("18446744073709551615")}, true
	case isMySQL && word == "bit":
		return value.Type{Kind: value.Int}, true
	case isMySQL && isAmong(mysqlBinaryTypes):
		return value.Type{Kind: value.Bytes}, true
	case d.Name() == "postgres" && name == "money":
		return value.Type{Kind: value.Decimal, Precision: 19, Scale: 2}, true
	case isAmong(typeWords[value.Decimal]), d.Name() == "sqlite" && word == "decimal_text":
		return likelyDecimal(sizes[0], sizes[1])
	default:
		return value.Type{Kind: value.Kind(max(slices.IndexFunc(typeWords[:], isAmong), int(value.String)))}, true
	}
}

// likelyArray has strings for the elements that no array of a spec can have.
func likelyArray(d Dialect, elementType string) value.Type {
	element, isKnown := LikelyType(d, elementType)
	array, exists := value.ArrayOf(element)
	if !isKnown || !exists || elementType == "money" {
		array, _ = value.ArrayOf(stringType)
	}
	return array
}

// sizesOf reads the numbers of a type such as numeric(12,2). Those that it lacks are 0.
func sizesOf(name string) (sizes [2]int) {
	_, list, _ := strings.Cut(name, "(")
	list, _, _ = strings.Cut(list, ")")
	for i, size := range strings.SplitN(list, ",", len(sizes)) {
		sizes[i], _ = strconv.Atoi(strings.TrimSpace(size))
	}
	return sizes
}

// likelyDecimal also takes PostgreSQL's scales that are negative, or larger than the precision.
func likelyDecimal(precision, scale int) (value.Type, bool) {
	t := value.Type{Kind: value.Decimal, Precision: max(precision-scale, 0) + max(scale, 0), Scale: max(scale, 0)}
	return t, precision > 0 && t.Precision <= compiler.MaxPrecision
}
