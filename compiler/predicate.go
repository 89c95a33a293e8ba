package compiler

import (
	"gatec/compiler/value"
	"gatec/lang"
)

// Predicate is true or false for a row, never unknown. A test on a null or a misfit is false, except
// that IsNull is true on null. `!=`, `not in` and `is not null` are a Not around the positive test.
//
// Halves, waived gaps and delete markers use only Constant, And, Or, Not, In, Interval, IsNull, IsKnown
// and Prefix. Rules use those wherever they can, and the others where they must.
type Predicate interface {
	Span() lang.Range
	predicate()
}

type (
	// Constant is `true` or `false`.
	Constant struct {
		lang.Range
		Value bool
	}

	// And holds when all of its terms do.
	And struct {
		lang.Range
		Terms []Predicate
	}

	// Or holds when any of its terms does.
	Or struct {
		lang.Range
		Terms []Predicate
	}

	// Not negates its term.
	Not struct {
		lang.Range
		Term Predicate
	}

	// In is `==` or `in`. Its values are distinct values of the column's type, and there may be none.
	In struct {
		lang.Range
		Column *Column
		Values []Literal
		// Set is where the values came from, or nil if the test lists them.
		Set *Set
	}

	// Interval is `<`, `<=`, `>`, `>=` or `between`, on an int, decimal, date or timestamp. A nil bound is no bound.
	Interval struct {
		lang.Range
		Column    *Column
		Low, High *Bound
	}

	// IsNull is `is null`.
	IsNull struct {
		lang.Range
		Column *Column
	}

	// IsKnown holds when a domain column has a listed value, or a null that `?` allows.
	IsKnown struct {
		lang.Range
		Column *Column
	}

	// Prefix is `starts with`.
	Prefix struct {
		lang.Range
		Column *Column
		Text   string
	}

	// Comparison compares two numbers of any kinds, or two operands of one kind. Strings, bools and bytes take only Equal.
	Comparison struct {
		lang.Range
		Operator    Comparator
		Left, Right Operand
	}

	// Match tests a string against a constant pattern.
	Match struct {
		lang.Range
		Subject Operand
		Kind    MatchKind
		Pattern string
	}

	// Missing is `is null` on an operand that is more than a column.
	Missing struct {
		lang.Range
		Subject Operand
	}

	// Unique holds when no other key has the same values, or when one of them is null.
	Unique struct {
		lang.Range
		Columns []*Column
	}

	// Exists holds when a live row of another feed, on the same target connection, has the column's value.
	Exists struct {
		lang.Range
		Column *Column
		Feed   *Feed
		Other  *Column
	}
)

// Bound is one end of an Interval. Text is a value of the column's type: a constant with more digits
// than the column has is moved to the nearest value that gives the same answers.
type Bound struct {
	Text string
	Open bool
}

// Comparator is the operator of a Comparison, as a spec spells it.
type Comparator string

// The comparators.
const (
	Equal          Comparator = "=="
	Less           Comparator = "<"
	LessOrEqual    Comparator = "<="
	Greater        Comparator = ">"
	GreaterOrEqual Comparator = ">="
)

// MatchKind is the operator of a Match, as a spec spells it.
type MatchKind string

// The kinds of match. In a Like pattern, % is any text, _ is any character, and \ makes the next character plain.
const (
	StartsWith MatchKind = "starts with"
	EndsWith   MatchKind = "ends with"
	Contains   MatchKind = "contains"
	Like       MatchKind = "like"
)

// Operand is a value that a rule or a column computes. It is null if any of its inputs is, except for Coalesce and Truth.
type Operand interface {
	Span() lang.Range
	operand()
}

type (
	// ColumnValue reads a column.
	ColumnValue struct {
		lang.Range
		Column *Column
	}

	// ConstantValue is a constant in its canonical text. A decimal's type has just the digits written.
	ConstantValue struct {
		lang.Range
		Type value.Type
		Text string
	}

	// Arithmetic is exact on ints and decimals, division too, and is done in floats if either side is one.
	// Dividing by zero gives null. The operators are + - * / and, on ints, %. A minus sign is 0 - x.
	Arithmetic struct {
		lang.Range
		// Kind is Float if either side is, Int if both are and the operator is not /, and otherwise Decimal.
		Kind        value.Kind
		Operator    byte
		Left, Right Operand
	}

	// Call applies a function.
	Call struct {
		lang.Range
		Kind      value.Kind
		Function  Function
		Arguments []Operand
	}

	// Truth is a condition as a bool, which is never null. It is only ever the whole of a computed column,
	// and holds no IsKnown, Unique or Exists.
	Truth struct {
		lang.Range
		Predicate Predicate
	}

	// Clock is `today` if its Kind is Date, and `now` if it is Timestamp, both in UTC. Only computed columns have it.
	Clock struct {
		lang.Range
		Kind value.Kind
	}

	// Shift adds a duration, which may be negative, to a date or a timestamp. On a date it is whole days.
	Shift struct {
		lang.Range
		Operand Operand
		Seconds int64
	}
)

