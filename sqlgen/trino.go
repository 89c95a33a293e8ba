package sqlgen

import (
	"fmt"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/value"
)

// trino reads from any catalog, and stores in Iceberg tables. This file has its values and expressions,
// trino_store.go its tables, and trino_lock.go what keeps two loads apart.
type trino struct{ standard }

func (trino) Name() string { return "trino" }

// A metastore takes names of 128 bytes, of which a scratch table's prefix needs some.
func (trino) Traits() Traits {
	return Traits{MaxName: 110, FoldsNames: true, StoresNUL: true, CommitsDDL: true, Distributed: true, ColumnsHideAliases: true}
}

var trinoTypes = [...]string{
	value.String: "varchar", value.Int: "bigint", value.Decimal: "decimal", value.Bool: "boolean", value.Date: "date",
	value.Timestamp: "timestamp(6)", value.Float: "double", value.Bytes: "varbinary",
}

func (trino) StoredType(catalogType string) (value.Type, bool) {
	name, digits, _ := strings.Cut(catalogType, "(")
	switch {
	case name == "integer", name == "smallint", name == "tinyint":
		return intType, true
	case name == "varchar":
		return stringType, true
	case name == "timestamp":
		return timestampType, len(digits) == len("6)") && digits <= "6)"
	}
	return namedType(trinoTypes[:], catalogType)
}

