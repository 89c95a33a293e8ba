package dialect

import (
	"fmt"
	"math"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
)

// size bounds a fraction whose number and divisor are whole, by their decimal logarithms.
type size struct {
	number, divisor float64
	scale           int
}

// digitLimits refuses each rule whose arithmetic could need whole numbers of more digits than an engine has.
func digitLimits(feed *compiler.Feed, engine string, most int) (limits []Limit) {
	for _, rule := range feed.Rules {
		var needed float64
		note := func(s size) { needed = max(needed, s.number+s.divisor) }
		WalkComputed(rule.Check, func(o compiler.Operand) {
			if compiler.KindOf(o).IsExactNumber() {
				s := sizeOf(o)
				note(s.rescaled(max(s.scale, 0)))
			}
		})
		compiler.Walk(rule.Check, func(p compiler.Predicate) {
			if p, ok := p.(*compiler.Comparison); ok && compiler.KindOf(p.Left).IsExactNumber() && compiler.KindOf(p.Right).IsExactNumber() {
				left, right := sizeOf(p.Left), sizeOf(p.Right)
				note(left.larger(right))
				if left.divisor+right.divisor > 0 {
					needed = max(needed, left.sum(right).number)
				}
			}
		})
		if digits := int(math.Ceil(needed)); digits > most {
			limits = append(limits, Limit{rule.Range, fmt.Sprintf("%s computes exactly with at most %d digits, and rule %s could need %d", engine, most, rule.Name, digits),
				"give its columns fewer digits (an int has 19), or split the rule"})
		}
	}
	return limits
}

// sizeOf follows row.fraction.
func sizeOf(o compiler.Operand) (s size) {
	switch o := o.(type) {
	case *compiler.ColumnValue:
		if o.Column.Type.Kind == value.Int {
			return size{number: math.Log10(math.MaxInt64)}
		}
		return size{number: float64(o.Column.Type.Precision), scale: o.Column.Type.Scale}
	case *compiler.ConstantValue:
		constant, _ := strconv.ParseFloat(o.Text, 64)
		return size{number: math.Log10(math.Abs(constant)*math.Pow10(o.Type.Scale) + 1), scale: o.Type.Scale}
	case *compiler.Arithmetic:
		left, right := sizeOf(o.Left), sizeOf(o.Right)
		switch o.Operator {
		case '*':
			return size{left.number + right.number, left.divisor + right.divisor, left.scale + right.scale}
		case '/':
			return size{left.number + right.divisor, left.divisor + right.number, left.scale - right.scale}
		case '%':
			return size{number: min(left.number, right.number)}
		default:
			return left.sum(right)
		}
	case *compiler.Call:
		if o.Function == compiler.Length {
			return size{number: math.Log10(math.MaxUint32)}
		}
		s = sizeOf(o.Arguments[0])
		for _, argument := range o.Arguments[1:] {
			s = s.larger(sizeOf(argument))
		}
	}
	return s
}

func (s size) rescaled(scale int) size {
	return size{s.number + float64(scale-s.scale), s.divisor, scale}
}

func (s size) larger(other size) size {
	scale := max(s.scale, other.scale)
	return size{max(s.rescaled(scale).number, other.rescaled(scale).number), max(s.divisor, other.divisor), scale}
}

func (s size) sum(other size) size {
	scale := max(s.scale, other.scale)
	left, right := s.rescaled(scale).number+other.divisor, other.rescaled(scale).number+s.divisor
	return size{max(left, right) + math.Log10(1+math.Pow(10, -math.Abs(left-right))), s.divisor + other.divisor, scale}
}

// CommonType reports whether two operands are columns of one type, which compare as they are stored.
func CommonType(p *compiler.Comparison) (value.Type, bool) {
	left, leftIsColumn := p.Left.(*compiler.ColumnValue)
	right, rightIsColumn := p.Right.(*compiler.ColumnValue)
	if !leftIsColumn || !rightIsColumn {
		return value.Type{}, false
	}
	return left.Column.Type, left.Column.Type == right.Column.Type
}

// WalkComputed visits each operand that a rule computes with, and each one inside it.
func WalkComputed(check compiler.Predicate, visit func(compiler.Operand)) {
	compiler.Walk(check, func(p compiler.Predicate) {
		switch p := p.(type) {
		case *compiler.Comparison:
			if _, asStored := CommonType(p); !asStored {
				compiler.WalkOperand(p.Left, visit)
				compiler.WalkOperand(p.Right, visit)
			}
		case *compiler.Match:
			compiler.WalkOperand(p.Subject, visit)
		case *compiler.Missing:
			compiler.WalkOperand(p.Subject, visit)
		}
	})
}
