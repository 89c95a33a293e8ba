package compiler

import (
	"math"
	"strconv"
	"strings"

	"gatec/compiler/value"
	"gatec/lang"
)

// How tightly the forms of the language bind.
const (
	bindsOr = iota
	bindsAnd
	bindsTest
	bindsSum
	bindsProduct
	bindsOperand
)

// Format writes a predicate in the language.
func Format(p Predicate) string { return formatWithin(p, bindsOr) }

// FormatValue writes a value as a constant of the language. A misfit is a string.
func FormatValue(t value.Type, v value.Value) string {
	switch v.State {
	case value.Null:
		return "null"
	case value.Valid:
		return Spell(t, v.Text)
	default:
		return lang.QuoteString(v.Text)
	}
}

func formatWithin(p Predicate, context int) string {
	text, binds := formatBare(p)
	return parenthesise(text, binds < context)
}

func parenthesise(text string, needed bool) string {
	if needed {
		return "(" + text + ")"
	}
	return text
}

func joinEach[T any](items []T, separator string, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, separator)
}

func spellName(column *Column) string { return lang.QuoteName(column.Name) }

func formatBare(p Predicate) (text string, binds int) {
	term := func(term Predicate) string { return formatWithin(term, bindsAnd) }
	switch p := p.(type) {
	case *Constant:
		return strconv.FormatBool(p.Value), bindsOperand
	case *And:
		if len(p.Terms) == 0 {
			return "true", bindsOperand
		}
		return joinEach(p.Terms, " and ", term), bindsAnd
	case *Or:
		if len(p.Terms) == 0 {
			return "false", bindsOperand
		}
		return joinEach(p.Terms, " or ", term), bindsOr
	case *Not:
		return formatNot(p.Term), bindsTest
	case *Interval:
		return formatInterval(p)
	default:
		return formatTest(p), bindsTest
	}
}

func formatTest(p Predicate) string {
	switch p := p.(type) {
	case *In:
		return formatIn(p, " == ", " in ")
	case *IsNull:
		return spellName(p.Column) + " is null"
	case *IsKnown:
		return spellName(p.Column) + " is known"
	case *Prefix:
		return spellName(p.Column) + " starts with " + lang.QuoteString(p.Text)
	case *Comparison:
		return FormatOperand(p.Left) + " " + string(p.Operator) + " " + FormatOperand(p.Right)
	case *Match:
		return FormatOperand(p.Subject) + " " + string(p.Kind) + " " + lang.QuoteString(p.Pattern)
	case *Missing:
		return FormatOperand(p.Subject) + " is null"
	case *Unique:
		return "unique(" + joinEach(p.Columns, ", ", spellName) + ")"
	default:
		exists := p.(*Exists)
		return "exists(" + spellName(exists.Column) + " in " + lang.QuoteName(exists.Feed.Name) + "." + spellName(exists.Other) + ")"
	}
}

func formatNot(p Predicate) string {
	switch p := p.(type) {
	case *In:
		return formatIn(p, " != ", " not in ")
	case *IsNull:
		return spellName(p.Column) + " is not null"
	case *Missing:
		return FormatOperand(p.Subject) + " is not null"
	case *Comparison:
		if p.Operator == Equal {
			return FormatOperand(p.Left) + " != " + FormatOperand(p.Right)
		}
	}
	return "not " + formatWithin(p, bindsOperand)
}

func formatIn(p *In, one, several string) string {
	values := joinEach(p.Values, ", ", func(l Literal) string { return FormatValue(p.Column.Type, value.Of(l.Text)) })
	if len(p.Values) == 1 {
		return spellName(p.Column) + one + values
	}
	return spellName(p.Column) + several + "[" + values + "]"
}

func formatInterval(p *Interval) (text string, binds int) {
	limit := func(bound *Bound) string { return FormatValue(p.Column.Type, value.Of(bound.Text)) }
	compare := func(operator string, bound *Bound) string {
		if !bound.Open {
			operator += "="
		}
		return spellName(p.Column) + " " + operator + " " + limit(bound)
	}
	switch {
	case p.Low == nil && p.High == nil:
		return compare(">", &Bound{Text: leastValue(p.Column.Type)}), bindsTest
	case p.High == nil:
		return compare(">", p.Low), bindsTest
	case p.Low == nil:
		return compare("<", p.High), bindsTest
	case p.Low.Open || p.High.Open:
		return compare(">", p.Low) + " and " + compare("<", p.High), bindsAnd
	default:
		return spellName(p.Column) + " between " + limit(p.Low) + " and " + limit(p.High), bindsTest
	}
}

// leastValue is that of a type with an order.
func leastValue(t value.Type) string {
	raw := "0001-01-01"
	switch t.Kind {
	case value.Int:
		raw = strconv.FormatInt(math.MinInt64, 10)
	case value.Decimal:
		raw = "-" + strings.Repeat("9", t.Precision-t.Scale) + "." + strings.Repeat("9", t.Scale)
	}
	return t.Read(raw).Text
}

// FormatOperand writes a value's expression in the language.
func FormatOperand(operand Operand) string {
	switch o := operand.(type) {
	case *ColumnValue:
		return spellName(o.Column)
	case *ConstantValue:
		return FormatValue(o.Type, value.Of(o.Text))
	case *Arithmetic:
		left := parenthesise(FormatOperand(o.Left), binding(o.Left) < binding(o))
		return left + " " + string(o.Operator) + " " + parenthesise(FormatOperand(o.Right), binding(o.Right) <= binding(o))
	case *Truth:
		return Format(o.Predicate)
	case *Clock:
		if o.Kind == value.Date {
			return "today"
		}
		return "now"
	case *Shift:
		if o.Seconds < 0 {
			return FormatOperand(o.Operand) + " - " + formatSeconds(-o.Seconds)
		}
		return FormatOperand(o.Operand) + " + " + formatSeconds(o.Seconds)
	default:
		call := operand.(*Call)
		return string(call.Function) + "(" + joinEach(call.Arguments, ", ", FormatOperand) + ")"
	}
}

// formatSeconds uses the longest unit, up to days, that gives a whole count.
func formatSeconds(seconds int64) string {
	count, unit := seconds, 0
	for i, length := range unitLengths {
		if per := int64(length.Seconds()); per <= SecondsPerDay && seconds%per == 0 {
			count, unit = seconds/per, i
		}
	}
	if count == 1 {
		return "1 " + strings.TrimSuffix(lang.TimeUnits[unit], "s")
	}
	return strconv.FormatInt(count, 10) + " " + lang.TimeUnits[unit]
}

// Origin says where a column's value comes from, as a spec does after its type. It is empty for a source
// column of the same name.
func (c *Column) Origin() string {
	switch {
	case c.Computed != nil:
		return "= " + FormatOperand(c.Computed)
	case c.Lookup != nil:
		return "from " + lang.QuoteName(c.Lookup.Name) + "." + lang.QuoteName(c.From)
	case c.From != c.Name:
		return "from " + lang.QuoteString(c.From)
	}
	return ""
}

func binding(operand Operand) int {
	switch o, ok := operand.(*Arithmetic); {
	case !ok:
		return bindsOperand
	case o.Operator == '+' || o.Operator == '-':
		return bindsSum
	default:
		return bindsProduct
	}
}
