package sqlgen

import (
	"strings"

	"gatec/compiler/value"
)

// parse checks shapes with GLOB, as SQLite has no regular expressions and its casts accept anything.
func (d sqlite) parse(t value.Type, raw string) string {
	switch t.Kind {
	case value.Int, value.Decimal:
		return d.parseNumber(t, raw)
	case value.Float:
		return d.parseFloat(raw)
	case value.Bool:
		return parseBool("lower(" + cases(raw, branch{in(raw, []string{"0", "1"}), "CAST(" + raw + " AS INTEGER)"}) + ")")
	case value.Date:
		midnight := "rtrim(substr(" + raw + ", 12), '0:.+Z') = ''"
		return cases("", branch{sqliteRespells("date", raw), raw}, branch{midnight, "substr(" + d.parseTimestamp(raw) + ", 1, 10)"})
	case value.Timestamp:
		return cases(d.parseTimestamp(raw), branch{sqliteRespells("datetime", raw), raw})
	case value.Bytes:
		return "CAST(" + raw + " AS BLOB)"
	default:
		return d.extract(t, raw)
	}
}

func globs(s, pattern string) string { return s + " GLOB '" + pattern + "'" }

func neverGlobs(s string, patterns ...string) []string {
	return each(patterns, func(pattern string) string { return s + " NOT GLOB '" + pattern + "'" })
}

// isPlainNumber holds for digits with at most a leading sign and one point.
func isPlainNumber(s string) []string {
	return append(neverGlobs(s, "*[^0-9.+-]*", "?*[+-]*", "*.*.*"), globs(s, "*[0-9]*"))
}

func (d sqlite) parseNumber(t value.Type, raw string) string {
	isInteger, isReal := "typeof("+raw+") = 'integer'", "typeof("+raw+") = 'real'"
	digits := "ltrim(" + raw + ", '+-0')"
	shape := append(isPlainNumber(raw), neverGlobs(raw, "*."+strings.Repeat("?", t.Scale)+"*[1-9]*")...)
	if t.Kind == value.Int {
		integer := "CAST(" + raw + " AS INTEGER)"
		// The cast stops at the largest integer, so its digits must be those of the text.
		keepsDigits := digits + " || '.' GLOB ltrim(" + integer + ", '-0') || '.*'"
		return cases("", branch{isInteger, raw}, branch{isReal, when(raw+" = "+integer, integer)},
			branch{allOf(append(shape, keepsDigits)...), integer})
	}
	shape = append(shape, neverGlobs(digits, strings.Repeat("[0-9]", t.Precision-t.Scale+1)+"*")...)
	small := "abs(" + raw + ") < 1e" + number(t.Precision-t.Scale)
	if !isWideDecimal(t) {
		return cases("", branch{isReal, when(allOf(raw+" = round("+raw+", "+number(t.Scale)+")", small), raw)},
			branch{allOf(shape...), "CAST(" + raw + " AS NUMERIC)"})
	}
	printed := "printf('%." + number(t.Scale) + "f', " + raw + ")"
	point := "instr(" + digits + " || '.', '.')"
	canonical := []string{
		cases("''", branch{globs(raw, "-*[1-9]*"), "'-'"}),
		cases("substr("+digits+", 1, "+point+" - 1)", branch{point + " = 1", "'0'"}),
	}
	if t.Scale > 0 {
		padded := "substr(" + digits + ", " + point + " + 1) || '" + strings.Repeat("0", t.Scale) + "'"
		canonical = append(canonical, "'.'", "substr("+padded+", 1, "+number(t.Scale)+")")
	}
	return cases("", branch{isReal, when(allOf(raw+" = "+d.float(printed), small), printed)}, branch{allOf(shape...), d.concat(canonical...)})
}

func (d sqlite) parseFloat(raw string) string {
	e := "instr(lower(" + raw + ") || 'e', 'e')"
	mantissa, exponent := "substr("+raw+", 1, "+e+" - 1)", "substr("+raw+", "+e+")"
	plainExponent := and(append(neverGlobs(exponent, "?*[^0-9+-]*", "??*[+-]*"), globs(exponent, "*[0-9]"))...)
	real := d.float(raw)
	return when(allOf(append(isPlainNumber(mantissa), or(exponent+" = ''", plainExponent))...),
		cases("", branch{mantissa + " NOT GLOB '*[1-9]*'", "0.0"}, branch{"abs(" + real + ") BETWEEN 1e-300 AND 1e300", real}))
}

// sqliteRespells holds when the text is already canonical. The modifier makes 30 February become 2 March.
func sqliteRespells(function, s string) string {
	return allOf(function+"("+s+", '+0 days') = "+s, s+" >= '0001'")
}

func (d sqlite) parseTimestamp(raw string) string {
	const minutes, seconds = "[0-2][0-9]:[0-5][0-9]", ":[0-5][0-9]"
	tail := "substr(" + raw + ", 17)"
	zone := cases("''", branch{globs(tail, "*Z"), "'Z'"},
		branch{globs(tail, "*[+-][0-9][0-9]:[0-9][0-9]"), "substr(" + raw + ", -6)"},
		branch{globs(tail, "*[+-][0-9][0-9]"), "substr(" + raw + ", -3)"})
	clock := cases("substr("+raw+", 12, length("+raw+") - 11 - length(z.zone))", branch{"length(" + raw + ") = 10", "'00:00'"})
	parts := query{
		columns: []string{"substr(" + raw + ", 1, 10) AS day", clock + " AS clock", "z.zone"},
		from:    query{columns: []string{zone + " AS zone"}}.nested() + " AS z",
		where:   []string{"typeof(" + raw + ") = 'text'", in("substr("+raw+", 11, 1)", []string{"''", "'T'", "' '"})},
	}
	hasFraction := and(join([]string{globs("p.clock", minutes+seconds+".[0-9]*")}, neverGlobs("substr(p.clock, 10)", "*[^0-9]*", "??????*[1-9]*"))...)
	utc := "datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || " + cases("''", branch{"length(p.zone) = 3", "':00'"}) + ")"
	return scalar(utc+" || replace('.' || substr(substr(p.clock, 10) || '000000', 1, 6), '.000000', '')", parts.nested()+" AS p",
		sqliteRespells("date", "p.day"), "p.clock < '24'", or(globs("p.clock", minutes), globs("p.clock", minutes+seconds), hasFraction), utc+" >= '0001'")
}
