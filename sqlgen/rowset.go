package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// requeuedColumn is null in a row that the source sent, and otherwise says where the row was stored.
const requeuedColumn sql.Name = "_gate_requeued"

// rowSet is a relation whose declared columns have their types.
type rowSet struct {
	scope
	from    sql.Relation
	columns []*compiler.Column
	// withRaw are null where they are invalid, and then have their text in a column beside them.
	withRaw []*compiler.Column
	// isUnchecked is set when the values are as they landed, in these forms, so that invalid ones are still among them.
	isUnchecked bool
	forms       map[*compiler.Column]form
	neverNull   []*compiler.Column
	// isInexact is set when its strings compare as the source's do, and not byte for byte.
	isInexact bool
	// extras are those of _gate_fault, _gate_escaped and _gate_requeued that it has.
	extras []sql.Name
}

// mayBeInvalid reports whether a column can have a raw value that is not one of its type, or too long for a key.
func (s scope) mayBeInvalid(c *compiler.Column) bool {
	switch c.Type.Kind {
	case value.String:
		return slices.Contains(s.feed.Key, c) || !c.Type.TakesAnyText()
	case value.Bytes:
		return KeyLimit(s.d, s.feed, c) > 0
	default:
		return true
	}
}

func (s scope) fitsKey(c *compiler.Column, typed sql.Value) sql.Cond {
	limit := KeyLimit(s.d, s.feed, c)
	if limit == 0 {
		return sql.True
	}
	size := s.d.ByteLength(typed)
	if c.Type.Kind == value.String && s.d.Capabilities().CountsUTF16 {
		size = s.d.Call(compiler.Length, typed)
	}
	return sql.Compare(size, "<=", sql.Int(limit))
}

// layout names all of the set's columns.
func (r rowSet) layout() []sql.Name {
	raws := each(r.withRaw, func(c *compiler.Column) sql.Name { return r.derived("raw", c) })
	return slices.Concat(r.names(r.columns), raws, r.extras)
}

func (t *Target) definitions(r rowSet) []dialect.Definition {
	raws := each(r.withRaw, func(c *compiler.Column) dialect.Definition {
		return dialect.Definition{Name: t.derived("raw", c), Type: t.d.RawType(c.Type)}
	})
	extras := each(r.extras, func(name sql.Name) dialect.Definition { return t.define(name, value.String) })
	return slices.Concat(each(r.columns, t.typedDefinition), raws, extras)
}

// extra is null if the set lacks the column.
func (r rowSet) extra(alias sql.Alias, name sql.Name) sql.Value {
	if !slices.Contains(r.extras, name) {
		return sql.Null
	}
	return alias.Col(name)
}

func (r rowSet) raw(alias sql.Alias, c *compiler.Column) sql.Value {
	if !slices.Contains(r.withRaw, c) {
		return sql.Null
	}
	return alias.Col(r.derived("raw", c))
}

func (r rowSet) isInvalid(alias sql.Alias, c *compiler.Column) sql.Cond {
	if !r.isUnchecked {
		return sql.NotNull(r.raw(alias, c))
	}
	column := alias.Col(r.name(c))
	return sql.Refuted(sql.And(r.fitsKey(c, column), sql.Or(sql.Bool(r.forms[c] != uncheckedForm), r.d.Fits(c.Type, column))))
}

// row tests the set's rows. What it says of one with an invalid value does not matter, as that is quarantined.
func (r rowSet) row(alias sql.Alias) row {
	return row{scope: r.scope, cell: func(c *compiler.Column) cell {
		column := alias.Col(r.name(c))
		isNull := sql.And(sql.Bool(!slices.Contains(r.neverNull, c)), sql.IsNull(column), sql.IsNull(r.raw(alias, c)))
		result := r.typedCell(c, column, isNull)
		if r.isInexact && c.Type.Kind == value.String {
			result.Bare = r.d.Exact(result.Bare)
		}
		return result
	}}
}

// spelled is a column as a raw value: canonical where it is valid, and otherwise as it came.
func (r rowSet) spelled(alias sql.Alias, c *compiler.Column) sql.Value {
	column := alias.Col(r.name(c))
	if r.isUnchecked && r.forms[c] == uncheckedForm {
		// An engine's own text for a time drops the zeros that a canonical one has.
		isRespelled := sql.And(sql.Bool(c.Type.Kind == value.Timestamp), r.d.Fits(c.Type, column))
		return sql.IfElse(isRespelled, r.d.Spell(c.Type, column), r.d.Raw(c.Type, column))
	}
	text := r.d.Spell(c.Type, column)
	if r.isLocal(c) {
		// Without the offset it would be taken for local time when it is judged again.
		text = r.d.Concat(text, sql.Quoted("+00"))
	}
	return sql.Coalesce(text, r.raw(alias, c))
}

// keyText names a row for people, also when its key is null or invalid.
func (r rowSet) keyText(alias sql.Alias) sql.Value {
	var parts []sql.Value
	for _, c := range r.feed.Key {
		text := r.d.Show(c.Type, r.spelled(alias, c))
		if !slices.Contains(r.neverNull, c) {
			text = sql.Coalesce(text, sql.Quoted("null"))
		}
		parts = append(parts, sql.Quoted(", "), text)
	}
	if len(r.feed.Key) == 1 && r.isUnchecked && !r.feed.Key[0].Type.Kind.IsText() {
		return parts[1]
	}
	return r.d.Substring(r.d.Concat(parts[1:]...), one, sql.Int(longestKeyText))
}

// rows reads a table, which has some extra columns too, in the layout of a rowSet.
func (v converter) rows(from sql.Relation, into rowSet, extras []sql.Name) sql.Select {
	s := v.as("s")
	var values, raws []sql.Column
	for _, c := range into.columns {
		typed := v.row().value(c)
		switch {
		case v.needsConverting(c):
		case v.d.Capabilities().Untyped, v.needsTyping(c) && v.forms[c] == rawForm:
			typed = v.d.Parse(c.Type, typed)
		case v.needsTyping(c) && v.d.Capabilities().ParsesDocuments:
			typed = v.d.Cast(c.Type, typed)
		}
		usable := v.fitsKey(c, typed)
		if c.Type.Kind == value.String && slices.Contains(into.withRaw, c) && slices.Contains(extras, escapedColumn) {
			usable = sql.And(usable, sql.Condf("COALESCE(?, '') <> ?", s.Col(escapedColumn), sql.Quoted(EscapedKey)))
		}
		typed = sql.If(usable, typed)
		values = append(values, typed.As(v.name(c)))
		if slices.Contains(into.withRaw, c) {
			raws = append(raws, sql.If(sql.IsNull(typed), v.raw(c)).As(v.derived("raw", c)))
		}
	}
	return sql.Select{Columns: slices.Concat(values, raws, s.Copy(extras...)), From: v.layers(from, append(v.names(into.columns), extras...), into.columns)}
}