// SecondsPerDay holds for every day, since times are in UTC.
const SecondsPerDay = 24 * 60 * 60

// Function is a function that rules and computed columns may call.
type Function string

// The functions. Length counts characters, Lower and Upper change only A to Z, and Trim removes only spaces.
const (
	Length   Function = "length"
	Lower    Function = "lower"
	Upper    Function = "upper"
	Trim     Function = "trim"
	Abs      Function = "abs"
	Coalesce Function = "coalesce"
	// Left and Right take a string and a count of characters, which is a ConstantValue of 0 or more.
	Left  Function = "left"
	Right Function = "right"
	// Substring takes a string and two ConstantValues: where to start, from 1, and a count of characters.
	Substring Function = "substring"
	// Concat joins two strings or more.
	Concat Function = "concat"
	// Hash is the HMAC-SHA-256 of a string, in hexadecimal. It is only ever the whole of a computed column.
	Hash Function = "hash"
)

// KindOf returns the kind of value that an operand gives.
func KindOf(operand Operand) value.Kind {
	switch o := operand.(type) {
	case *ColumnValue:
		return o.Column.Type.Kind
	case *ConstantValue:
		return o.Type.Kind
	case *Arithmetic:
		return o.Kind
	case *Truth:
		return value.Bool
	case *Clock:
		return o.Kind
	case *Shift:
		return KindOf(o.Operand)
	default:
		return operand.(*Call).Kind
	}
}

// WalkOperand calls visit for an operand and for each one inside it, also within the tests of a Truth.
func WalkOperand(operand Operand, visit func(Operand)) {
	visit(operand)
	var inner []Operand
	switch o := operand.(type) {
	case *Arithmetic:
		inner = []Operand{o.Left, o.Right}
	case *Call:
		inner = o.Arguments
	case *Shift:
		inner = []Operand{o.Operand}
	case *Truth:
		Walk(o.Predicate, func(p Predicate) {
			switch p := p.(type) {
			case *Comparison:
				inner = append(inner, p.Left, p.Right)
			case *Match:
				inner = append(inner, p.Subject)
			case *Missing:
				inner = append(inner, p.Subject)
			}
		})
	}
	for _, operand := range inner {
		WalkOperand(operand, visit)
	}
}

// Walk calls visit for p and for each predicate inside it, in the order of the text.
func Walk(p Predicate, visit func(Predicate)) {
	visit(p)
	var terms []Predicate
	switch p := p.(type) {
	case *And:
		terms = p.Terms
	case *Or:
		terms = p.Terms
	case *Not:
		Walk(p.Term, visit)
	}
	for _, term := range terms {
		Walk(term, visit)
	}
}

// HasTerm reports whether p, or a predicate inside it, is a T.
func HasTerm[T Predicate](p Predicate) (found bool) {
	Walk(p, func(term Predicate) {
		_, isT := term.(T)
		found = found || isT
	})
	return found
}

func (*Constant) predicate()   {}
func (*And) predicate()        {}
func (*Or) predicate()         {}
func (*Not) predicate()        {}
func (*In) predicate()         {}
func (*Interval) predicate()   {}
func (*IsNull) predicate()     {}
func (*IsKnown) predicate()    {}
func (*Prefix) predicate()     {}
func (*Comparison) predicate() {}
func (*Match) predicate()      {}
func (*Missing) predicate()    {}
func (*Unique) predicate()     {}
func (*Exists) predicate()     {}

func (*ColumnValue) operand()   {}
func (*ConstantValue) operand() {}
func (*Arithmetic) operand()    {}
func (*Call) operand()          {}
func (*Truth) operand()         {}
func (*Clock) operand()         {}
func (*Shift) operand()         {}
