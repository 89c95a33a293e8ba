package prove

import (
	"strings"

	"gatec/compiler"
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
func Format(p compiler.Predicate) string { return format(p, bindsOr) }

// FormatValue writes a value as a constant of the language. A misfit is a string.
func FormatValue(t value.Type, v value.Value) string {
	switch v.State {
	case value.Null:
		return "null"
	case value.Valid:
		return compiler.Spell(t, v.Text)
	default:
		return lang.QuoteString(v.Text)
	}
}

func format(p compiler.Predicate, context int) string {
	text, binds := formatBare(p)
	return parenthesise(text, binds < context)
}

func parenthesise(text string, needed bool) string {
	if needed {
		return "(" + text + ")"
	}
	return text
}

func list[T any](items []T, separator string, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, separator)
}

func name(column *compiler.Column) string { return lang.QuoteName(column.Name) }

func formatBare(p compiler.Predicate) (text string, binds int) {
	term := func(term compiler.Predicate) string { return format(term, bindsAnd) }
	switch p := p.(type) {
	case *compiler.Constant:
		return constant(p.Value), bindsOperand
	case *compiler.And:
		if len(p.Terms) == 0 {
			return "true", bindsOperand
		}
		return list(p.Terms, " and ", term), bindsAnd
	case *compiler.Or:
		if len(p.Terms) == 0 {
			return "false", bindsOperand
		}
		return list(p.Terms, " or ", term), bindsOr
	case *compiler.Not:
		return formatNot(p.Term), bindsTest
	case *compiler.Interval:
		return formatInterval(p)
	default:
		return formatTest(p), bindsTest
	}
}

func constant(holds bool) string {
	if holds {
		return "true"
	}
	return "false"
}

func formatTest(p compiler.Predicate) string {
	switch p := p.(type) {
	case *compiler.In:
		return formatIn(p, " == ", " in ")
	case *compiler.IsNull:
		return name(p.Column) + " is null"
	case *compiler.IsKnown:
		return name(p.Column) + " is known"
	case *compiler.Prefix:
		return name(p.Column) + " starts with " + lang.QuoteString(p.Text)
	case *compiler.Comparison:
		return formatOperand(p.Left) + " " + string(p.Operator) + " " + formatOperand(p.Right)
	case *compiler.Match:
		return formatOperand(p.Subject) + " " + string(p.Kind) + " " + lang.QuoteString(p.Pattern)
	case *compiler.Missing:
		return formatOperand(p.Subject) + " is null"
	case *compiler.Unique:
		return "unique(" + list(p.Columns, ", ", name) + ")"
	default:
		exists := p.(*compiler.Exists)
		return "exists(" + name(exists.Column) + " in " + lang.QuoteName(exists.Feed.Name) + "." + name(exists.Other) + ")"
	}
}

func formatNot(p compiler.Predicate) string {
	switch p := p.(type) {
	case *compiler.In:
		return formatIn(p, " != ", " not in ")
	case *compiler.IsNull:
		return name(p.Column) + " is not null"
	case *compiler.Missing:
		return formatOperand(p.Subject) + " is not null"
	case *compiler.Comparison:
		if p.Operator == compiler.Equal {
			return formatOperand(p.Left) + " != " + formatOperand(p.Right)
		}
	}
	return "not " + format(p, bindsOperand)
}

func formatIn(p *compiler.In, one, several string) string {
	values := list(p.Values, ", ", func(l compiler.Literal) string { return FormatValue(p.Column.Type, value.Of(l.Text)) })
	if len(p.Values) == 1 {
		return name(p.Column) + one + values
	}
	return name(p.Column) + several + "[" + values + "]"
}

func formatInterval(p *compiler.Interval) (text string, binds int) {
	limit := func(bound *compiler.Bound) string { return FormatValue(p.Column.Type, value.Of(bound.Text)) }
	compare := func(operator string, bound *compiler.Bound) string {
		if !bound.Open {
			operator += "="
		}
		return name(p.Column) + " " + operator + " " + limit(bound)
	}
	switch {
	case p.Low == nil && p.High == nil:
		o := ordinalsOf(p.Column.Type)
		return compare(">", &compiler.Bound{Text: o.text(o.least)}), bindsTest
	case p.High == nil:
		return compare(">", p.Low), bindsTest
	case p.Low == nil:
		return compare("<", p.High), bindsTest
	case p.Low.Open || p.High.Open:
		return compare(">", p.Low) + " and " + compare("<", p.High), bindsAnd
	default:
		return name(p.Column) + " between " + limit(p.Low) + " and " + limit(p.High), bindsTest
	}
}

func formatOperand(operand compiler.Operand) string {
	switch o := operand.(type) {
	case *compiler.ColumnValue:
		return name(o.Column)
	case *compiler.ConstantValue:
		return FormatValue(o.Type, value.Of(o.Text))
	case *compiler.Arithmetic:
		left := parenthesise(formatOperand(o.Left), binding(o.Left) < binding(o))
		return left + " " + string(o.Operator) + " " + parenthesise(formatOperand(o.Right), binding(o.Right) <= binding(o))
	default:
		call := operand.(*compiler.Call)
		return string(call.Function) + "(" + list(call.Arguments, ", ", formatOperand) + ")"
	}
}

func binding(operand compiler.Operand) int {
	switch o, ok := operand.(*compiler.Arithmetic); {
	case !ok:
		return bindsOperand
	case o.Operator == '+' || o.Operator == '-':
		return bindsSum
	default:
		return bindsProduct
	}
}
