// Package value holds the column types and the one spelling of each value, which every engine agrees on.
package value

import "fmt"

// Kind is a type without its parameters.
type Kind uint8

// The kinds.
const (
	String Kind = iota
	Int
	Decimal
	Bool
	Date
	Timestamp
	Float
	Bytes
)

var kindNames = [...]string{"string", "int", "decimal", "bool", "date", "timestamp", "float", "bytes"}

func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether k is Int, Decimal or Float.
func (k Kind) IsNumber() bool { return k.IsExactNumber() || k == Float }

// IsExactNumber reports whether k is Int or Decimal.
func (k Kind) IsExactNumber() bool { return k == Int || k == Decimal }

// IsTime reports whether k is Date or Timestamp.
func (k Kind) IsTime() bool { return k == Date || k == Timestamp }

// IsText reports whether k is String or Bytes, which need no converting.
func (k Kind) IsText() bool { return k == String || k == Bytes }

// Type is what a column holds. Only a Decimal, or an array of them, has Precision and Scale.
type Type struct {
	Kind Kind
	Form Form
	// ElementKind and ElementForm are those of an array's elements.
	ElementKind      Kind
	ElementForm      Form
	Precision, Scale int
	// Length, unless it is 0, is the most characters that a string may have.
	Length int
}

// String spells t as a spec does.
func (t Type) String() string {
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case t.Form == Array:
		return t.Element().String() + "[]"
	case t.Length > 0:
		return fmt.Sprintf("string(%d)", t.Length)
	default:
		return t.Name()
	}
}

// State tells a proper value from the two ways of lacking one.
type State uint8

// The states.
const (
	Null State = iota
	Valid
	// Misfit is text that does not convert exactly to the column's type.
	Misfit
)

// Value is one cell. The zero Value is null.
type Value struct {
	State State
	// Text is canonical when the value is Valid, and as it came when it is a Misfit.
	Text string
}

// Of wraps canonical text.
func Of(canonical string) Value { return Value{State: Valid, Text: canonical} }

// Read converts raw text to a Valid value or a Misfit.
func (t Type) Read(raw string) Value {
	if canonical, ok := t.Canonical(raw); ok {
		return Of(canonical)
	}
	return Value{State: Misfit, Text: raw}
}
