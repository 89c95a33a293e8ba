package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// Place is where rows are held.
type Place string

// The places.
const (
	Trap       Place = "trap"
	Quarantine Place = "quarantine"
)

// GateColumns are those that can make the target's gate stop a row.
func (t *Target) GateColumns() []*compiler.Column {
	return union(t.feed, prove.Columns(prove.Predicates(t.targetGate().Clauses)...), filter(t.feed.Columns, func(c *compiler.Column) bool { return c.Domain != nil }))
}

// TrapSummary is a query for each combination of the columns' values in the trap, with its number of rows
// and since when the oldest has waited. The most common come first.
func (t *Target) TrapSummary(columns []*compiler.Column, choice Choice) string {
	return t.heldSummary(Trap, columns, nil, choice)
}

// QuarantineSummary is like TrapSummary, for each list of broken rules.
func (t *Target) QuarantineSummary(choice Choice) string {
	return t.heldSummary(Quarantine, nil, []string{"h." + rulesColumn}, choice)
}

func (t *Target) heldSummary(place Place, columns []*compiler.Column, extras []string, choice Choice) string {
	groups := join(of("h", columnNames(t.d, columns)), extras)
	totals := []string{"COUNT(*) AS held_rows", t.d.spell(timestampType, "MIN(h."+sinceColumn+")") + " AS held_since"}
	return query{
		columns: join(t.heldValues(place, columns), extras, totals), from: t.heldTable(place) + " AS h",
		where: t.chosen(place, "h", choice), groupBy: groups, having: "COUNT(*) > 0", orderBy: append([]string{"COUNT(*) DESC"}, groups...),
	}.String()
}

func (t *Target) heldTable(place Place) string {
	if place == Trap {
		return t.trap
	}
	return t.quarantine
}

func (t *Target) heldValues(place Place, columns []*compiler.Column) []string {
	return aliased(each(columns, func(c *compiler.Column) assignment {
		name := t.d.quote(c.Name)
		if place == Trap {
			return assignment{name, t.d.spell(c.Type, "h."+name)}
		}
		return assignment{name, "h." + name}
	}))
}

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

func (t *Target) chosen(place Place, alias string, choice Choice) []string {
	where := []string{always}
	for _, pick := range choice.Values {
		c := pick.Column
		column := alias + "." + t.d.quote(c.Name)
		switch {
		case pick.Value.State == value.Null:
			where = append(where, isNull(column))
		case place == Quarantine && pick.Value.State == value.Misfit:
			where = append(where, t.d.show(c.Type, column)+" = "+t.d.text(pick.Value.Text))
		case place == Quarantine:
			where = append(where, t.d.parse(c.Type, column)+" = "+t.d.literal(c.Type, pick.Value.Text))
		case pick.Value.State == value.Misfit:
			where = append(where, never)
		default:
			where = append(where, column+" = "+t.d.literal(c.Type, pick.Value.Text))
		}
	}
	if choice.Rule != "" {
		where = append(where, t.lists(alias+"."+rulesColumn, choice.Rule))
	}
	return where
}

// HeldRows is a query for chosen rows: the given columns as raw values, since when each has waited, and in
// the quarantine its rules and _gate_escaped.
func (t *Target) HeldRows(place Place, columns []*compiler.Column, choice Choice) string {
	q := query{
		columns: append(t.heldValues(place, columns), t.d.spell(timestampType, "h."+sinceColumn)),
		from:    t.heldTable(place) + " AS h", where: t.chosen(place, "h", choice),
		orderBy: each(t.feed.Key, func(c *compiler.Column) string { return t.d.orderBy(c.Type, "h."+t.d.quote(c.Name), false) }),
	}
	if place == Quarantine {
		q.columns = append(q.columns, "h."+rulesColumn, "h."+escapedColumn)
		q.orderBy = append([]string{t.d.byteLength("h." + keyTextColumn)}, of("h", rejectIdentity)...)
	}
	return q.String()
}

// Discard logs how many rows are chosen, as a batch of its own, and drops them.
func (t *Target) Discard(place Place, choice Choice) Step {
	table := t.heldTable(place)
	left := func(of Place) string {
		count := scalar("COUNT(*)", t.heldTable(of))
		if of == place {
			count += " - n.discarded"
		}
		return count
	}
	entry := t.logRow("n.batch",
		assignment{"status", plainText(OK)}, assignment{"mode", plainText(DiscardMode)},
		assignment{"started_at", t.d.now()}, assignment{"finished_at", t.d.now()},
		assignment{"discarded", "n.discarded"}, assignment{"in_trap", left(Trap)}, assignment{"in_quarantine", left(Quarantine)})
	counted := query{columns: []string{t.nextBatch() + " AS batch", scalar("COUNT(*)", table+" AS h", t.chosen(place, "h", choice)...) + " AS discarded"}}
	return step("", insertAssigned(t.log, entry, query{from: counted.block() + " AS n"}), deleteFrom(table, t.chosen(place, table, choice)...))
}
