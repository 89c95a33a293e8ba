package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/value"
)

// In strict mode, a warning in a statement that writes is an error. So no expression here may even try a
// conversion that could fail: each stands behind a test that cannot.

func (d mysql) expose(c sourceColumn) string {
	column, base := c.reference, mysqlBaseType(c.catalogType)
	stored, isKnown := d.StoredType(c.catalogType)
	switch kind := c.Type.Kind; {
	case kind == value.Bytes:
		return column
	case isKnown && stored == stringType:
		return d.cast(column, "longtext")
	case c.isLocal && c.catalogType == "":
		isInstant := anyRow("information_schema.COLUMNS", append(d.names(c.table), "COLUMN_NAME = "+d.text(c.From), "DATA_TYPE = 'timestamp'")...)
		return d.concat(column, cases("''", branch{exists(isInstant), "'+00'"}))
	case c.isLocal && d.isInstant(c.catalogType):
		return d.concat(column, "'+00'")
	case base == "float", base == "" && (kind == value.Float || kind == value.Decimal):
		// A FLOAT is printed with six digits. Where those stand for another FLOAT, this takes all of its digits.
		text := "CONCAT(" + column + ")"
		isRounded := allOf("COERCIBILITY("+column+") > 4", column+" <> "+text, column+" <> CAST("+text+" AS FLOAT)")
		return cases("CONCAT(COALESCE("+column+"))", branch{explained(isRounded, "The column is a FLOAT, and its usual six digits lose something."), "CONCAT(" + column + " + 0e0)"})
	case base == "" && kind == value.Int:
		// The decimal widens a FLOAT, and leaves any other number and all text as it is.
		return "COALESCE(" + column + ", CAST(NULL AS DECIMAL))"
	case base == "", base == "bit":
		// This gives a BIT's number, in place of its bytes.
		return "COALESCE(" + column + ")"
	default:
		return column
	}
}

func (mysql) isInstant(catalogType string) bool { return mysqlBaseType(catalogType) == "timestamp" }

// extract leaves the bytes of a binary column alone. A cast would make null or ? of those that are not UTF-8.
func (d mysql) extract(t value.Type, column string) string {
	if t.Kind == value.Bytes {
		return d.cast(column, "longblob")
	}
	return "CONCAT(" + column + ")"
}

// matches ends with a test for any further character, because $ also matches before a last line break.
func (d mysql) matches(raw, pattern string) string {
	const longest = "300"
	return allOf("LENGTH("+raw+") < "+longest, d.exact(raw)+" REGEXP '(?s)^"+pattern+"(?!.)'")
}

func (d mysql) parse(t value.Type, raw string) string {
	switch t.Kind {
	case value.Int:
		exact := d.parseDecimal(value.Type{Kind: value.Decimal, Precision: intDigits}, raw)
		return when(d.matches(raw, decimalPattern(intDigits, 0)), when(exact+" BETWEEN "+leastInt+" AND "+largestInt, d.cast(exact, "bigint")))
	case value.Decimal:
		return when(d.matches(raw, decimalPattern(t.Precision, t.Scale)), d.parseDecimal(t, raw))
	case value.Float:
		return when(d.matches(raw, floatPattern), d.parseFloat(raw))
	case value.Bool:
		return parseBool("LOWER(" + d.exact(raw) + ")")
	case value.Date:
		return when(d.matches(raw, datePattern), d.cast("LEFT("+raw+", 10)", "date"))
	case value.Timestamp:
		return cases("", branch{d.matches(raw, zonelessTimePattern), d.parseClock(raw)}, branch{d.matches(raw, zonedTimePattern), d.parseZoned(raw)})
	default:
		return raw
	}
}

// parseDecimal drops long runs of zeros, for which the server's parser has no room.
func (d mysql) parseDecimal(t value.Type, raw string) string {
	const room = "60"
	short := "LEFT(REGEXP_REPLACE(" + d.exact(raw) + ", '(?<![0-9.])0+(?=[0-9])', ''), " + room + ")"
	return d.cast(cases(short, branch{"LENGTH(" + raw + ") < " + room, d.exact(raw)}), d.columnType(t, false))
}

