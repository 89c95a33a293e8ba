package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

func isExact(o compiler.Operand) bool { return compiler.KindOf(o).IsExactNumber() }

// failsIf records that a value cannot be computed under a condition, so that its row is held and not misjudged.
func (r row) failsIf(condition sql.Cond) {
	if r.failures != nil {
		*r.failures = append(*r.failures, condition)
	}
}

// checked takes the end result of exact arithmetic.
func (r row) checked(number sql.Value) sql.Value {
	safe, overflows := r.d.Checked(number)
	r.failsIf(overflows)
	return safe
}

func (r row) comparison(p *compiler.Comparison) sql.Cond {
	operator := strings.Replace(string(p.Operator), "==", "=", 1)
	if t, isCommon := dialect.CommonType(p); isCommon {
		return r.d.Compare(t, r.exact(p.Left.(*compiler.ColumnValue).Column), operator, r.exact(p.Right.(*compiler.ColumnValue).Column))
	}
	if kind := compiler.KindOf(p.Left); kind.IsText() {
		return r.d.Compare(value.Type{Kind: kind}, r.operand(p.Left), operator, r.operand(p.Right))
	}
	if !isExact(p.Left) || !isExact(p.Right) {
		return sql.Compare(r.operand(p.Left), operator, r.operand(p.Right))
	}
	left, right := aligned(r.fraction(p.Left), r.fraction(p.Right))
	if len(left.divisors)+len(right.divisors) == 0 {
		return sql.Compare(r.checked(left.number), operator, r.checked(right.number))
	}
	difference := left.add("-", right)
	return sql.Compare(r.checked(product(difference.number, sql.Call("sign", product(difference.divisors...)))), operator, zero)
}

// operand computes anything but an exact number, which it turns into a float.
func (r row) operand(o compiler.Operand) sql.Value {
	if isExact(o) {
		f := r.fraction(o)
		f = f.rescaled(max(f.scale, 0))
		divisors := append(f.divisors, only(f.scale > 0, dialect.PowerOfTen(f.scale))...)
		if len(divisors) == 0 {
			return r.d.Float(r.checked(f.number))
		}
		return sql.Operate("/", r.d.Float(r.checked(f.number)), r.d.Float(r.checked(product(divisors...))))
	}
	switch o := o.(type) {
	case *compiler.ColumnValue:
		return r.exact(o.Column)
	case *compiler.ConstantValue:
		return r.d.Literal(o.Type, o.Text)
	case *compiler.Arithmetic:
		return r.floatArithmetic(r.operand(o.Left), string(o.Operator), r.operand(o.Right))
	case *compiler.Truth:
		return r.boolValue(r.holds(o.Predicate))
	case *compiler.Clock:
		if o.Kind == value.Date {
			return r.d.DateOf(r.d.Now())
		}
		return r.d.Now()
	case *compiler.Shift:
		return r.shift(o)
	default:
		return r.call(o.(*compiler.Call))
	}
}

func (r row) shift(o *compiler.Shift) sql.Value {
	time, seconds := r.operand(o.Operand), sql.Valuef("(?)", sql.Int(o.Seconds))
	shifted := r.d.AddSeconds(time, seconds)
	if compiler.KindOf(o) == value.Date {
		shifted = r.d.DateOf(r.d.AddSeconds(r.d.Midnight(time), seconds))
	}
	if _, isClock := o.Operand.(*compiler.Clock); !isClock {
		// No duration is long enough to take the present out of range.
		r.failsIf(sql.And(sql.NotNull(time), sql.IsNull(shifted)))
	}
	return shifted
}

func (r row) call(o *compiler.Call) sql.Value {
	count := func(place int) sql.Value { return sql.Literal(o.Arguments[place].(*compiler.ConstantValue).Text) }
	switch o.Function {
	case compiler.Coalesce:
		return sql.Coalesce(each(o.Arguments, r.operand)...)
	case compiler.Concat:
		return r.d.Concat(each(o.Arguments, r.operand)...)
	}
	subject := r.operand(o.Arguments[0])
	switch o.Function {
	case compiler.Abs:
		return sql.Call("abs", subject)
	case compiler.Left:
		return r.d.Substring(r.d.InCharacters(subject), one, count(1))
	case compiler.Substring:
		return r.d.Substring(r.d.InCharacters(subject), count(1), count(2))
	case compiler.Right:
		length := r.d.Call(compiler.Length, r.d.InCharacters(subject))
		start := sql.IfElse(sql.Compare(length, ">", count(1)), sql.Valuef("? - ? + 1", length, count(1)), one)
		return r.d.Substring(r.d.InCharacters(subject), start, count(1))
	default:
		return r.d.Call(o.Function, subject)
	}
}

