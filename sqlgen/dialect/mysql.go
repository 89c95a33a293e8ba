package dialect

import (
	"strconv"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/session"
	"gatec/sqlgen/sql"
)

// mysql writes SQL that both MySQL and MariaDB accept. The few words in which they differ are in
// comments that only one of them executes.
type mysql struct {
	standard
	name string
}

func (d mysql) Name() string { return d.name }

// A subquery turns a varchar of more than 512 characters into text, which no index can hold whole.
func (mysql) Capabilities() Capabilities {
	return Capabilities{
		Transactions: CommitsDDL, MaxName: 64, MaxKey: 512,
		FoldsNames: true, StoresNUL: true, MovesWithoutSnapshot: true, NeedsIndexes: true, NumbersRows: true, OutlivesErrors: true,
	}
}

var mysqlTypes = [...]string{
	value.String: "longtext", value.Int: "bigint", value.Decimal: "decimal", value.Bool: "boolean", value.Date: "date",
	value.Timestamp: "datetime(6)", value.Float: "double", value.Bytes: "longblob",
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
	case "char", "varchar":
		return sizedString(catalogType), true
	case "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		return stringType, true
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		return intType, true
	case "date":
		return dateType, true
	case "datetime", "timestamp":
		return timestampType, true
	case "double":
		return floatType, true
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		return value.Type{Kind: value.Bytes}, true
	}
	return DecimalType(catalogType, "decimal")
}

func (mysql) Quote(name string) sql.Name {
	return sql.Name("`" + strings.ReplaceAll(name, "`", "``") + "`")
}

func (mysql) Qualify(table compiler.Table) compiler.Table { return table[max(len(table)-2, 0):] }

// Text spells a backslash in hexadecimal, as its meaning in quotes depends on NO_BACKSLASH_ESCAPES.
func (mysql) Text(s string) sql.Value {
	if !strings.ContainsFunc(s, isEscaped) {
		return sql.Quoted(s)
	}
	return sql.Valuef("CAST(_utf8mb4 X? AS CHAR)", hexOf(s))
}

func (d mysql) Literal(t value.Type, canonical string) sql.Value {
	switch {
	case t.Kind == value.String:
		return d.Text(canonical)
	case t.Kind == value.Float && !strings.ContainsAny(canonical, "eE"):
		return sql.Literal(canonical + "e0")
	default:
		return standardLiteral(t, canonical)
	}
}

// mysqlLongestVarchar keeps a few long columns from using up the 65,535 bytes that a row's varchars may have.
const mysqlLongestVarchar = 512

// ColumnType leaves the collation to the table. JSON is text, as MariaDB has it: MySQL's own type rounds long numbers.
func (d mysql) ColumnType(t value.Type, _ bool) string {
	switch {
	case t.Form == value.UUID:
		return "char(" + strconv.Itoa(value.UUIDLength) + ")"
	case t.Length > 0 && t.Length <= mysqlLongestVarchar:
		return d.Bounded(t, t.Length)
	default:
		return typeNamed(mysqlTypes[:], t)
	}
}

func (mysql) Bounded(t value.Type, most int) string {
	if t.Length > 0 {
		most = min(most, t.Length)
	}
	if t.Kind == value.Bytes {
		return "varbinary(" + strconv.Itoa(most) + ")"
	}
	return "varchar(" + strconv.Itoa(most) + ")"
}

func (d mysql) RawType(t value.Type) string { return d.ColumnType(rawKind(t), false) }

func (mysql) AddSeconds(timestamp, seconds sql.Value) sql.Value {
	bound := func(time string) sql.Value { return sql.Call("TO_SECONDS", sql.Quoted(time[:len(FirstTime)])) }
	isInRange := sql.Between(sql.Operate("+", sql.Call("TO_SECONDS", timestamp), seconds), bound(FirstTime), bound(lastTime))
	return sql.If(isInRange, sql.Valuef("(? + INTERVAL ? SECOND)", timestamp, seconds))
}

