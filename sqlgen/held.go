package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/sql"
)

// Place is where rows are held.
type Place string

// The places.
const (
	Trap       Place = "trap"
	Quarantine Place = "quarantine"
)

// Choice picks held rows: those with all of the values and, if one is named, that broke the rule.
type Choice struct {
	Values []ColumnValue
	Rule   string
}

// ColumnValue is a value in a column.
type ColumnValue struct {
	Column *compiler.Column
	Value  value.Value
}

// TrapSummary is a query for each combination of the columns' values in the trap, with its number of rows
// and since when the oldest has waited. The most common come first.
func (t *Target) TrapSummary(columns []*compiler.Column, choice Choice) string {
	return t.heldSummary(Trap, columns, nil, choice)
}

// QuarantineSummary is like TrapSummary, for each list of broken rules.
func (t *Target) QuarantineSummary(choice Choice) string {
	return t.heldSummary(Quarantine, nil, []sql.Name{rulesColumn}, choice)
}

func (t *Target) heldSummary(place Place, columns []*compiler.Column, extras []sql.Name, choice Choice) string {
	h := t.as("h")
	groups := h.Cols(append(t.names(columns), extras...))
	since := t.d.Spell(timestampType, sql.Call("MIN", h.Col(sinceColumn)))
	return sql.Select{
		Columns: slices.Concat(t.heldValues(place, columns), h.Copy(extras...), []sql.Column{sql.CountAll.As("held_rows"), since.As("held_since")}),
		From:    sql.Table(t.heldTable(place)).As(h), Where: t.chosen(place, h, choice),
		GroupBy: t.apart(groups...), Having: sql.Compare(sql.CountAll, ">", zero), OrderBy: append([]sql.Value{sql.Descending(sql.CountAll)}, groups...),
	}.String()
}

func (t *Target) heldTable(place Place) sql.Name {
	if place == Trap {
		return t.trap
	}
	return t.quarantine
}

func (t *Target) heldValues(place Place, columns []*compiler.Column) []sql.Column {
	return each(columns, func(c *compiler.Column) sql.Column {
		stored := t.as("h").Col(t.name(c))
		if place == Trap {
			stored = t.d.Spell(c.Type, stored)
		}
		return stored.As(t.name(c))
	})
}

func (t *Target) chosen(place Place, alias sql.Alias, choice Choice) sql.Cond {
	terms := each(choice.Values, func(pick ColumnValue) sql.Cond {
		c := pick.Column
		column := alias.Col(t.name(c))
		switch {
		case pick.Value.State == value.Null:
			return sql.IsNull(column)
		case pick.Value.State == value.Misfit:
			return sql.And(sql.Bool(place == Quarantine), t.equal(stringType, t.d.Show(c.Type, column), t.d.Text(pick.Value.Text)))
		case place == Quarantine:
			column = t.d.Parse(c.Type, column)
		}
		return t.equal(c.Type, column, t.d.Literal(c.Type, pick.Value.Text))
	})
	return sql.And(append(terms, only(choice.Rule != "", t.lists(alias.Col(rulesColumn), choice.Rule))...)...)
}

// HeldRows is a query for chosen rows: the given columns as raw values, since when each has waited, and in
// the quarantine its rules and _gate_escaped.
func (t *Target) HeldRows(place Place, columns []*compiler.Column, choice Choice) string {
	h := t.as("h")
	q := sql.Select{
		Columns: append(t.heldValues(place, columns), sql.Column{Value: t.d.Spell(timestampType, h.Col(sinceColumn))}),
		From:    sql.Table(t.heldTable(place)).As(h), Where: t.chosen(place, h, choice), OrderBy: t.storedRow(h).order(t.feed.Key, false),
	}
	if place == Quarantine {
		q.Columns = append(q.Columns, h.Copy(rulesColumn, escapedColumn)...)
		q.OrderBy = append([]sql.Value{t.d.ByteLength(h.Col(keyTextColumn))}, h.Cols(quarantineKey)...)
	}
	return q.String()
}

// Discard logs how many rows are chosen, as a batch of its own, and drops them.
func (t *Target) Discard(place Place, choice Choice) Step {
	const n, discarded = sql.Alias("n"), sql.Name("discarded")
	table, h := t.heldTable(place), t.as("h")
	left := func(of Place) sql.Value {
		count := sql.Scalar(sql.CountAll, sql.Table(t.heldTable(of)))
		if of == place {
			return sql.Operate("-", count, n.Col(discarded))
		}
		return count
	}
	counted := sql.Select{Columns: []sql.Column{
		t.nextBatch().As(batchColumn), sql.Scalar(sql.CountAll, sql.Table(table).As(h), t.chosen(place, h, choice)).As(discarded),
	}}
	entry := t.logRow(append(n.Copy(batchColumn, discarded), sql.Quoted(OK).As(statusColumn), sql.Quoted(DiscardMode).As(modeColumn),
		t.d.Now().As(startedColumn), t.d.Now().As(finishedColumn), left(Trap).As("in_trap"), left(Quarantine).As("in_quarantine"))...)
	return step("", sql.Insert(t.log, sql.Select{Columns: entry, From: sql.Derived(counted).As(n)}),
		sql.Delete(table, t.chosen(place, sql.Alias(table), choice)))
}