// floatArithmetic keeps out a product or quotient that no float can hold, which on some engines fails the whole batch.
// That of the square roots shows its size, and cannot overflow.
func (r row) floatArithmetic(left sql.Value, operator string, right sql.Value) sql.Value {
	switch operator {
	case "+", "-":
		return sql.Operate(operator, left, right)
	case "/":
		right = nonZero(right)
	}
	root := sql.Operate(operator, sql.Valuef("sqrt(abs(?))", left), sql.Valuef("sqrt(abs(?))", right))
	fits := sql.Between(sql.Coalesce(nonZero(root), one), sql.Literal("1e-153"), sql.Literal("1e153"))
	r.failsIf(sql.Refuted(fits))
	return sql.If(fits, sql.Operate(operator, left, right))
}

// fraction is number / the product of the divisors / 10^scale. Dividing is put off, and becomes multiplying when
// two are compared, because each engine rounds a quotient in its own way.
type fraction struct {
	number sql.Value
	// A divisor is null in place of 0.
	divisors []sql.Value
	scale    int
}

func (r row) fraction(o compiler.Operand) (f fraction) {
	switch o := o.(type) {
	case *compiler.ColumnValue:
		f.number, f.scale = r.d.ExactNumber(o.Column.Type, r.value(o.Column))
	case *compiler.ConstantValue:
		f.number, f.scale = r.d.ExactNumber(o.Type, r.d.Literal(o.Type, o.Text))
	case *compiler.Arithmetic:
		return r.arithmetic(r.fraction(o.Left), o.Operator, r.fraction(o.Right))
	case *compiler.Call:
		switch o.Function {
		case compiler.Length:
			f.number, f.scale = r.d.ExactNumber(intType, r.d.Call(o.Function, r.d.InCharacters(r.operand(o.Arguments[0]))))
		case compiler.Abs:
			// abs fails on the least int, and this does not.
			f = r.fraction(o.Arguments[0])
			f.number = product(f.number, sql.Call("sign", f.presence()))
		default:
			return firstPresent(each(o.Arguments, r.fraction))
		}
	}
	return f
}

func (r row) arithmetic(left fraction, operator byte, right fraction) fraction {
	switch operator {
	case '*':
		return fraction{product(left.number, right.number), slices.Concat(left.divisors, right.divisors), left.scale + right.scale}
	case '/':
		return fraction{left.times(right.divisors), append(slices.Clone(left.divisors), nonZero(right.number)), left.scale - right.scale}
	case '%':
		return fraction{number: sql.Operate("%", r.checked(left.number), nonZero(r.checked(right.number)))}
	default:
		return left.add(string(operator), right)
	}
}

func (f fraction) times(factors []sql.Value) sql.Value {
	return product(append([]sql.Value{f.number}, factors...)...)
}

func (f fraction) add(operator string, other fraction) fraction {
	f, other = aligned(f, other)
	return fraction{sql.Operate(operator, f.times(other.divisors), other.times(f.divisors)), slices.Concat(f.divisors, other.divisors), f.scale}
}

// presence has the fraction's sign, and is null if that is.
func (f fraction) presence() sql.Value { return f.times(f.divisors) }

func (f fraction) rescaled(scale int) fraction {
	if scale > f.scale {
		f.number, f.scale = product(f.number, dialect.PowerOfTen(scale-f.scale)), scale
	}
	return f
}

func aligned(a, b fraction) (fraction, fraction) {
	scale := max(a.scale, b.scale)
	return a.rescaled(scale), b.rescaled(scale)
}

func firstPresent(choices []fraction) fraction {
	scale := slices.MaxFunc(choices, func(a, b fraction) int { return a.scale - b.scale }).scale
	choices = each(choices, func(f fraction) fraction { return f.rescaled(scale) })
	number := func(f fraction) sql.Value { return f.number }
	if !slices.ContainsFunc(choices, func(f fraction) bool { return len(f.divisors) > 0 }) {
		return fraction{number: sql.Coalesce(each(choices, number)...), scale: scale}
	}
	pick := func(part func(fraction) sql.Value) sql.Value {
		return sql.Case(each(choices, func(f fraction) sql.Branch { return sql.When(sql.NotNull(f.presence()), part(f)) })...)
	}
	return fraction{pick(number), []sql.Value{pick(func(f fraction) sql.Value { return product(f.divisors...) })}, scale}
}

func product(factors ...sql.Value) sql.Value {
	if len(factors) == 0 {
		return one
	}
	return sql.Operate("*", factors...)
}

func nonZero(number sql.Value) sql.Value { return sql.Valuef("NULLIF(?, 0)", number) }
