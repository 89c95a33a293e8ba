package sqlrows

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/review/sqlread"
	"gatec/sqlgen"
)

// guess is what the queries show of a column whose type nothing declares.
type guess struct{ isTyped bool }

// TypeIsGuessed reports whether neither the spec nor the catalog gave a column's type, and whether the queries hint at it.
func (m *Model) TypeIsGuessed(column *compiler.Column) (guessed, hinted bool) {
	g := m.guesses[column]
	return g != nil, g != nil && g.isTyped
}

func (m *Model) typeFromCatalog(column *compiler.Column, d sqlread.Dialect, stored compiler.CatalogColumn) {
	if t, ok := storedType(d, stored); ok {
		column.Type = t
		return
	}
	if m.guesses == nil {
		m.guesses = map[*compiler.Column]*guess{}
	}
	m.guesses[column] = &guess{}
	if t, _ := storedType(d, stored); t.Kind == value.Decimal {
		m.hint(column, wideDecimal(roomyScale))
	}
}

func storedType(d sqlread.Dialect, stored compiler.CatalogColumn) (value.Type, bool) {
	if stored.Type == "" {
		return value.Type{}, false
	}
	dialect, err := sqlgen.Lookup(d.Name)
	if err != nil {
		return value.Type{}, false
	}
	// A query may test and join any string, which a refined one does not allow.
	likely, isKnown := sqlgen.LikelyType(dialect, stored.Type)
	return likely.Unrefined(), isKnown
}

// A guessed decimal has digits to spare, since too few would make `> 0` and `>= 1` the same.
const roomyScale = 4

func wideDecimal(scale int) value.Type {
	return value.Type{
		Kind:      value.Decimal,
		Precision: compiler.MaxPrecision,
		Scale:     min(max(scale, roomyScale), compiler.MaxPrecision/2),
	}
}

// narrowGuesses leaves guessed decimals few enough digits for every engine to compute with exactly.
func (m *Model) narrowGuesses(columns []*compiler.Column) {
	const mostDigits = 18
	for _, column := range columns {
		if m.guesses[column] != nil && column.Type.Kind == value.Decimal && column.Type.Scale <= mostDigits/2 {
			column.Type.Precision = min(column.Type.Precision, mostDigits)
		}
	}
}

// GuessTypes types the columns that nothing declares, by the constants that the query compares them with.
func (q *Query) GuessTypes() {
	for _, table := range q.Joined {
		if q.model.IsDraft && q.lookups[table] != nil && !table.Optional {
			// Only the key tells a row without a match from one whose match has nulls.
			q.Column(&sqlread.Expr{Op: sqlread.Column, Text: table.On[0].Column, Table: table})
		}
	}
	for _, condition := range q.Conditions {
		q.guessFrom(condition, &value.Type{Kind: value.Bool})
	}
}

// guessFrom hands the type that an expression's place calls for, which may be nil, down to its columns.
func (q *Query) guessFrom(e *sqlread.Expr, wanted *value.Type) {
	isBool, isString := &value.Type{Kind: value.Bool}, &value.Type{Kind: value.String}
	switch e.Op {
	case sqlread.Column:
		if column := q.Column(e); column != nil && wanted != nil {
			q.model.hint(column, *wanted)
		}
		return
	case sqlread.And, sqlread.Or, sqlread.Not, sqlread.IsTrue:
		wanted = isBool
	case sqlread.Compare, sqlread.Same, sqlread.In:
		wanted = typeOfAny(e.Args, e.Op == sqlread.Compare && e.Text != "=" && e.Text != "<>")
	case sqlread.Like, sqlread.ILike, sqlread.Collate:
		wanted = isString
	case sqlread.IsNull:
		wanted = nil
	case sqlread.Coalesce:
		if wanted == nil {
			wanted = typeOfAny(e.Args, true)
		}
	case sqlread.Cast:
		wanted = castFrom(e)
	case sqlread.Call:
		wanted = argumentType(e.Text)
	default:
	}
	for i, arg := range e.Args {
		if e.Op == sqlread.Case && i%2 == 0 && i < len(e.Args)-1 {
			q.guessFrom(arg, isBool)
		} else {
			q.guessFrom(arg, wanted)
		}
	}
}

func argumentType(function string) *value.Type {
	switch function {
	case "+", "-":
		return nil // They take dates too, and in T-SQL strings.
	case "*", sqlread.Abs:
		return new(wideDecimal(0))
	case sqlread.Year:
		return &value.Type{Kind: value.Timestamp}
	}
	return &value.Type{Kind: value.String}
}

// castFrom is the likeliest type of what is cast.
func castFrom(e *sqlread.Expr) *value.Type {
	switch e.Text {
	case sqlread.IntType:
		return &value.Type{Kind: value.Int}
	case sqlread.DecimalType:
		return new(wideDecimal(0))
	case sqlread.BoolType:
		return &value.Type{Kind: value.Bool}
	case sqlread.DateType, sqlread.TimestampType, sqlread.InstantType:
		return &value.Type{Kind: value.Timestamp}
	}
	return &value.Type{Kind: value.String}
}

// typeOfAny returns the widest type of the constants among some expressions, or nil.
func typeOfAny(exprs []*sqlread.Expr, isOrdered bool) (widest *value.Type) {
	for _, e := range exprs {
		var t *value.Type
		switch e.Op {
		case sqlread.Bool:
			t = &value.Type{Kind: value.Bool}
		case sqlread.Number:
			t = &value.Type{Kind: value.Int}
			if _, fraction, _ := strings.Cut(e.Text, "."); isOrdered || t.Read(e.Text).State != value.Valid || fraction != "" {
				t = new(wideDecimal(len(fraction) + 1))
			}
		case sqlread.String:
			t = &value.Type{Kind: value.String}
			if _, isTime := value.ParseTime(e.Text); isTime {
				t.Kind = value.Timestamp
			}
		case sqlread.Cast:
			if e.Args[0].Op == sqlread.String || e.Args[0].Op == sqlread.Number {
				t = castFrom(e)
			}
		default:
		}
		if t != nil && (widest == nil || widest.Kind.IsNumber() && t.Scale > widest.Scale) {
			widest = t
		}
	}
	return widest
}

// hint takes the first evidence of a column's type, and after that only what widens it.
func (m *Model) hint(column *compiler.Column, t value.Type) {
	g := m.guesses[column]
	if g == nil {
		return
	}
	words := strings.Split(strings.ToLower(column.From), "_")
	endsWith := func(names ...string) bool { return slices.Contains(names, words[len(words)-1]) }
	switch {
	case t.Kind == value.Timestamp && endsWith("on", "date", "day"):
		t.Kind = value.Date
	case t == wideDecimal(0) && endsWith("id", "count", "year", "qty", "quantity"):
		t = value.Type{Kind: value.Int}
	}
	if !g.isTyped || column.Type.Kind.IsNumber() && t.Scale > column.Type.Scale {
		column.Type, g.isTyped = t, true
	}
}
