package sqlrows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/review/sqlread"
)

// operand says an expression in the language. It returns nil unless that means the same.
func (q *Query) operand(e *sqlread.Expr) compiler.Operand {
	switch e.Op {
	case sqlread.Column:
		column := q.Column(e)
		if guessed, hinted := q.model.TypeIsGuessed(
			column); column == nil || guessed && !hinted || column.Format != nil ||
			isPadded(q.stored(e)) {
			return nil
		}
		return &compiler.ColumnValue{Column: column}
	case sqlread.String:
		return &compiler.ConstantValue{Type: value.Type{Kind: value.String}, Text: e.Text}
	case sqlread.Number:
		return numberOperand(e.Text)
	case sqlread.Cast:
		isWidening := len(e.Sizes) == 0 && !q.Dialect.LooseConstants
		if inner := q.operand(e.Args[0]); inner != nil && isWidening {
			if kind := compiler.KindOf(inner); e.Text == sqlread.TextType && kind == value.String ||
				e.Text == sqlread.DecimalType && kind.IsExactNumber() {
				return inner
			}
		}
		return nil
	case sqlread.Call, sqlread.Coalesce:
		args := make([]compiler.Operand, len(e.Args))
		for i, arg := range e.Args {
			args[i] = q.operand(arg)
			if args[i] == nil {
				return nil
			}
		}
		return call(e, args)
	default:
		return nil
	}
}

func numberOperand(digits string) compiler.Operand {
	t := value.Type{Kind: value.Int}
	if whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(digits, "-"), "."); hasPoint {
		t = value.Type{Kind: value.Decimal, Precision: max(1, len(whole)+len(fraction)), Scale: len(fraction)}
	}
	if text, ok := t.Canonical(digits); ok && t.Precision <= compiler.MaxPrecision {
		return &compiler.ConstantValue{Type: t, Text: text}
	}
	return nil
}

func call(e *sqlread.Expr, args []compiler.Operand) compiler.Operand {
	all := func(is func(value.Kind) bool) bool {
		return !slices.ContainsFunc(args, func(arg compiler.Operand) bool { return !is(compiler.KindOf(arg)) })
	}
	isString := func(kind value.Kind) bool { return kind == value.String }
	numberKind := value.Decimal
	if all(func(kind value.Kind) bool { return kind == value.Int }) {
		numberKind = value.Int
	}
	result := &compiler.Call{Kind: value.String, Function: compiler.Function(e.Text), Arguments: args}
	isSound := all(isString)
	switch e.Text {
	case "+", "-", "*":
		if !all(value.Kind.IsExactNumber) {
			return nil
		}
		return &compiler.Arithmetic{Kind: numberKind, Operator: e.Text[0], Left: args[0], Right: args[1]}
	case "":
		result.Function = compiler.Coalesce
		if all(value.Kind.IsExactNumber) {
			result.Kind, isSound = numberKind, true
		}
		isSound = isSound && len(args) > 1
	case sqlread.Abs:
		result.Kind, isSound = numberKind, all(value.Kind.IsExactNumber)
	case sqlread.Length:
		result.Kind = value.Int
	case sqlread.Left, sqlread.Right:
		isSound = isString(compiler.KindOf(args[0])) && isCount(args[1], 0)
	case sqlread.Substring:
		isSound = isString(compiler.KindOf(args[0])) && isCount(args[1], 1) && isCount(args[2], 0)
	case sqlread.Concat:
		if inner, ok := args[0].(*compiler.Call); ok && inner.Function == compiler.Concat {
			result.Arguments = slices.Concat(inner.Arguments, args[1:])
		}
	case sqlread.Year:
		return nil
	}
	if !isSound {
		return nil
	}
	return result
}

func isCount(operand compiler.Operand, least int) bool {
	const mostCharacters = 1_000_000_000
	c, ok := operand.(*compiler.ConstantValue)
	if !ok || c.Type.Kind != value.Int {
		return false
	}
	count, err := strconv.Atoi(c.Text)
	return err == nil && count >= least && count <= mostCharacters
}

func inputsOf(operand compiler.Operand) []*compiler.Column {
	return (&compiler.Column{Computed: operand}).Inputs()
}

