// Package evaluate works out computed columns in Go, for the rows of `test` blocks and of explanations.
// A run never uses it, so it also serves as a model against which each engine's SQL can be tried.
package evaluate

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// Row is what an expression can read.
type Row struct {
	// Values is indexed by Column.Index, and has the private columns too.
	Values []value.Value
	Now    time.Time
}

// failed is the value of an expression that has none of its type. It never shows an input, which may be private.
var failed = value.Value{State: value.Misfit, Text: "?"}

// Column returns the value of a computed column that is not hashed. It is a misfit if an input is,
// or if the type cannot hold the result exactly.
func (r Row) Column(column *compiler.Column) value.Value {
	isMisfit := func(input *compiler.Column) bool { return r.Values[input.Index].State == value.Misfit }
	if slices.ContainsFunc(column.Inputs(), isMisfit) {
		return failed
	}
	result := r.operand(column.Computed)
	if result.State != value.Valid {
		return result
	}
	if kind := column.Type.Kind; kind == value.Float {
		result = fromFloat(toFloat(result))
	} else if kind.IsExactNumber() {
		number := toRat(result)
		if digits, exact := number.FloatPrec(); exact {
			result.Text = number.FloatString(digits)
		}
	}
	if result = column.Type.Read(result.Text); result.State != value.Valid {
		return failed
	}
	return result
}

// operand spells an exact number as big.Rat does, so that a quotient such as 1/3 stays exact.
func (r Row) operand(operand compiler.Operand) value.Value {
	switch o := operand.(type) {
	case *compiler.ColumnValue:
		return r.Values[o.Column.Index]
	case *compiler.ConstantValue:
		return value.Of(o.Text)
	case *compiler.Truth:
		return value.Of(strconv.FormatBool(r.holds(o.Predicate)))
	case *compiler.Clock:
		return fromTime(r.Now, o.Kind)
	case *compiler.Shift:
		start := r.operand(o.Operand)
		if start.State != value.Valid {
			return start
		}
		return fromTime(toTime(start).Add(time.Duration(o.Seconds)*time.Second), compiler.KindOf(o))
	case *compiler.Arithmetic:
		return r.arithmetic(o)
	default:
		return r.call(operand.(*compiler.Call))
	}
}

func (r Row) arithmetic(o *compiler.Arithmetic) value.Value {
	left, right := r.operand(o.Left), r.operand(o.Right)
	switch {
	case left.State != value.Valid:
		return left
	case right.State != value.Valid:
		return right
	case (o.Operator == '/' || o.Operator == '%') && toRat(right).Sign() == 0:
		return value.Value{}
	case o.Kind == value.Float:
		a, b := toFloat(left), toFloat(right)
		return fromFloat(map[byte]float64{'+': a + b, '-': a - b, '*': a * b, '/': a / b}[o.Operator])
	}
	a, b := toRat(left), toRat(right)
	switch o.Operator {
	case '+':
		a.Add(a, b)
	case '-':
		a.Sub(a, b)
	case '*':
		a.Mul(a, b)
	case '/':
		a.Quo(a, b)
	default:
		a.SetInt(new(big.Int).Rem(a.Num(), b.Num()))
	}
	return value.Of(a.RatString())
}

func (r Row) call(call *compiler.Call) value.Value {
	var arguments []string
	for _, operand := range call.Arguments {
		// Coalesce is settled by its first value, and any other function by its first null.
		v := r.operand(operand)
		if v.State == value.Misfit || (v.State == value.Valid) == (call.Function == compiler.Coalesce) {
			return v
		}
		arguments = append(arguments, v.Text)
	}
	if call.Function == compiler.Coalesce {
		return value.Value{}
	}
	return value.Of(apply(call.Function, arguments))
}