func (d mysql) Midnight(date sql.Value) sql.Value { return d.Cast(timestampType, date) }

func (mysql) Now() sql.Value { return sql.Literal("UTC_TIMESTAMP(6)") }

// ToUTC writes the zone out, because a new server has none loaded.
func (d mysql) ToUTC(local sql.Value, zone *time.Location) sql.Value {
	return byWrittenZone(d, local, zone)
}

func (mysql) epoch(timestamp sql.Value) sql.Value {
	return sql.Valuef("(TO_SECONDS(?) - 62167219200)", timestamp)
}

func (d mysql) pick(number sql.Value, bounds, values []sql.Value) sql.Value {
	place := sql.Valuef("? + 1", sql.Call("INTERVAL", append([]sql.Value{number}, bounds...)...))
	return d.Cast(intType, sql.Call("ELT", append([]sql.Value{place}, values...)...))
}

func (mysql) Exact(s sql.Value) sql.Value {
	return sql.Valuef("CONVERT(? USING utf8mb4) ?", s, sql.Word(session.MySQLCollation))
}

func (d mysql) Like(s sql.Value, pattern []PatternPart) sql.Cond { return standardLike(d, s, pattern) }

func (mysql) HasPair(s sql.Value, first, second string) sql.Cond {
	return sql.Condf("? REGEXP ?", s, sql.Quoted("["+first+"]["+second+"]"))
}

func (mysql) Concat(parts ...sql.Value) sql.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return sql.Call("CONCAT", parts...)
}

func (mysql) Position(s, part sql.Value) sql.Value { return sql.Call("INSTR", s, part) }

// Call changes the case of A to Z alone, as the other engines do. LOWER and UPPER would change every alphabet.
func (mysql) Call(function compiler.Function, s sql.Value) sql.Value {
	from, to := smallLetters, capitals
	switch function {
	case compiler.Length:
		return sql.Call("CHAR_LENGTH", s)
	case compiler.Trim:
		return sql.Call("TRIM", s)
	case compiler.Lower:
		from, to = to, from
	}
	changes := []sql.Value{s}
	for i := range len(from) {
		changes = append(changes, sql.Valuef("?, ?)", sql.Quoted(from[i:i+1]), sql.Quoted(to[i:i+1])))
	}
	return sql.Valuef("??", sql.Word(strings.Repeat("REPLACE(", len(from))), sql.List(changes...))
}

// IsNull hides a date from the rule by which IS NULL finds 0000-00-00 in a NOT NULL column.
func (mysql) IsNull(t value.Type, column sql.Value) sql.Cond {
	if t.Kind.IsTime() {
		return sql.Condf("? <=> NULL", column).Definite()
	}
	return sql.IsNull(column)
}

func (mysql) Same(a, b []sql.Value) sql.Cond {
	return sql.Condf("? <=> ?", sql.Row(a...), sql.Row(b...)).Definite()
}

// Grouping is a hash, because a sort reads only the first max_sort_length bytes of a value.
func (mysql) Grouping(t value.Type, typed sql.Value) sql.Value {
	if t.Kind.IsText() {
		return sql.Valuef("SHA2(?, 256)", typed)
	}
	return typed
}

// ExactNumber computes with whole numbers, because a product is rounded to 30 decimal places.
func (mysql) ExactNumber(t value.Type, typed sql.Value) (sql.Value, int) {
	if t.Scale > 0 {
		typed = sql.Operate("*", typed, PowerOfTen(t.Scale))
	}
	return sql.Cast(typed, "DECIMAL("+strconv.Itoa(mysqlDigits)+")"), t.Scale
}

// PowerOfTen is a literal.
func PowerOfTen(exponent int) sql.Value { return sql.Literal("1" + strings.Repeat("0", exponent)) }

func (mysql) Float(number sql.Value) sql.Value { return sql.Cast(number, "DOUBLE") }