// spell writes an operand out down to the source's columns, so that two which read alike are the same.
func spell(operand compiler.Operand) string {
	switch o := operand.(type) {
	case *compiler.ColumnValue:
		if o.Column.Computed != nil {
			return spell(o.Column.Computed)
		}
	case *compiler.Arithmetic:
		return "(" + spell(o.Left) + string(o.Operator) + spell(o.Right) + ")"
	case *compiler.Call:
		texts := make([]string, len(o.Arguments))
		for i, argument := range o.Arguments {
			texts[i] = spell(argument)
		}
		return string(o.Function) + "(" + strings.Join(texts, ",") + ")"
	case *compiler.Truth:
		return spellTest(o.Predicate)
	}
	return compiler.FormatOperand(operand)
}

func spellTest(test compiler.Predicate) string {
	switch p := test.(type) {
	case *compiler.Comparison:
		left, operator, right := spell(p.Left), string(p.Operator), spell(p.Right)
		if operator[0] == '>' || operator[0] == '=' && right < left {
			left, operator, right = right, strings.Replace(operator, ">", "<", 1), left
		}
		return left + operator + right
	case *compiler.Match:
		pattern := p.Pattern
		if p.Kind != compiler.Like {
			pattern = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(pattern)
		}
		if p.Kind == compiler.EndsWith || p.Kind == compiler.Contains {
			pattern = "%" + pattern
		}
		if p.Kind == compiler.StartsWith || p.Kind == compiler.Contains {
			pattern += "%"
		}
		return spell(p.Subject) + " like " + strconv.Quote(pattern)
	}
	return compiler.Format(test)
}

// existing returns the feed's column that an operand computes, or nil.
func (m *Model) existing(operand compiler.Operand) *compiler.Column {
	if len(m.Feed.Computed) == 0 {
		return nil
	}
	wanted := spell(operand)
	for _, column := range m.Feed.Computed {
		if spell(column.Computed) == wanted {
			return column
		}
	}
	return nil
}

// computed is existing, but gives a draft the column if it has none.
func (m *Model) computed(operand compiler.Operand, name string) *compiler.Column {
	if column := m.existing(operand); column != nil || !m.IsDraft {
		return column
	}
	_, isTest := operand.(*compiler.Truth)
	column := &compiler.Column{Computed: operand, Type: value.Type{Kind: compiler.KindOf(operand)}}
	column.Nullable = !isTest && slices.ContainsFunc(column.Inputs(), func(c *compiler.Column) bool { return c.Nullable })
	if column.Type.Kind == value.Decimal {
		column.Type = value.Type{Kind: value.Decimal, Precision: compiler.MaxPrecision, Scale: scaleOf(operand)}
		if column.Type.Scale > compiler.MaxPrecision/2 {
			return nil
		}
		m.narrowGuesses(column.Inputs())
	}
	m.add(column, cmp.Or(name, nameFor(operand)))
	m.Feed.Computed = append(m.Feed.Computed, column)
	return column
}

// nameFor makes a column's name of the words of its expression.
func nameFor(operand compiler.Operand) string {
	const longest = 40
	inWords := strings.NewReplacer("+", " plus ", " - ", " minus ", "*", " times ",
		"==", " is ", "<=", " to ", ">=", " from ", "<", " under ", ">", " over ")
	name := []rune(plainName(inWords.Replace(compiler.FormatOperand(operand))))
	return string(name[:min(len(name), longest)])
}

// scaleOf returns how many digits an exact number may have after its point.
func scaleOf(operand compiler.Operand) (scale int) {
	switch o := operand.(type) {
	case *compiler.ColumnValue:
		return o.Column.Type.Scale
	case *compiler.ConstantValue:
		return o.Type.Scale
	case *compiler.Arithmetic:
		if o.Operator == '*' {
			return scaleOf(o.Left) + scaleOf(o.Right)
		}
		return max(scaleOf(o.Left), scaleOf(o.Right))
	case *compiler.Call:
		for _, argument := range o.Arguments {
			scale = max(scale, scaleOf(argument))
		}
	}
	return scale
}