func apply(function compiler.Function, arguments []string) string {
	text, characters := arguments[0], []rune(arguments[0])
	count := func(argument int) int {
		n, _ := strconv.Atoi(arguments[argument]) // The compiler has checked it.
		return n
	}
	between := func(from, to int) string {
		return string(characters[min(max(from, 0), len(characters)):min(to, len(characters))])
	}
	switch function {
	case compiler.Length:
		return strconv.Itoa(len(characters))
	case compiler.Lower:
		return changeCase(text, 'A', 'a')
	case compiler.Upper:
		return changeCase(text, 'a', 'A')
	case compiler.Trim:
		return strings.Trim(text, " ")
	case compiler.Abs:
		return strings.TrimPrefix(text, "-")
	case compiler.Left:
		return between(0, count(1))
	case compiler.Right:
		return between(len(characters)-count(1), len(characters))
	case compiler.Substring:
		return between(count(1)-1, count(1)-1+count(2))
	case compiler.Concat:
		return strings.Join(arguments, "")
	}
	panic("evaluate: no function " + function)
}

// changeCase maps the 26 letters that start at one to those that start at another.
func changeCase(text string, from, to rune) string {
	return strings.Map(func(r rune) rune {
		if from <= r && r < from+26 {
			return r - from + to
		}
		return r
	}, text)
}

func (r Row) holds(p compiler.Predicate) bool {
	switch p := p.(type) {
	case *compiler.And:
		return !slices.ContainsFunc(p.Terms, func(term compiler.Predicate) bool { return !r.holds(term) })
	case *compiler.Or:
		return slices.ContainsFunc(p.Terms, r.holds)
	case *compiler.Not:
		return !r.holds(p.Term)
	case *compiler.Missing:
		return r.operand(p.Subject).State == value.Null
	case *compiler.Match:
		subject := r.operand(p.Subject)
		return subject.State == value.Valid && matches(subject.Text, p)
	case *compiler.Comparison:
		return r.compares(p)
	}
	return prove.Holds(p, r.Values)
}

func (r Row) compares(p *compiler.Comparison) bool {
	left, right := r.operand(p.Left), r.operand(p.Right)
	if left.State != value.Valid || right.State != value.Valid {
		return false
	}
	kind := max(compiler.KindOf(p.Left), compiler.KindOf(p.Right))
	order := strings.Compare(left.Text, right.Text) // Canonical times sort as text.
	if kind == value.Float {
		order = cmp.Compare(toFloat(left), toFloat(right))
	} else if kind.IsExactNumber() {
		order = toRat(left).Cmp(toRat(right))
	}
	return strings.Contains(string(p.Operator), [...]string{"<", "=", ">"}[order+1])
}

func matches(text string, p *compiler.Match) bool {
	switch p.Kind {
	case compiler.StartsWith:
		return strings.HasPrefix(text, p.Pattern)
	case compiler.EndsWith:
		return strings.HasSuffix(text, p.Pattern)
	case compiler.Contains:
		return strings.Contains(text, p.Pattern)
	}
	var pattern strings.Builder
	escaped := false
	for _, r := range p.Pattern {
		switch {
		case escaped || !strings.ContainsRune(`\%_`, r):
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		case r == '%':
			pattern.WriteString(".*")
		case r == '_':
			pattern.WriteString(".")
		}
		escaped = !escaped && r == '\\'
	}
	matched, _ := regexp.MatchString(`(?s)\A`+pattern.String()+`\z`, text)
	return matched
}

func toRat(v value.Value) *big.Rat {
	number, _ := new(big.Rat).SetString(v.Text)
	return number
}

func toFloat(v value.Value) float64 {
	number, _ := toRat(v).Float64()
	return number
}

func fromFloat(number float64) value.Value {
	if math.IsInf(number, 0) || math.IsNaN(number) {
		return failed
	}
	return value.Of(strconv.FormatFloat(number, 'g', -1, 64))
}

func toTime(v value.Value) time.Time {
	moment, _ := value.ParseTime(v.Text)
	return moment
}

func fromTime(moment time.Time, kind value.Kind) value.Value {
	moment = moment.UTC().Truncate(time.Microsecond)
	switch {
	case moment.Year() < 1 || moment.Year() > 9999:
		return failed
	case kind == value.Date:
		return value.Of(moment.Format(time.DateOnly))
	}
	return value.Of(value.FormatTime(moment))
}
