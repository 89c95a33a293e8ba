package sqlread

import "slices"

func (f *flattener) join(item *from, visible *commonTables) []*relation {
	j := item.join
	left := f.from(j.left, visible)
	if f.err != nil {
		return left
	}
	if summary := f.summary(j, visible); summary != nil {
		return append(left, summary)
	}
	tables, conditions := len(f.tables), len(f.selection.Conditions)
	right := f.from(j.right, visible)
	var on []*Expr
	for _, name := range j.using {
		column := &Expr{Range: item.Range, Op: Column, Text: name}
		on = append(on, f.node(Compare, nowhere, "=", f.column(column, left), f.column(column, right)))
	}
	for _, r := range right {
		r.shared = append(r.shared, j.using...)
	}
	scope := append(left, right...)
	if j.on != nil {
		on = append(on, terms(And, f.resolve(j.on, scope))...)
	}
	if !j.optional {
		f.selection.Conditions = append(f.selection.Conditions, on...)
		return scope
	}
	// The right side's own conditions decide what matches, and not which rows stay.
	on = append(on, f.selection.Conditions[conditions:]...)
	f.selection.Conditions = f.selection.Conditions[:conditions]
	if len(f.tables) == tables+1 {
		f.tables[tables].Optional, f.tables[tables].on = true, on
	} else {
		f.tables = f.tables[:tables]
		f.obstruct(item.Range, "an outer join to something other than one table", Repeats)
	}
	for _, r := range right {
		r.outputs = each(r.outputs, nullWithoutMatch)
	}
	return scope
}

// nullWithoutMatch gives up on an expression of an optional subquery, as it is null where there is no match, whatever it says.
func nullWithoutMatch(output Output) Output {
	if output.Value != nil && output.Value.Op != Column && output.Value.Op != Unknown {
		output.Value = unknown(output.Value.Range, "a value that a subquery of an outer join works out")
	}
	return output
}

// link chooses the main table, and finds the equal columns that join each other table to it.
func (f *flattener) link() {
	sel := f.selection
	main := slices.IndexFunc(f.tables,
		func(t *Table) bool { return !t.Optional && f.options.IsMain != nil && f.options.IsMain(t.Name) })
	if main < 0 {
		main = slices.IndexFunc(f.tables, func(t *Table) bool { return !t.Optional })
	}
	if main < 0 {
		sel.Main = &Table{Range: f.at(0)}
		if !slices.ContainsFunc(sel.Obstacles, func(o Obstacle) bool { return o.Effect == Anything }) {
			f.obstruct(f.at(0), "a query that reads no table", Anything)
		}
		return
	}
	sel.Main = f.tables[main]
	pending := slices.Delete(f.tables, main, main+1)
	for {
		next := slices.IndexFunc(pending, f.place)
		if next < 0 {
			break
		}
		sel.Joined = append(sel.Joined, pending[next])
		pending = slices.Delete(pending, next, next+1)
	}
	for _, t := range pending {
		if t.Optional {
			f.obstruct(t.Range, "an outer join on more than equal columns", Repeats)
		} else {
			f.obstruct(t.Range, "a join that is not on equal columns", Drops)
		}
	}
}

// place fills a table's On, if equal columns join it to the tables that are placed.
func (f *flattener) place(t *Table) bool {
	terms := f.selection.Conditions
	if t.Optional {
		terms = t.on
	}
	var on []Equality
	var rest []*Expr
	for _, term := range terms {
		if equality, ok := f.equality(t, term); ok {
			on = append(on, equality)
		} else {
			rest = append(rest, term)
		}
	}
	if len(on) == 0 || t.Optional && len(rest) > 0 {
		return false
	}
	t.On = on
	if !t.Optional {
		f.selection.Conditions = rest
	}
	return true
}

func (f *flattener) equality(t *Table, term *Expr) (Equality, bool) {
	if term.Op != Compare || term.Text != "=" {
		return Equality{}, false
	}
	own, other := uncast(term.Args[0]), uncast(term.Args[1])
	if other.Table == t {
		own, other = other, own
	}
	isPlaced := other.Table == f.selection.Main || slices.Contains(f.selection.Joined, other.Table)
	return Equality{Column: own.Text, From: other}, own.Table == t && isPlaced
}

// uncast drops the cast to text that PostgreSQL writes around a varchar in a view.
func uncast(e *Expr) *Expr {
	if e.Op == Cast && e.Text == TextType && len(e.Sizes) == 0 {
		return e.Args[0]
	}
	return e
}