// parseFloat works out the number's size first, as the cast of too large a one is an error.
func (d mysql) parseFloat(raw string) string {
	lowered := "LOWER(" + d.exact(raw) + ")"
	mantissa := d.float("SUBSTRING_INDEX(" + lowered + ", 'e', 1)")
	exponent := cases("0", branch{d.position(lowered, "'e'") + " > 0", d.float("SUBSTRING_INDEX(" + lowered + ", 'e', -1)")})
	return cases("", branch{mantissa + " = 0", "0e0"},
		branch{"ABS(LOG10(ABS(" + mantissa + ")) + " + exponent + ") < 301", when(d.fits(value.Type{Kind: value.Float}, d.float(raw)), d.float(raw))})
}

func (d mysql) parseClock(zoneless string) string {
	return d.cast("REPLACE(LEFT("+zoneless+", 26), 'T', ' ')", "datetime(6)")
}

func (d mysql) parseZoned(raw string) string {
	zone := "REGEXP_SUBSTR(SUBSTR(" + d.exact(raw) + ", 17), '[Z+-].*')"
	local := d.parseClock("LEFT(" + raw + ", CHAR_LENGTH(" + raw + ") - CHAR_LENGTH(" + zone + "))")
	// MySQL warns of a time that starts with a plus.
	offset := "TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(" + zone + ", 'Z', '+00'), ':00'), 6), '+', ''))"
	return d.addSeconds(local, "(0 - "+offset+")")
}

func (d mysql) fits(t value.Type, column string) string {
	switch t.Kind {
	case value.Int:
		return column + " <= " + largestInt
	case value.Bool:
		return in(column, []string{"0", "1"})
	case value.Float:
		return or(column+" = 0", "ABS("+column+") BETWEEN 1e-300 AND 1e300")
	case value.Date, value.Timestamp:
		// Some SQL modes store dates such as 0000-00-00, 2024-00-10 and 2024-02-30.
		day, lastDay := "DAYOFMONTH("+column+")", "DAYOFMONTH(LAST_DAY(CONCAT(LEFT("+column+", 8), '01')))"
		return and("YEAR("+column+") > 0", "MONTH("+column+") > 0", day+" > 0", or(day+" < 29", day+" <= "+lastDay))
	default:
		return always
	}
}

func (d mysql) spell(t value.Type, typed string) string {
	switch t.Kind {
	case value.String, value.Bytes:
		return typed
	case value.Bool:
		return cases("", branch{typed, "'true'"}, branch{not(typed), "'false'"})
	case value.Timestamp:
		return "REPLACE(" + d.cast(typed, "longtext") + ", '.000000', '')"
	default:
		return d.cast(typed, "longtext")
	}
}

func (d mysql) show(t value.Type, raw string) string {
	if t.Kind == value.Bytes {
		return d.cast("LOWER(HEX("+raw+"))", "longtext")
	}
	return raw
}

func (d mysql) addSeconds(timestamp, seconds string) string {
	bound := func(time string) string { return "TO_SECONDS(" + plainText(time[:len(firstTime)]) + ")" }
	isInRange := "TO_SECONDS(" + timestamp + ") + " + seconds + " BETWEEN " + bound(firstTime) + " AND " + bound(lastTime)
	return when(isInRange, "("+timestamp+" + INTERVAL "+seconds+" SECOND)")
}

func (d mysql) midnight(date string) string { return d.cast(date, "datetime(6)") }

func (mysql) now() string { return "UTC_TIMESTAMP(6)" }

// fence sets the largest limit, as a subquery with a limit is never merged into its query.
func (mysql) fence(query string) string { return query + "\nLIMIT 18446744073709551615" }

// names picks a table's rows in information_schema.
func (d mysql) names(table compiler.Table) []string {
	return []string{"TABLE_SCHEMA = " + d.schemaOf(table), "TABLE_NAME = " + d.text(table[len(table)-1])}
}

func (d mysql) schemaOf(table compiler.Table) string {
	if len(table) < 2 {
		return "DATABASE()"
	}
	return d.text(table[len(table)-2])
}
