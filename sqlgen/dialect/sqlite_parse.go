package dialect

import (
	"strings"

	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// Parse checks shapes with GLOB, as SQLite has no regular expressions and its casts accept anything.
func (d sqlite) Parse(t value.Type, raw sql.Value) sql.Value {
	switch t.Kind {
	case value.Int, value.Decimal:
		return d.parseNumber(t, raw)
	case value.Float:
		return d.parseFloat(raw)
	case value.Bool:
		return parseBool(d, sql.Call("lower", sql.IfElse(sql.In(raw, zero, one), sql.Cast(raw, "INTEGER"), raw)))
	case value.Date:
		isMidnight := sql.Condf("rtrim(substr(?, 12), '0:.+Z') = ''", raw)
		return sql.Case(sql.When(isCanonical("date", raw), raw), sql.When(isMidnight, d.DateOf(d.parseTimestamp(raw))))
	case value.Timestamp:
		return sql.IfElse(isCanonical("datetime", raw), raw, d.parseTimestamp(raw))
	case value.Bytes:
		return sql.Cast(raw, "BLOB")
	default:
		return parseString(d, t, d.Raw(t, raw))
	}
}

func globs(s sql.Value, pattern string) sql.Cond {
	return sql.Condf("? GLOB ?", s, sql.Quoted(pattern))
}

func neverGlobs(s sql.Value, patterns ...string) sql.Cond {
	return sql.And(each(patterns, func(pattern string) sql.Cond { return sql.Condf("? NOT GLOB ?", s, sql.Quoted(pattern)) })...)
}

func hasType(v sql.Value, name string) sql.Cond {
	return sql.Equal(sql.Call("typeof", v), sql.Quoted(name)).Definite()
}

// isPlainNumber holds for digits with at most a leading sign and one point.
func isPlainNumber(s sql.Value) sql.Cond {
	return sql.And(neverGlobs(s, "*[^0-9.+-]*", "?*[+-]*", "*.*.*"), globs(s, "*[0-9]*"))
}

func (d sqlite) parseNumber(t value.Type, raw sql.Value) sql.Value {
	isReal, digits := hasType(raw, "real"), sql.Valuef("ltrim(?, '+-0')", raw)
	shape := sql.And(isPlainNumber(raw), neverGlobs(raw, "*."+strings.Repeat("?", t.Scale)+"*[1-9]*"))
	if t.Kind == value.Int {
		integer := sql.Cast(raw, "INTEGER")
		// The cast stops at the largest integer, so its digits must be those of the text.
		keepsDigits := sql.Condf("? || '.' GLOB ltrim(?, '-0') || '.*'", digits, integer)
		return sql.Case(sql.When(hasType(raw, "integer"), raw), sql.When(isReal, sql.If(sql.Equal(raw, integer), integer)),
			sql.When(sql.And(shape, keepsDigits), integer))
	}
	shape = sql.And(shape, neverGlobs(digits, strings.Repeat("[0-9]", t.Precision-t.Scale+1)+"*"))
	isSmall := sql.Condf("abs(?) < 1e?", raw, sql.Int(t.Precision-t.Scale))
	if !isWideDecimal(t) {
		isRound := sql.Equal(raw, sql.Call("round", raw, sql.Int(t.Scale)))
		return sql.Case(sql.When(isReal, sql.If(sql.And(isRound, isSmall), raw)), sql.When(shape, sql.Cast(raw, "NUMERIC")))
	}
	point := sql.Valuef("instr(? || '.', '.')", digits)
	canonical := []sql.Value{
		sql.IfElse(globs(raw, "-*[1-9]*"), sql.Quoted("-"), emptyString),
		sql.IfElse(sql.Equal(point, one), sql.Quoted("0"), sql.Valuef("substr(?, 1, ? - 1)", digits, point)),
	}
	if t.Scale > 0 {
		fraction := sql.Valuef("substr(substr(?, ? + 1) || ?, 1, ?)", digits, point, sql.Quoted(strings.Repeat("0", t.Scale)), sql.Int(t.Scale))
		canonical = append(canonical, sql.Quoted("."), fraction)
	}
	text := printed(raw, t.Scale)
	return sql.Case(sql.When(isReal, sql.If(sql.And(sql.Equal(raw, d.Float(text)), isSmall), text)), sql.When(shape, d.Concat(canonical...)))
}

func (d sqlite) parseFloat(raw sql.Value) sql.Value {
	e := sql.Valuef("instr(lower(?) || 'e', 'e')", raw)
	mantissa, exponent := sql.Valuef("substr(?, 1, ? - 1)", raw, e), sql.Call("substr", raw, e)
	isExponent := sql.And(neverGlobs(exponent, "?*[^0-9+-]*", "??*[+-]*"), globs(exponent, "*[0-9]"))
	return sql.If(sql.And(isPlainNumber(mantissa), sql.Or(sql.Equal(exponent, emptyString), isExponent)),
		sql.Case(sql.When(neverGlobs(mantissa, "*[1-9]*"), sql.Literal("0.0")), sql.When(isModerate(d.Float(raw)), d.Float(raw))))
}

// isCanonical holds when a function spells the text as it is. The modifier makes 30 February become 2 March.
func isCanonical(function string, s sql.Value) sql.Cond {
	return sql.And(sql.Equal(sql.Call(function, s, sql.Quoted("+0 days")), s), sql.Condf("? >= '0001'", s))
}

func (sqlite) parseTimestamp(raw sql.Value) sql.Value {
	const minutes, seconds = "[0-2][0-9]:[0-5][0-9]", ":[0-5][0-9]"
	const z, p sql.Alias = "z", "p"
	tail := sql.Valuef("substr(?, 17)", raw)
	zone := sql.Case(
		sql.When(globs(tail, "*Z"), sql.Quoted("Z")),
		sql.When(globs(tail, "*[+-][0-9][0-9]:[0-9][0-9]"), sql.Valuef("substr(?, -6)", raw)),
		sql.When(globs(tail, "*[+-][0-9][0-9]"), sql.Valuef("substr(?, -3)", raw)),
		sql.Else(emptyString))
	time := sql.IfElse(sql.Condf("length(?) = 10", raw), sql.Quoted("00:00"), sql.Valuef("substr(?1, 12, length(?1) - 11 - length(z.zone))", raw))
	parts := sql.Select{
		Columns: []sql.Column{sql.Valuef("substr(?, 1, 10)", raw).As("day"), time.As("clock"), z.Col("zone").As("zone")},
		From:    sql.Derived(sql.Select{Columns: []sql.Column{zone.As("zone")}}).As(z),
		Where:   sql.And(hasType(raw, "text"), sql.Condf("substr(?, 11, 1) IN ('', 'T', ' ')", raw)),
	}
	clock := p.Col("clock")
	hasFraction := sql.And(globs(clock, minutes+seconds+".[0-9]*"), neverGlobs(sql.Valuef("substr(?, 10)", clock), "*[^0-9]*", "??????*[1-9]*"))
	utc := sql.Literal("datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || iif(length(p.zone) = 3, ':00', ''))")
	fraction := sql.Literal("replace('.' || substr(substr(p.clock, 10) || '000000', 1, 6), '.000000', '')")
	return sql.Scalar(sql.Operate("||", utc, fraction), sql.Derived(parts).As(p),
		isCanonical("date", p.Col("day")), sql.Condf("p.clock < '24'"),
		sql.Or(globs(clock, minutes), globs(clock, minutes+seconds), hasFraction), sql.Condf("? >= '0001'", utc))
}