func (trino) text(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return plainText(s)
	}
	var escaped strings.Builder
	for _, r := range s {
		if r == '\\' || unicode.IsControl(r) {
			fmt.Fprintf(&escaped, `\%04X`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return "U&" + plainText(escaped.String())
}

func (d trino) literal(t value.Type, canonical string) string {
	switch t.Kind {
	case value.String:
		return d.text(canonical)
	case value.Decimal:
		return "DECIMAL " + plainText(canonical)
	case value.Float:
		return "DOUBLE " + plainText(canonical)
	default:
		return standardLiteral(t, canonical)
	}
}

func (trino) columnType(t value.Type, _ bool) string {
	if t.Kind == value.Decimal {
		return "decimal(" + number(t.Precision) + ", " + number(t.Scale) + ")"
	}
	return trinoTypes[t.Kind]
}

func (trino) rawType(t value.Type) string {
	if t.Kind == value.Bytes {
		return trinoTypes[value.Bytes]
	}
	return trinoTypes[value.String]
}

// expose asks typeof where the catalog is not known, so each branch must be valid for a column of any type.
func (d trino) expose(column sourceColumn) string {
	if column.Type.Kind == value.Bytes {
		return column.reference
	}
	text, formatted := d.extract(stringType, column.reference), "format('%s', "+column.reference+")"
	var branches []branch
	mend := func(start, end, mended string) {
		isSuch := "typeof(" + column.reference + ") LIKE '" + start + "%" + end + "'"
		if column.catalogType != "" {
			isSuch = boolean(strings.HasPrefix(column.catalogType, start) && strings.HasSuffix(column.catalogType, end))
		}
		branches = append(branches, branch{isSuch, mended})
	}
	mend("char", "", "rtrim("+text+", ' ')")
	switch t := column.Type; t.Kind {
	case value.String:
		mend("json", "", when(notNull(column.reference), formatted))
	case value.Date, value.Timestamp:
		// A cast would give the zone's name, and this gives its offset first.
		mend("timestamp", "time zone", when(notNull(column.reference), "split_part("+formatted+", '[', 1)"))
	case value.Int, value.Decimal:
		// These are written with an exponent, which only a float may have.
		exact := tryCast(text, d.columnType(value.Type{Kind: value.Decimal, Precision: trinoDigits, Scale: t.Scale}, false))
		plain := cases(text, branch{d.float(exact) + " = " + tryCast(text, "double"), d.extract(stringType, exact)})
		mend("double", "", plain)
		mend("real", "", plain)
	}
	if mended := cases(text, branches...); mended != text {
		return mended
	}
	return column.reference
}

func (d trino) extract(t value.Type, column string) string { return d.cast(column, d.rawType(t)) }

func tryCast(raw, columnType string) string { return "TRY_CAST(" + raw + " AS " + columnType + ")" }

func (d trino) parse(t value.Type, raw string) string {
	// $ would also match before a final line end.
	matches := func(pattern string) string { return "regexp_like(" + raw + `, '\A` + pattern + `\z')` }
	columnType := d.columnType(t, false)
	switch t.Kind {
	case value.Int:
		return when(matches(decimalPattern(intDigits, 0)), tryCast(tryCast(raw, "decimal(19, 0)"), columnType))
	case value.Decimal:
		return when(matches(decimalPattern(t.Precision, t.Scale)), tryCast(raw, columnType))
	case value.Float:
		// A number that is too small becomes zero, so only the text can tell.
		typed := tryCast(raw, columnType)
		return when(matches(floatPattern), cases("",
			branch{matches("[^1-9eE]*([eE].*)?"), d.literal(t, "0")}, branch{"abs(" + typed + ") BETWEEN 1e-300 AND 1e300", typed}))
	case value.Bool:
		return parseBool(d.call(compiler.Lower, raw))
	case value.Date:
		return when(matches(datePattern), tryCast("substr("+raw+", 1, 10)", columnType))
	case value.Timestamp:
		// Trino knows no offset beyond 14:00, so the offset is taken off by hand.
		local := tryCast("regexp_extract(replace("+raw+", 'T', ' '), '.{10}( [0-9:]+([.][0-9]{1,6})?)?')", columnType)
		part := func(digits string) string {
			return "COALESCE(" + tryCast("regexp_replace(substr("+raw+", 17), '.*([+-])"+digits+".*', '$1$2')", "bigint") + ", 0)"
		}
		return cases("", branch{matches(zonelessTimePattern), local},
			branch{matches(zonedTimePattern), d.addSeconds(local, "-3600 * "+part("(..)")+"\n- 60 * "+part("..:?(.*)"))})
	default:
		return raw
	}
}

func (d trino) fits(t value.Type, column string) string {
	if t.Kind == value.Decimal {
		return always
	}
	return postgres{}.fits(t, column)
}

func (d trino) spell(t value.Type, typed string) string {
	switch t.Kind {
	case value.String, value.Bytes:
		return typed
	case value.Timestamp:
		return "replace(" + d.extract(t, d.cast(typed, d.columnType(t, false))) + ", '.000000')"
	default:
		return d.extract(t, typed)
	}
}

func (trino) show(t value.Type, raw string) string {
	if t.Kind == value.Bytes {
		return "lower(to_hex(" + raw + "))"
	}
	return raw
}

// addSeconds names the sum with a lambda, as a time zone's table of offsets is too long to write twice.
func (d trino) addSeconds(timestamp, seconds string) string {
	return "element_at(filter(" + indent("\nARRAY[date_add('second', "+seconds+", "+timestamp+")],\nmoment -> "+d.fits(timestampType, "moment")) + "\n), 1)"
}

func (d trino) midnight(date string) string { return d.cast(date, trinoTypes[value.Timestamp]) }

func (d trino) now() string {
	return d.cast("current_timestamp(6) AT TIME ZONE 'UTC'", trinoTypes[value.Timestamp])
}

func (d trino) like(s string, pattern []patternPart) string { return standardLike(d, s, pattern) }

func (trino) byteLength(s string) string { return "length(to_utf8(" + s + "))" }

// call changes only ASCII letters and trims only spaces, as the other engines do.
func (d trino) call(function compiler.Function, s string) string {
	switch function {
	case compiler.Lower:
		return "translate(" + s + ", " + plainText(capitals) + ", " + plainText(smallLetters) + ")"
	case compiler.Upper:
		return "translate(" + s + ", " + plainText(smallLetters) + ", " + plainText(capitals) + ")"
	case compiler.Trim:
		return "trim(BOTH ' ' FROM " + s + ")"
	default:
		return d.standard.call(function, s)
	}
}

func (d trino) exactNumber(t value.Type, typed string) (string, int) {
	if t.Kind == value.Int {
		return d.cast(typed, "decimal(19, 0)"), 0
	}
	return typed, 0
}

func (trino) tolerate(condition string) string { return "TRY(" + condition + ")" }
