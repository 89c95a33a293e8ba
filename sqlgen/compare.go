package sqlgen

import (
	"slices"

	"gatec/compiler"
)

// KeyValues narrows a query to some keys, which are whole and canonical. Rows that mix the parts of
// several keys may come too. With no keys, nothing is narrowed.
type KeyValues [][]string

func (keys KeyValues) narrow(d Dialect, feed *compiler.Feed, typed func(*compiler.Column) string) (where []string) {
	if len(keys) == 0 {
		return nil
	}
	for i, c := range feed.Key {
		where = append(where, in(typed(c), each(keys, func(key []string) string { return d.literal(c.Type, key[i]) })))
	}
	return where
}

// Comparable is Query with each format and time zone applied, so that value.Type.Canonical finishes the conversion.
func (s Selection) Comparable(keys KeyValues) string {
	v, d := s.source.converter, s.source.d
	converted := filter(s.Columns, func(c *compiler.Column) bool { return c.Format != nil || v.isLocal(c) })
	typed := converted
	if len(keys) > 0 {
		typed = union(v.feed, converted, v.feed.Key)
	}
	columns := each(s.Columns, func(c *compiler.Column) string {
		switch column := "s." + d.quote(c.Name); {
		case slices.Contains(converted, c):
			return "COALESCE(" + d.spell(c.Type, v.typed(c)) + ", " + v.asRaw(c, column) + ")"
		case v.native[c]:
			return asResult(d, c, column)
		default:
			return column
		}
	})
	rows := block(s.query(func(_ *compiler.Column, raw string) string { return raw }).String())
	return query{columns: columns, from: v.layers(rows, columnNames(d, s.Columns), typed), where: keys.narrow(d, v.feed, v.typed)}.String()
}

// asRaw reads a column of Selection.query, which leaves a native one in its own type.
func (v converter) asRaw(c *compiler.Column, column string) string {
	if v.native[c] {
		return v.d.extract(c.Type, column)
	}
	return column
}

// asResult makes a typed column arrive as text. A cast that is not needed would spell each value twice.
func asResult(d Dialect, c *compiler.Column, column string) string {
	if d.Traits().SendsText {
		return column
	}
	return d.extract(c.Type, column)
}

// RowCount is a query for the number of rows in the source's table, whatever they hold.
func (s *Source) RowCount() string {
	return query{columns: []string{"COUNT(*)"}, from: s.storedTable() + " AS s"}.String()
}

func (s *Source) storedTable() string {
	if s.isCopy {
		return s.d.quote(copyTable)
	}
	return tableName(s.d, s.feed.Source.Table)
}

// Standing is what the target knows of a stored row. That of a row with nothing special is null.
type Standing string

// The standings.
const (
	// Retired is a row that was deleted softly.
	Retired Standing = "retired"
	// Misplaced is a live row that the spec does not admit, or a trapped one that it does.
	Misplaced Standing = "misplaced"
	// Outdated is a live row that is flagged held.
	Outdated Standing = "outdated"
)

// LiveRows is a query for the declared columns and the Standing of each live row. Retired rows come too
// where they keep the time of a delete marker.
func (t *Target) LiveRows(keys KeyValues) string {
	isRetired, isWanted := never, t.isLive("t")
	if t.feed.DeletedWhen != nil {
		isRetired, isWanted = notNull("t."+deletedAtColumn), always
	}
	standing := cases("",
		branch{isRetired, plainText(string(Retired))},
		branch{not(definite(t.admits(t.storedRow("t")))), plainText(string(Misplaced))},
		branch{t.lists("t."+flagsColumn, HeldFlag), plainText(string(Outdated))})
	return t.typedRows(t.all, standing, keys, isWanted)
}

// TrappedRows is LiveRows for the trap.
func (t *Target) TrappedRows(keys KeyValues) string {
	return t.typedRows(t.trap, when(t.admits(t.storedRow("t")), plainText(string(Misplaced))), keys, always)
}

// QuarantinedRows is LiveRows for the quarantine, whose keys may not fit their types.
func (t *Target) QuarantinedRows() string {
	return query{columns: append(of("t", t.columns), t.d.null(t.typeOf(stringType.Kind))), from: t.quarantine + " AS t"}.String()
}

func (t *Target) typedRows(table, standing string, keys KeyValues, where string) string {
	r := t.storedRow("t")
	columns := each(t.feed.Columns, func(c *compiler.Column) string { return asResult(t.d, c, r.value(c)) })
	return query{columns: append(columns, standing), from: table + " AS t", where: append(keys.narrow(t.d, t.feed, r.value), where)}.String()
}