// computedValue returns the computed column that stands for a function of columns, or nil.
func (t *translator) computedValue(e *sqlread.Expr) *compiler.Column {
	if !t.model.IsDraft && len(t.model.Feed.Computed) == 0 {
		return nil
	}
	operand := t.operand(e)
	switch {
	case operand == nil || len(inputsOf(operand)) == 0:
		return nil
	case e.Op == sqlread.Coalesce:
		return t.model.existing(operand) // Its branches say the same of the columns themselves.
	}
	return t.model.computed(operand, "")
}

// computedTest answers a test that no half could make, of two columns or with a pattern, by a computed bool column.
func (t *translator) computedTest(e *sqlread.Expr) (truth, bool) {
	if !t.model.IsDraft && len(t.model.Feed.Computed) == 0 {
		return truth{}, false
	}
	test, opposite, negated := t.testOf(e)
	if test == nil {
		return truth{}, false
	}
	var column *compiler.Column
	if opposite != nil {
		column = t.model.existing(&compiler.Truth{Predicate: opposite})
	}
	if column != nil {
		negated = !negated
	} else {
		column = t.model.computed(&compiler.Truth{Predicate: test}, "")
	}
	if column == nil {
		return truth{}, false
	}
	no := []*Condition{oneOf(column, "false")}
	for _, input := range column.Inputs() {
		no = append(no, t.isNull(input).Not())
	}
	return truth{oneOf(column, "true"), allOf(no...)}.notIf(negated), true
}

// testOf says a test in the language, or its negation. The opposite, if any, is false just where the test is true, nulls aside.
func (t *translator) testOf(e *sqlread.Expr) (test, opposite compiler.Predicate, negated bool) {
	left, right := t.operand(e.Args[0]), t.operand(e.Args[1])
	if left == nil || right == nil || len(inputsOf(left)) == 0 || !IsStrict(left) || !IsStrict(right) ||
		t.collationOf(e).Inexact {
		return nil, nil, false
	}
	kind, otherKind := compiler.KindOf(left), compiler.KindOf(right)
	if e.Op != sqlread.Compare {
		return t.matchOf(e, left, right), nil, false
	}
	isEquality := e.Text == "=" || e.Text == "<>"
	isComparable := kind.IsExactNumber() && otherKind.IsExactNumber() ||
		kind == otherKind && (kind.IsTime() || kind == value.String && isEquality)
	if len(inputsOf(right)) == 0 || !isComparable {
		return nil, nil, false
	}
	if isEquality {
		return &compiler.Comparison{Operator: compiler.Equal, Left: left, Right: right}, nil, e.Text == "<>"
	}
	other := map[string]compiler.Comparator{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[e.Text]
	return &compiler.Comparison{
			Operator: compiler.Comparator(e.Text),
			Left:     left,
			Right:    right,
		}, &compiler.Comparison{
			Operator: other,
			Left:     left,
			Right:    right,
		}, false
}

func (t *translator) matchOf(e *sqlread.Expr, subject, pattern compiler.Operand) compiler.Predicate {
	c, isConstant := pattern.(*compiler.ConstantValue)
	if !isConstant || c.Type.Kind != value.String || compiler.KindOf(subject) != value.String {
		return nil
	}
	text, ok := plainPattern(t.Dialect, c.Text, e.Text)
	ignoresCase := e.Op == sqlread.ILike || t.Dialect.LikeIgnoresCase
	if _, _, isSimple := splitPattern(t.Dialect, c.Text, e.Text); !ok || isSimple && !ignoresCase ||
		ignoresCase && !isASCII(text) {
		return nil
	}
	if ignoresCase {
		subject, text = &compiler.Call{
			Kind:      value.String,
			Function:  compiler.Lower,
			Arguments: []compiler.Operand{subject},
		}, strings.ToLower(text)
	}
	return &compiler.Match{Subject: subject, Kind: compiler.Like, Pattern: text}
}

// IsStrict reports whether an operand is null just where one of its columns is.
func IsStrict(operand compiler.Operand) bool {
	isStrict := true
	compiler.WalkOperand(operand, func(part compiler.Operand) {
		switch part := part.(type) {
		case *compiler.Call:
			isStrict = isStrict && part.Function != compiler.Coalesce
		case *compiler.Arithmetic:
			isStrict = isStrict && part.Operator != '/' && part.Operator != '%'
		case *compiler.Truth:
			isStrict = false
		}
	})
	return isStrict
}
