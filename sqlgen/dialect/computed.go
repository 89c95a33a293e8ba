package dialect

import (
	"strconv"
	"strings"

	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// Computing is what a computed column needs beyond a rule's arithmetic.
type Computing interface {
	// Quotient divides one exact number by another that leaves no remainder.
	Quotient(dividend, divisor sql.Value) sql.Value
	// Digest is a hash of a string, in at least 32 hexadecimal digits.
	Digest(text sql.Value) sql.Value
	// FromDigits gives the int or decimal that is a whole number divided by 10^t.Scale. The type has room for it.
	FromDigits(t value.Type, digits sql.Value) sql.Value
}

func (standard) Quotient(dividend, divisor sql.Value) sql.Value {
	return sql.Operate("/", dividend, divisor)
}

func (duckdb) Quotient(dividend, divisor sql.Value) sql.Value {
	return sql.Operate("//", dividend, divisor)
}

// lastPlace is what a type's last digit is worth.
func lastPlace(t value.Type) sql.Value {
	return sql.Literal("0." + strings.Repeat("0", t.Scale-1) + "1")
}

// FromDigits leaves the cast to the caller.
func (standard) FromDigits(t value.Type, digits sql.Value) sql.Value {
	if t.Scale == 0 {
		return digits
	}
	return sql.Operate("*", digits, lastPlace(t))
}

func (d trino) FromDigits(t value.Type, digits sql.Value) sql.Value {
	return byText(d, t, tryCast(d, value.Type{Kind: value.Decimal, Precision: trinoDigits}, digits), "$")
}

func (d duckdb) FromDigits(t value.Type, digits sql.Value) sql.Value {
	return byText(d, t, digits, `\`)
}

// byText writes the point in, on an engine whose product would need more digits than a decimal has.
// The mark starts the number of a group in a replacement.
func byText(d Queries, t value.Type, digits sql.Value, mark string) sql.Value {
	replace := func(text sql.Value, pattern, replacement string) sql.Value {
		return sql.Call("regexp_replace", text, sql.Quoted(pattern), d.Text(strings.ReplaceAll(replacement, "$", mark)))
	}
	if t.Scale > 0 {
		padded := replace(d.Raw(stringType, digits), "([0-9]+)", strings.Repeat("0", t.Scale)+"$1")
		digits = replace(padded, "0*([0-9]+)([0-9]{"+strconv.Itoa(t.Scale)+"})$", "$1.$2")
	}
	return tryCast(d, t, digits)
}

func (d sqlite) FromDigits(t value.Type, digits sql.Value) sql.Value {
	switch {
	case t.Scale == 0 && isWideDecimal(t):
		return sql.Cast(digits, "TEXT")
	case t.Scale == 0:
		return digits
	case !isWideDecimal(t):
		return sql.Valuef("(? / 1e?)", digits, sql.Int(t.Scale))
	}
	// The first character is the sign, or a space.
	padded := sql.Call("printf", sql.Quoted("% 0"+strconv.Itoa(t.Scale+2)+"d"), digits)
	text := sql.Select{Columns: []sql.Column{padded.As("_gate_digits")}, Where: sql.NotNull(digits)}
	return sql.Scalar(sql.Valuef("ltrim(substr(_gate_digits, 1, length(_gate_digits) - ?1)) || '.' || substr(_gate_digits, -?1)",
		sql.Int(t.Scale)), sql.Derived(text))
}
