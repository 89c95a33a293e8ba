package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

func isExact(o compiler.Operand) bool {
	kind := compiler.KindOf(o)
	return kind == value.Int || kind == value.Decimal
}

// commonType reports whether two operands are columns of one type, which compare as they are stored.
func commonType(p *compiler.Comparison) (value.Type, bool) {
	left, leftIsColumn := p.Left.(*compiler.ColumnValue)
	right, rightIsColumn := p.Right.(*compiler.ColumnValue)
	if !leftIsColumn || !rightIsColumn {
		return value.Type{}, false
	}
	return left.Column.Type, left.Column.Type == right.Column.Type
}

func (r row) comparison(p *compiler.Comparison) string {
	operator := strings.Replace(string(p.Operator), "==", "=", 1)
	if t, ok := commonType(p); ok {
		return r.d.compare(t, r.value(p.Left.(*compiler.ColumnValue).Column), operator, r.value(p.Right.(*compiler.ColumnValue).Column))
	}
	if !isExact(p.Left) || !isExact(p.Right) {
		return r.operand(p.Left) + " " + operator + " " + r.operand(p.Right)
	}
	left, right := aligned(r.fraction(p.Left), r.fraction(p.Right))
	if left.divisor == "" && right.divisor == "" {
		return r.d.tolerate(left.number + " " + operator + " " + right.number)
	}
	difference := left.add("-", right)
	return r.d.tolerate(difference.number + " * sign(" + difference.divisor + ") " + operator + " 0")
}

// operand computes anything but an exact number, which it turns into a float.
func (r row) operand(o compiler.Operand) string {
	if isExact(o) {
		f := r.fraction(o)
		divisor := product(f.divisor, powerOfTen(max(f.scale, 0)))
		if f = f.rescaled(max(f.scale, 0)); divisor == "" {
			return r.d.float(f.number)
		}
		return "(" + r.d.float(f.number) + " / " + r.d.float(divisor) + ")"
	}
	switch o := o.(type) {
	case *compiler.ColumnValue:
		return r.value(o.Column)
	case *compiler.ConstantValue:
		return r.d.literal(o.Type, o.Text)
	case *compiler.Arithmetic:
		left, right := r.operand(o.Left), r.operand(o.Right)
		if o.Operator == '*' || o.Operator == '/' {
			left, right = moderate(left), moderate(right)
		}
		if o.Operator == '/' {
			right = nonZero(right)
		}
		return "(" + left + " " + string(o.Operator) + " " + right + ")"
	}
	call := o.(*compiler.Call)
	arguments := strings.Join(each(call.Arguments, r.operand), ", ")
	switch call.Function {
	case compiler.Coalesce:
		return "COALESCE(" + arguments + ", NULL)"
	case compiler.Abs:
		return "abs(" + arguments + ")"
	default:
		return r.d.call(call.Function, arguments)
	}
}

// moderate is null for a float whose product or quotient could overflow, which on some engines fails the whole batch.
func moderate(float string) string {
	return when(or(float+" = 0", "abs("+float+") BETWEEN 1e-150 AND 1e150"), float)
}

// fraction is number / divisor / 10^scale. Dividing is put off, and becomes multiplying when two are
// compared, because each engine rounds a quotient in its own way.
type fraction struct {
	number string
	// divisor is empty for 1, and null in place of 0.
	divisor string
	scale   int
}

func (r row) fraction(o compiler.Operand) (f fraction) {
	switch o := o.(type) {
	case *compiler.ColumnValue:
		f.number, f.scale = r.d.exactNumber(o.Column.Type, r.value(o.Column))
	case *compiler.ConstantValue:
		f.number, f.scale = r.d.exactNumber(o.Type, r.d.literal(o.Type, o.Text))
	case *compiler.Arithmetic:
		return arithmetic(r.fraction(o.Left), o.Operator, r.fraction(o.Right))
	case *compiler.Call:
		switch o.Function {
		case compiler.Length:
			f.number, f.scale = r.d.exactNumber(intType, r.d.call(o.Function, r.operand(o.Arguments[0])))
		case compiler.Abs:
			// abs fails on the least int, and this does not.
			f = r.fraction(o.Arguments[0])
			f.number = product(f.number, "sign("+product(f.number, f.divisor)+")")
		default:
			return firstPresent(each(o.Arguments, r.fraction))
		}
	}
	return f
}

