package prove

import (
	"slices"
	"strings"

	"gatec/compiler"
)

// ofOpaque returns the rows of a term that only rules have. Terms that read alike share their variable.
func (s *Space) ofOpaque(p compiler.Predicate) *Rows {
	key := compiler.Format(facingLeft(p))
	if _, ok := s.opaque[key]; !ok {
		if s.opaque == nil {
			s.opaque = map[string]int{}
		}
		s.opaque[key] = s.addHidden(cellsOf(span{0, 2}))
	}
	holds := s.rows(s.opaque[key], cell(1))
	var nulls []*Rows
	for _, column := range NullSensitive(p) {
		nulls = append(nulls, s.Null(column))
	}
	if is[*compiler.Missing](p) || is[*compiler.Unique](p) {
		return s.Or(holds, s.Or(nulls...))
	}
	return s.Minus(holds, s.Or(nulls...))
}

// facingLeft spells `b > a` as `a < b`, and puts the sides of `==` in order.
func facingLeft(p compiler.Predicate) compiler.Predicate {
	c, ok := p.(*compiler.Comparison)
	if !ok {
		return p
	}
	mirrored := compiler.Comparator(strings.Replace(string(c.Operator), ">", "<", 1))
	if mirrored != c.Operator ||
		c.Operator == compiler.Equal && compiler.FormatOperand(c.Right) < compiler.FormatOperand(c.Left) {
		return &compiler.Comparison{Operator: mirrored, Left: c.Right, Right: c.Left}
	}
	return p
}

// NullSensitive returns the columns in which a null settles a term that only rules have.
func NullSensitive(p compiler.Predicate) []*compiler.Column {
	switch p := p.(type) {
	case *compiler.Comparison:
		return slices.Concat(nulledBy(p.Left), nulledBy(p.Right))
	case *compiler.Match:
		return nulledBy(p.Subject)
	case *compiler.Missing:
		return nulledBy(p.Subject)
	case *compiler.Unique:
		return p.Columns
	case *compiler.Exists:
		return []*compiler.Column{p.Column}
	default:
		return nil
	}
}

func nulledBy(operand compiler.Operand) (columns []*compiler.Column) {
	switch o := operand.(type) {
	case *compiler.ColumnValue:
		return []*compiler.Column{o.Column}
	case *compiler.Arithmetic:
		return append(nulledBy(o.Left), nulledBy(o.Right)...)
	case *compiler.Shift:
		return nulledBy(o.Operand)
	case *compiler.Call:
		if o.Function != compiler.Coalesce {
			for _, argument := range o.Arguments {
				columns = append(columns, nulledBy(argument)...)
			}
		}
	}
	return columns
}
