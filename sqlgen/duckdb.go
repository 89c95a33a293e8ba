package sqlgen

import (
	"encoding/hex"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/value"
)

// duckdb is only a dialect of the generated files: its driver needs cgo.
type duckdb struct{ standard }

func (duckdb) Name() string { return "duckdb" }

func (duckdb) Traits() Traits { return Traits{MaxName: 1000, FoldsNames: true, StoresNUL: true} }

var duckdbTypes = [...]string{
	value.String: "VARCHAR", value.Int: "BIGINT", value.Decimal: "DECIMAL", value.Bool: "BOOLEAN", value.Date: "DATE",
	value.Timestamp: "TIMESTAMP", value.Float: "DOUBLE", value.Bytes: "BLOB",
}

func (duckdb) StoredType(catalogType string) (value.Type, bool) {
	return namedType(duckdbTypes[:], catalogType)
}

func (duckdb) text(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return plainText(s)
	}
	return "decode(unhex('" + hex.EncodeToString([]byte(s)) + "'))"
}

func (d duckdb) literal(t value.Type, canonical string) string {
	switch {
	case t.Kind == value.String:
		return d.text(canonical)
	case t.Kind == value.Bytes:
		return "unhex('" + hex.EncodeToString([]byte(canonical)) + "')"
	case t.Kind == value.Float:
		return d.float(plainText(canonical))
	case t.Kind == value.Decimal && len(canonical) > compiler.MaxPrecision:
		// A bare number of more than 38 digits, counting a zero before the point, is a double.
		return d.cast(plainText(canonical), d.columnType(t, false))
	default:
		return standardLiteral(t, canonical)
	}
}

func (duckdb) columnType(t value.Type, _ bool) string {
	if t.Kind == value.Decimal {
		return strings.ToUpper(t.String())
	}
	return duckdbTypes[t.Kind]
}

func (duckdb) rawType(t value.Type) string {
	if t.Kind == value.Bytes {
		return duckdbTypes[value.Bytes]
	}
	return duckdbTypes[value.String]
}

func (d duckdb) extract(t value.Type, column string) string { return d.cast(column, d.rawType(t)) }

// parse uses TRY_CAST even behind a test, because the optimiser may compute a repeated part for every row.
func (d duckdb) parse(t value.Type, raw string) string {
	matches := func(pattern string) string { return "regexp_full_match(" + raw + ", '" + pattern + "')" }
	try := func(text string, t value.Type) string {
		return "TRY_CAST(" + text + " AS " + d.columnType(t, false) + ")"
	}
	switch t.Kind {
	case value.Int:
		return when(matches(decimalPattern(intDigits, 0)), try(raw, t))
	case value.Decimal:
		return when(matches(decimalPattern(t.Precision, t.Scale)), try(raw, t))
	case value.Float:
		isZero := "NOT regexp_matches(" + raw + ", '^[^eE]*[1-9]')"
		return when(matches(floatPattern), cases("", branch{isZero, "0"}, branch{"abs(" + try(raw, t) + ") BETWEEN 1e-300 AND 1e300", try(raw, t)}))
	case value.Bool:
		return parseBool("lower(" + d.exact(raw) + ")")
	case value.Date:
		return when(matches(datePattern), try("left("+raw+", 10)", t))
	case value.Timestamp:
		// A cast to TIMESTAMP ignores an offset, and one to TIMESTAMPTZ needs an extension.
		local := try("regexp_extract("+raw+", '^.{10}([T ][0-9:.]{5,15})?')", t)
		zone := func(group string) string {
			return "COALESCE(" + try("regexp_extract(substr("+raw+", 17), '([+-])(..):?(..)?', "+group+")", intType) + ", 0)"
		}
		offset := "(" + zone("2") + " * 3600 + " + zone("3") + " * 60) * " + cases("-1", branch{d.position("substr("+raw+", 17)", "'-'") + " > 0", "1"})
		return cases("", branch{matches(zonelessTimePattern), local}, branch{matches(zonedTimePattern), d.addSeconds(local, offset)})
	default:
		return raw
	}
}

