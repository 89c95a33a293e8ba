package dialect

import (
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

func (snowflake) Native(SourceColumn) (Native, bool) { return Native{}, false }

// Read goes through a VARIANT, which a column of any type can become, for the types whose own text loses something.
// That of a time has the session's format and zone, and by default only milliseconds. That of a float has ten digits.
func (d snowflake) Read(c SourceColumn) sql.Value {
	variant := sql.Call("TO_VARIANT", c.Reference)
	text := d.bareText(c.Reference)
	switch kind := c.Type.Kind; {
	case kind == value.Bytes:
		return sql.Coalesce(sql.Call("AS_BINARY", variant), sql.Valuef("TO_BINARY(?, 'UTF-8')", text))
	case kind.IsNumber():
		return sql.IfElse(sql.Condf("TYPEOF(?) = 'DOUBLE'", variant), d.Raw(floatType, sql.Call("AS_DOUBLE", variant)), text)
	case kind.IsTime():
		// With nine digits, a time that is finer than a microsecond is invalid, and is not cut.
		spell := func(t sql.Value) sql.Value { return sql.Valuef("TO_VARCHAR(?, 'UUUU-MM-DD HH24:MI:SS.FF9')", t) }
		instant := func(function string) sql.Value {
			return d.Concat(spell(sql.Valuef("CONVERT_TIMEZONE('UTC', ?)", sql.Call(function, variant))), sql.Quoted("Z"))
		}
		return sql.Coalesce(
			sql.Valuef("TO_VARCHAR(AS_DATE(?), 'UUUU-MM-DD')", variant), spell(sql.Call("AS_TIMESTAMP_NTZ", variant)),
			instant("AS_TIMESTAMP_LTZ"), instant("AS_TIMESTAMP_TZ"), text)
	default:
		return text
	}
}

// bareText has no collation, in place of a binary one, since REGEXP_LIKE and IN refuse any.
func (d snowflake) bareText(column sql.Value) sql.Value {
	return sql.Valuef("COLLATE(?, '')", d.Cast(stringType, column))
}

// Match compares strings a second time, without their collation.
func (d snowflake) Match(lookup, row JoinColumn) (sql.Cond, bool) {
	isNoString := func(c JoinColumn) sql.Cond { return sql.Condf("TYPEOF(TO_VARIANT(?)) <> 'VARCHAR'", c.Reference) }
	isSameText := sql.Equal(d.bareText(lookup.Reference), d.bareText(row.Reference))
	isExact := sql.Or(sql.And(isNoString(lookup), isNoString(row)), isSameText)
	return sql.And(sql.Equal(lookup.Reference, row.Reference), isExact), false
}

// IsJSON is as strict as Snowflake's own parser.
func (snowflake) IsJSON(text sql.Value) sql.Cond { return sql.IsNull(sql.Call("CHECK_JSON", text)) }

func (d snowflake) Cast(t value.Type, v sql.Value) sql.Value {
	return sql.Cast(v, d.ColumnType(t, false))
}

func (d snowflake) Widened(typed sql.Value, _, to value.Type) sql.Value { return d.Cast(to, typed) }

func (d snowflake) Raw(t value.Type, typed sql.Value) sql.Value { return d.Spell(t, typed) }

func (d snowflake) Spell(t value.Type, typed sql.Value) sql.Value {
	switch t.Kind {
	case value.String, value.Bytes:
		return typed
	case value.Date:
		return sql.Valuef("TO_VARCHAR(?, ?)", typed, snowflakeDateFormat)
	case value.Timestamp:
		return sql.Valuef("replace(TO_VARCHAR(?, ?), '.000000', '')", typed, snowflakeTimeFormat)
	case value.Float:
		// Seventeen digits tell any two floats apart.
		short := d.Cast(stringType, typed)
		return sql.IfElse(sql.Equal(tryCast(d, t, short), typed), short, sql.Valuef("TO_VARCHAR(?, 'FM9.0000000000000000EE')", typed))
	default:
		return d.Cast(stringType, typed)
	}
}

func (snowflake) Show(t value.Type, raw sql.Value) sql.Value {
	if t.Kind == value.Bytes {
		return sql.Valuef("HEX_ENCODE(?, 0)", raw)
	}
	return raw
}

// Parse uses the TRY functions even behind a test, as no order of evaluation is promised.
// REGEXP_LIKE matches all of a string.
func (d snowflake) Parse(t value.Type, raw sql.Value) sql.Value {
	matches := func(pattern string) sql.Cond { return sql.Condf("REGEXP_LIKE(?, ?)", raw, sql.Quoted(pattern)) }
	typed := tryCast(d, t, raw)
	switch t.Kind {
	case value.String:
		return parseString(d, t, raw)
	case value.Int:
		return sql.If(sql.And(matches(decimalPattern(intDigits, 0)), fitsInt(typed)), typed)
	case value.Decimal:
		return sql.If(matches(decimalPattern(t.Precision, t.Scale)), typed)
	case value.Float:
		isModerate := sql.Between(sql.Call("abs", typed), d.Literal(t, "1e-300"), d.Literal(t, "1e300"))
		return sql.If(matches(floatPattern), sql.Case(sql.When(matches(zeroPattern), d.Literal(t, "0")), sql.When(isModerate, typed)))
	case value.Bool:
		return parseBool(d, sql.Call("lower", raw))
	case value.Date:
		return sql.If(matches(datePattern), sql.Valuef("TRY_TO_DATE(left(?, 10), ?)", raw, snowflakeDateFormat))
	case value.Timestamp:
		clock := sql.Valuef("REGEXP_REPLACE(substr(?, 12), '[Z+-].*', '')", raw)
		whole := sql.Valuef("left(?1, 10) || ' ' || left(?2 || substr('00:00:00.000000', length(?2) + 1), 15)", raw, clock)
		local := sql.Valuef("TRY_TO_TIMESTAMP_NTZ(?, ?)", whole, snowflakeTimeFormat)
		return sql.Case(
			sql.When(matches(zonelessTimePattern), local),
			sql.When(matches(zonedTimePattern), d.AddSeconds(local, d.secondsToUTC(raw))))
	default:
		return raw
	}
}

// secondsToUTC undoes the offset that a timestamp ends with.
func (d snowflake) secondsToUTC(raw sql.Value) sql.Value {
	offset := sql.Valuef("(REGEXP_REPLACE(replace(substr(?, 17), 'Z', '+00'), '^[0-9:.]+', '') || ':00')", raw)
	after := func(start string) sql.Value {
		return tryCast(d, intType, d.Substring(offset, sql.Int(len(start)+1), sql.Int(2)))
	}
	sign := sql.IfElse(sql.Condf("left(?, 1) = '-'", offset), one, sql.Int(-1))
	return sql.Valuef("((? * 3600 + ? * 60) * ?)", after("+"), after("+00:"), sign)
}

func (d snowflake) Fits(t value.Type, column sql.Value) sql.Cond { return inRange(d, t, column) }
