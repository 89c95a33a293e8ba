package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// typeWords are the first words of SQL's type names, for the types that are not strings.
var typeWords = [...]string{
	value.Int:       "int integer bigint smallint tinyint mediumint int2 int4 int8 year unsigned",
	value.Decimal:   "decimal numeric number",
	value.Bool:      "bool boolean",
	value.Date:      "date",
	value.Timestamp: "timestamp timestamptz datetime",
	value.Float:     "float real double",
	value.Bytes:     "blob tinyblob mediumblob longblob bytea binary varbinary",
}

// LikelyType is the type that a spec would give a column of the catalog. It reports false where only the
// values can tell: the column has no type, or is a decimal of no size or of too large a one.
func LikelyType(d Dialect, catalogType string) (value.Type, bool) {
	t, isKnown := d.StoredType(catalogType)
	if !isKnown {
		lower := strings.ToLower(catalogType)
		word, _, _ := strings.Cut(strings.ReplaceAll(lower, "(", " "), " ")
		if word == "" || word == "any" {
			return t, false
		}
		t = value.Type{Kind: value.Kind(max(slices.IndexFunc(typeWords[:], func(words string) bool { return slices.Contains(strings.Fields(words), word) }), 0))}
		if strings.HasSuffix(lower, "]") {
			return stringType, true
		} else if t.Kind == value.Decimal {
			t, _ = decimalType(lower, word)
		}
	}
	return t, t.Kind != value.Decimal || t.Precision > 0 && t.Precision <= compiler.MaxPrecision && t.Scale >= 0 && t.Scale <= t.Precision
}