func (d duckdb) spell(t value.Type, typed string) string {
	switch t.Kind {
	case value.String, value.Bytes:
		return typed
	case value.Timestamp:
		return "replace(strftime(" + typed + ", '%Y-%m-%d %H:%M:%S.%f'), '.000000', '')"
	default:
		return d.extract(t, typed)
	}
}

func (duckdb) show(t value.Type, raw string) string {
	if t.Kind == value.Bytes {
		return "lower(hex(" + raw + "))"
	}
	return raw
}

func (d duckdb) addSeconds(timestamp, seconds string) string {
	sum := "(" + timestamp + " + to_seconds(" + seconds + "))"
	return when(sum+" BETWEEN "+d.literal(timestampType, firstTime)+" AND "+d.literal(timestampType, lastTime), sum)
}

func (duckdb) now() string { return "make_timestamp(epoch_us(now()))" }

func (duckdb) exact(s string) string { return s + ` COLLATE "C"` }

func (d duckdb) like(s string, pattern []patternPart) string { return standardLike(d, s, pattern) }

func (duckdb) byteLength(s string) string { return "strlen(" + s + ")" }

// call changes the case of A to Z alone, and trims only U+0020, as the other engines do.
func (d duckdb) call(function compiler.Function, s string) string {
	switch function {
	case compiler.Lower:
		return "translate(" + s + ", '" + capitals + "', '" + smallLetters + "')"
	case compiler.Upper:
		return "translate(" + s + ", '" + smallLetters + "', '" + capitals + "')"
	case compiler.Trim:
		return "trim(" + s + ", ' ')"
	default:
		return d.standard.call(function, s)
	}
}

// exactNumber computes with 128-bit integers, because a DECIMAL overflows long before its 38 digits are used.
func (d duckdb) exactNumber(t value.Type, typed string) (string, int) {
	if t.Scale > 0 {
		typed = "replace(" + d.extract(t, typed) + ", '.', '')"
	}
	return d.cast(typed, "HUGEINT"), t.Scale
}

func (d duckdb) limits(feed *compiler.Feed) []limit {
	return digitLimits(feed, d.Name(), compiler.MaxPrecision)
}

// session undoes a default collation, which would apply to every column that names none.
func (duckdb) session() []string { return []string{"SET default_collation = 'C'"} }

// querySession makes a TIMESTAMPTZ at midnight UTC read as that date.
func (d duckdb) querySession() []string { return append(d.session(), "SET TimeZone = 'UTC'") }

// stopIf spoils the transaction, so that nothing commits even if the shell goes on.
func (duckdb) stopIf(summary string, _ []string) []string {
	return []string{query{columns: []string{"error(s.error) AS error"}, from: summary + " AS s", where: []string{notNull("s.error")}}.String()}
}

func (d duckdb) columnsOf(table compiler.Table) string {
	place := append([]string{"current_database()", "current_schema()"}[:max(3-len(table), 0)], each(table, d.text)...)
	var where []string
	for i, column := range []string{"database_name", "schema_name", "table_name"} {
		where = append(where, "lower("+column+") = lower("+place[i]+")")
	}
	return query{columns: []string{"column_name", "data_type"}, from: "duckdb_columns()", where: where, orderBy: []string{"column_index"}}.String()
}

func (d duckdb) createSchema(table compiler.Table) []string {
	if len(table) < 2 {
		return nil
	}
	return []string{"CREATE SCHEMA IF NOT EXISTS " + tableName(d, table[:len(table)-1])}
}

func (duckdb) addMissingColumns(table string, definitions []string) []string {
	return each(definitions, func(definition string) string {
		return "ALTER TABLE " + table + " ADD COLUMN IF NOT EXISTS " + definition
	})
}

func (d duckdb) widen(table, column string, _, to value.Type) []string {
	return []string{"ALTER TABLE " + table + " ALTER COLUMN " + column + " TYPE " + d.columnType(to, false)}
}
