package sqlgen

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/value"
)

// mysql writes SQL that both MySQL and MariaDB accept. The few words in which they differ are in
// comments that only one of them executes.
type mysql struct {
	standard
	name string
}

// mysqlCollation compares code points and does not pad. Neither server knows the other's name for it.
// MariaDB skips a comment with a version of MySQL 8, and MySQL skips any that starts with M.
const mysqlCollation = "COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */"

func (d mysql) Name() string { return d.name }

// A subquery turns a varchar of more than 512 characters into text, which no index can hold whole.
func (mysql) Traits() Traits {
	return Traits{MaxName: 64, MaxKey: 512, FoldsNames: true, StoresNUL: true, CommitsDDL: true, MovesWithoutSnapshot: true, NeedsIndexes: true}
}

// mysqlBaseType gives int for "int(10) unsigned".
func mysqlBaseType(catalogType string) string {
	return catalogType[:strings.IndexAny(catalogType+" ", "( ")]
}

func (mysql) StoredType(catalogType string) (value.Type, bool) {
	if catalogType == "tinyint(1)" {
		return boolType, true
	}
	switch mysqlBaseType(catalogType) {
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		return stringType, true
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		return intType, true
	case "date":
		return value.Type{Kind: value.Date}, true
	case "datetime", "timestamp":
		return timestampType, true
	case "double":
		return value.Type{Kind: value.Float}, true
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		return value.Type{Kind: value.Bytes}, true
	}
	return decimalType(catalogType, "decimal")
}

func (mysql) quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (mysql) qualify(table compiler.Table) compiler.Table { return table[max(len(table)-2, 0):] }

// text spells a backslash in hexadecimal, as its meaning in quotes depends on NO_BACKSLASH_ESCAPES.
func (mysql) text(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return plainText(s)
	}
	return "CAST(_utf8mb4 X'" + hex.EncodeToString([]byte(s)) + "' AS CHAR)"
}

func (d mysql) literal(t value.Type, canonical string) string {
	switch {
	case t.Kind == value.String:
		return d.text(canonical)
	case t.Kind == value.Float && !strings.ContainsAny(canonical, "eE"):
		return canonical + "e0"
	default:
		return standardLiteral(t, canonical)
	}
}

// columnType leaves the collation to the table.
func (mysql) columnType(t value.Type, _ bool) string {
	if t.Kind == value.Decimal {
		return t.String()
	}
	return [...]string{
		value.String: "longtext", value.Int: "bigint", value.Bool: "boolean", value.Date: "date",
		value.Timestamp: "datetime(6)", value.Float: "double", value.Bytes: "longblob",
	}[t.Kind]
}

func (mysql) bounded(columnType string, most int) string {
	if columnType == "longblob" {
		return "varbinary(" + number(most) + ")"
	}
	return "varchar(" + number(most) + ")"
}

func (mysql) rawType(t value.Type) string {
	if t.Kind == value.Bytes {
		return "longblob"
	}
	return "longtext"
}

func (d mysql) null(columnType string) string { return d.cast("NULL", columnType) }

// cast has names of its own for the types.
func (d mysql) cast(typed, columnType string) string {
	names := strings.NewReplacer("longtext", "char", "longblob", "binary", "bigint", "signed", "boolean", "signed")
	return d.standard.cast(typed, strings.ToUpper(names.Replace(columnType)))
}

// values avoids VALUES, whose rows each server spells in its own way.
func (mysql) values(columns []string, rows [][]string) string {
	first := slices.Clone(rows[0])
	for i, column := range columns {
		first[i] += " AS " + column
	}
	selects := each(append([][]string{first}, rows[1:]...), func(row []string) string { return "SELECT " + strings.Join(row, ", ") })
	return block(strings.Join(selects, " UNION ALL "))
}

func (mysql) exact(s string) string { return "CONVERT(" + s + " USING utf8mb4) " + mysqlCollation }

// lacks hides a date from the rule by which IS NULL finds 0000-00-00 in a NOT NULL column.
func (mysql) lacks(t value.Type, column string) string {
	if t.Kind == value.Date || t.Kind == value.Timestamp {
		return column + " <=> NULL"
	}
	return isNull(column)
}

// grouping starts with a hash, because a sort reads only the first max_sort_length bytes of a value.
func (mysql) grouping(t value.Type, typed string) []string {
	if isText(t) {
		return []string{"SHA2(" + typed + ", 256)"}
	}
	return []string{typed}
}

func (mysql) same(a, b string) string { return a + " <=> " + b }

func (d mysql) like(s string, pattern []patternPart) string { return standardLike(d, s, pattern) }

func (mysql) concat(parts ...string) string { return "CONCAT" + parens(commas(parts)) }

func (mysql) position(s, part string) string { return "INSTR(" + s + ", " + part + ")" }

// call changes the case of A to Z alone, as the other engines do. LOWER and UPPER would change every alphabet.
func (mysql) call(function compiler.Function, s string) string {
	from, to := smallLetters, capitals
	switch function {
	case compiler.Length:
		return "CHAR_LENGTH(" + s + ")"
	case compiler.Trim:
		return "TRIM(" + s + ")"
	case compiler.Lower:
		from, to = to, from
	}
	var changes []string
	for i := range len(from) {
		changes = append(changes, plainText(from[i:i+1])+", "+plainText(to[i:i+1])+")")
	}
	return strings.Repeat("REPLACE(", len(from)) + indent("\n"+s+",\n"+commas(changes))
}

// exactNumber computes with whole numbers, because a product is rounded to 30 decimal places.
func (mysql) exactNumber(t value.Type, typed string) (string, int) {
	return "CAST(" + product(typed, powerOfTen(t.Scale)) + " AS DECIMAL(" + number(mysqlDigits) + "))", t.Scale
}

func (mysql) float(number string) string { return "CAST(" + number + " AS DOUBLE)" }
