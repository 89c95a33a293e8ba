package sqlgen

import (
	"slices"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// form is how a table holds a column's values.
type form uint8

const (
	// rawForm is text, or bytes, as it came.
	rawForm form = iota
	// validForm has the column's type, and only valid values.
	validForm
	// uncheckedForm has the column's type, and may hold what gatec has no spelling for, such as infinity.
	uncheckedForm
)

// converter gives typed values for a table's own. The source's gate, the stage and the quarantine all use it,
// so a value means the same in each.
type converter struct {
	scope
	forms map[*compiler.Column]form
}

// conversion takes the result of the one before it, and the table's own value.
type conversion struct {
	note    string
	convert func(previous, own sql.Value) sql.Value
}

// conversions lists what must happen to a column's values, in order.
func (v converter) conversions(c *compiler.Column) (list []conversion) {
	if !v.needsConverting(c) {
		return nil
	}
	parse := func(t value.Type) conversion {
		return conversion{"As " + t.String() + ", or null if the text is not exactly one.", func(previous, _ sql.Value) sql.Value { return v.d.Parse(t, previous) }}
	}
	if v.forms[c] == rawForm {
		if c.Format != nil && c.Format.Epoch != 0 {
			list = append(list, parse(epochType(c.Format)))
		}
		if c.Format != nil {
			list = append(list, conversion{"From the format " + c.Format.Text + " to ISO 8601.", func(previous, own sql.Value) sql.Value {
				return v.toISO(c.Format, previous, v.d.Show(stringType, own))
			}})
		}
		list = append(list, parse(c.Type))
	}
	if v.isLocal(c) {
		list = append(list, conversion{"From the source's time zone to UTC.", func(local, own sql.Value) sql.Value {
			return sql.IfElse(v.namesZone(c, own), local, v.d.ToUTC(local, v.feed.Source.Zone))
		}})
	}
	return list
}

// isLocal reports whether a column's values are in the source's zone unless they name their own.
func (s scope) isLocal(c *compiler.Column) bool {
	return c.Type.Kind == value.Timestamp && s.feed.Source.Zone != nil && c.Computed == nil
}

// needsConverting holds for a uuid too, as a gate must see it in lower case.
func (v converter) needsConverting(c *compiler.Column) bool {
	return (!c.Type.Kind.IsText() || c.Type.Form == value.UUID) && (v.forms[c] == rawForm || v.isLocal(c))
}

func (v converter) namesZone(c *compiler.Column, own sql.Value) sql.Cond {
	if v.forms[c] != rawForm {
		return sql.False
	}
	text := v.d.Exact(v.d.Show(stringType, own))
	clock := v.d.Substring(text, sql.Int(len("2006-01-02 15:04")+1), v.d.Call(compiler.Length, text))
	marks := each([]string{"Z", "+", "-"}, func(mark string) sql.Cond { return sql.Compare(v.d.Position(clock, sql.Quoted(mark)), ">", zero) })
	isCount := sql.And(sql.Bool(c.Format != nil && c.Format.Epoch != 0), sql.Compare(v.d.Position(text, sql.Quoted("-")), "<=", one))
	return sql.Or(append(marks, isCount)...)
}

// layers wraps a table, which has the columns to keep under their spec names, in the subqueries that
// convert some of them. The result has the alias s, and row reads it.
func (v converter) layers(from sql.Relation, keep []sql.Name, convert []*compiler.Column) sql.Relation {
	s := v.as("s")
	convert = filter(convert, v.needsConverting)
	lists := each(convert, v.conversions)
	for depth := 0; slices.ContainsFunc(lists, func(list []conversion) bool { return depth < len(list) }); depth++ {
		columns := s.Copy(keep...)
		for i, c := range convert {
			name := v.derived("typed", c)
			previous := s.Col(name)
			if depth == 0 {
				previous = v.ownCell(c).valid()
			}
			column := previous.As(name)
			if depth < len(lists[i]) {
				column = lists[i][depth].convert(previous, s.Col(v.name(c))).As(name).Noted(v.note(lists[i][depth].note))
			}
			columns = append(columns, column)
		}
		from = sql.Derived(v.d.Fence(sql.Select{Columns: columns, From: from.As(s)}))
	}
	return from.As(s)
}

func (v converter) ownCell(c *compiler.Column) cell {
	own := v.as("s").Col(v.name(c))
	result := v.typedCell(c, own, v.d.IsNull(c.Type, own))
	if v.forms[c] == uncheckedForm {
		result.Fits = v.d.Fits(c.Type, own)
	}
	if c.Type.Kind == value.String {
		result.Bare = v.d.Exact(own)
	}
	return result
}

// row reads the result of layers.
func (v converter) row() row {
	return row{scope: v.scope, cell: func(c *compiler.Column) cell {
		if !v.needsConverting(c) {
			return v.ownCell(c)
		}
		return v.typedCell(c, v.as("s").Col(v.derived("typed", c)), v.ownCell(c).isNull)
	}}
}

// raw is a column of the result of layers as it came.
func (v converter) raw(c *compiler.Column) sql.Value {
	own := v.as("s").Col(v.name(c))
	if v.forms[c] == rawForm || c.Type.Kind.IsText() {
		return own
	}
	return v.d.Raw(c.Type, own)
}

// toISO moves the fields of a formatted date into ISO order. Other text stays, so ISO is accepted too.
func (v converter) toISO(layout *value.Layout, previous, text sql.Value) sql.Value {
	if layout.Epoch != 0 {
		return sql.Coalesce(v.fromEpoch(layout, previous), text)
	}
	none := sql.Quoted("00")
	fields := map[value.Field]sql.Value{value.Hour: none, value.Minute: none, value.Second: none}
	var shape []dialect.PatternPart
	for _, part := range layout.Parts {
		if part.Field == "" {
			shape = append(shape, dialect.PatternPart{Plain: part.Literal})
			continue
		}
		fields[part.Field] = v.d.Substring(text, sql.Int(len(shape)+1), sql.Int(len(part.Field)))
		shape = append(shape, slices.Repeat([]dialect.PatternPart{{Wildcard: "_"}}, len(part.Field))...)
	}
	if name, isNamed := fields[value.MonthName]; isNamed {
		var months [][2]sql.Value
		for month := time.January; month <= time.December; month++ {
			first := time.Date(2000, month, 1, 0, 0, 0, 0, time.UTC)
			months = append(months, [2]sql.Value{sql.Quoted(strings.ToUpper(first.Format("Jan"))), sql.Quoted(first.Format("01"))})
		}
		fields[value.Month] = sql.Switch(v.d.Call(compiler.Upper, v.d.Exact(name)), months...)
	}
	dash, colon := sql.Quoted("-"), sql.Quoted(":")
	iso := []sql.Value{fields[value.Year], dash, fields[value.Month], dash, fields[value.Day]}
	if layout.Has(value.Hour) || layout.Has(value.Minute) || layout.Has(value.Second) {
		iso = append(iso, sql.Quoted(" "), fields[value.Hour], colon, fields[value.Minute], colon, fields[value.Second])
	}
	if strings.HasSuffix(layout.Text, "Z") && layout.Has(value.Hour) {
		iso = append(iso, sql.Quoted("Z"))
	}
	return sql.IfElse(v.d.Like(v.d.Exact(text), shape), v.d.Concat(iso...), text)
}

// epochType has microseconds as its last digit.
func epochType(layout *value.Layout) value.Type {
	if layout.Epoch == time.Second {
		return value.Type{Kind: value.Decimal, Precision: 18, Scale: 6}
	}
	return value.Type{Kind: value.Decimal, Precision: 18, Scale: 3}
}

// fromEpoch spells the time that a count stands for. It counts from the year 1, so that no remainder is negative.
func (v converter) fromEpoch(layout *value.Layout, count sql.Value) sql.Value {
	t, million := epochType(layout), dialect.PowerOfTen(6)
	var f fraction
	f.number, f.scale = v.d.ExactNumber(t, count)
	first, last := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	micros := sql.Operate("+", v.d.Cast(intType, f.rescaled(t.Scale).number), sql.Int(-first))
	remainder := sql.Operate("%", micros, million)
	seconds := v.d.Cast(intType, sql.Operate("/", sql.Operate("-", micros, remainder), million))
	whole := v.d.Spell(timestampType, v.d.AddSeconds(v.d.Literal(timestampType, dialect.FirstTime), seconds))
	digits := v.d.Substring(v.intText(sql.Operate("+", remainder, million)), sql.Int(2), sql.Int(6))
	return sql.If(sql.Between(micros, zero, sql.Int(last-first-1)), v.d.Concat(whole, sql.Quoted("."), digits))
}

func (s scope) intText(n sql.Value) sql.Value { return s.d.Show(intType, s.d.Spell(intType, n)) }