func arithmetic(left fraction, operator byte, right fraction) fraction {
	switch operator {
	case '*':
		return fraction{product(left.number, right.number), product(left.divisor, right.divisor), left.scale + right.scale}
	case '/':
		return fraction{product(left.number, right.divisor), product(left.divisor, nonZero(right.number)), left.scale - right.scale}
	case '%':
		return fraction{number: "(" + left.number + " % " + nonZero(right.number) + ")"}
	default:
		return left.add(string(operator), right)
	}
}

func (f fraction) add(operator string, other fraction) fraction {
	f, other = aligned(f, other)
	sum := "(" + product(f.number, other.divisor) + " " + operator + " " + product(other.number, f.divisor) + ")"
	return fraction{sum, product(f.divisor, other.divisor), f.scale}
}

func (f fraction) missing() string { return isNull(product(f.number, f.divisor)) }

func (f fraction) rescaled(scale int) fraction {
	return fraction{product(f.number, powerOfTen(scale-f.scale)), f.divisor, scale}
}

func aligned(a, b fraction) (fraction, fraction) {
	scale := max(a.scale, b.scale)
	return a.rescaled(scale), b.rescaled(scale)
}

func firstPresent(choices []fraction) fraction {
	scale := slices.MaxFunc(choices, func(a, b fraction) int { return a.scale - b.scale }).scale
	choices = each(choices, func(f fraction) fraction { return f.rescaled(scale) })
	if !slices.ContainsFunc(choices, func(f fraction) bool { return f.divisor != "" }) {
		return fraction{number: "COALESCE(" + strings.Join(each(choices, func(f fraction) string { return f.number }), ", ") + ", NULL)", scale: scale}
	}
	pick := func(part func(fraction) string) string {
		return cases("", each(choices, func(f fraction) branch { return branch{notNull(product(f.number, f.divisor)), part(f)} })...)
	}
	return fraction{pick(func(f fraction) string { return f.number }), pick(func(f fraction) string { return product(f.divisor, "1") }), scale}
}

// product multiplies, taking an empty factor as 1.
func product(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return "(" + a + " * " + b + ")"
}

func powerOfTen(exponent int) string {
	if exponent == 0 {
		return ""
	}
	return "1" + strings.Repeat("0", exponent)
}

func nonZero(number string) string { return "NULLIF(" + number + ", 0)" }

// walkOperands visits each operand that a rule computes with, and each one inside it.
func walkOperands(check compiler.Predicate, visit func(compiler.Operand)) {
	var descend func(compiler.Operand)
	descend = func(o compiler.Operand) {
		visit(o)
		switch o := o.(type) {
		case *compiler.Arithmetic:
			descend(o.Left)
			descend(o.Right)
		case *compiler.Call:
			for _, argument := range o.Arguments {
				descend(argument)
			}
		}
	}
	compiler.Walk(check, func(p compiler.Predicate) {
		switch p := p.(type) {
		case *compiler.Comparison:
			if _, asStored := commonType(p); !asStored {
				descend(p.Left)
				descend(p.Right)
			}
		case *compiler.Match:
			descend(p.Subject)
		case *compiler.Missing:
			descend(p.Subject)
		}
	})
}

func computedColumns(feed *compiler.Feed) (columns []*compiler.ColumnValue) {
	for _, rule := range feed.Rules {
		walkOperands(rule.Check, func(o compiler.Operand) {
			if column, ok := o.(*compiler.ColumnValue); ok {
				columns = append(columns, column)
			}
		})
	}
	return columns
}
