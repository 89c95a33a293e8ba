package sqlread

import (
	"slices"

	"gatec/lang"
)

// Selection is a query with its subqueries and WITH queries folded in: it keeps the rows of Main for which each of
// Conditions is true and each join that is not optional has a match, unless an obstacle says otherwise.
type Selection struct {
	Dialect Dialect
	// Main has no name if the query reads no table.
	Main *Table
	// Joined are the other tables that are joined by equal columns, each after those that it joins on.
	Joined     []*Table
	Conditions []*Expr
	Outputs    []Output
	Distincts  []Distinct
	Obstacles  []Obstacle
	// Writes is the table or view that the statement fills, and Key the columns by which it matches rows there.
	// Both may be empty.
	Writes, Key []string
	// Guessed has the names of the columns whose table is a guess.
	Guessed []string

	script *script
}

// Table is one use of a table.
type Table struct {
	lang.Range
	Name  []string
	Alias string
	// Optional is set for the right side of a LEFT JOIN.
	Optional bool
	On       []Equality

	// on has the terms of an optional table's ON.
	on []*Expr
}

// Equality joins a table's column to one of an earlier table.
type Equality struct {
	Column string
	From   *Expr
}

// Output is a column of the result, or with All every column of a table.
type Output struct {
	Name  string
	Value *Expr
	All   *Table

	isStar    bool
	qualifier []string
}

func (o Output) name() string {
	if o.Name == "" && o.Value.Op == Column {
		return o.Value.Text
	}
	return o.Name
}

// Distinct merges the rows that are equal in some outputs. It changes nothing if those hold a key.
type Distinct struct {
	lang.Range
	Outputs []Output
}

// Effect is the most that an obstacle may do to the rows that the conditions keep.
type Effect uint8

// The effects.
const (
	// Repeats may give a row more than once, or change what is selected.
	Repeats Effect = iota
	// Drops may also take rows away.
	Drops
	// Anything may also bring rows back.
	Anything
)

// Obstacle is a part of a query that is not modelled.
type Obstacle struct {
	lang.Range
	What   string
	Effect Effect
}

// maxTables bounds the tables of a query, as WITH queries that each use the last one twice would double them.
const maxTables = 200

// flattener folds a query into a Selection.
type flattener struct {
	*script
	options   Options
	selection *Selection
	tables    []*Table
	// steps counts the queries entered.
	steps int
}

// relation is what a FROM offers under one name.
type relation struct {
	*from
	outputs []Output
	// shared are the columns that USING merges with those of an earlier relation.
	shared []string
}

// commonTables is a chain of WITH queries, the innermost first. Each sees those after it.
type commonTables struct {
	commonTable
	outer *commonTables
}

func (s *script) flatten(options Options) *Selection {
	selection := &Selection{Dialect: s.dialect, Writes: s.writes, Key: s.key, Obstacles: s.obstacles, script: s}
	f := &flattener{script: s, options: options, selection: selection}
	selection.Outputs = f.query(s.query, nil)
	f.link()
	slices.SortStableFunc(selection.Obstacles, func(a, b Obstacle) int { return a.Start - b.Start })
	selection.Obstacles = slices.Compact(selection.Obstacles)
	return selection
}

func (f *flattener) obstruct(at lang.Range, what string, effect Effect) {
	f.selection.Obstacles = append(f.selection.Obstacles, Obstacle{at, what, effect})
}

func (f *flattener) query(q *query, visible *commonTables) (outputs []Output) {
	const maxSteps = 10 * maxTables
	f.steps++
	if f.steps > maxSteps || len(f.tables) > maxTables {
		f.fail(f.at(0), "the query reads more than 200 tables, or has more than 2,000 subqueries")
		return nil
	}
	for _, common := range q.with {
		visible = &commonTables{common, visible}
	}
	f.selection.Obstacles = append(f.selection.Obstacles, q.obstacles...)
	var scope []*relation
	if q.from != nil {
		scope = f.from(q.from, visible)
	}
	if q.where != nil {
		f.selection.Conditions = append(f.selection.Conditions, terms(And, f.resolve(q.where, scope))...)
	}
	for _, output := range q.outputs {
		outputs = append(outputs, f.output(output, scope)...)
	}
	if q.distinct != nil {
		f.selection.Distincts = append(f.selection.Distincts, Distinct{*q.distinct, slices.Clone(outputs)})
	}
	return renamed(outputs, q.names)
}

func renamed(outputs []Output, names []string) []Output {
	for i, name := range names {
		if i >= len(outputs) || outputs[i].All != nil {
			// Which columns the names go to is not known.
			return append(outputs[:i], each(names[i:], func(name string) Output {
				return Output{Name: name, Value: unknown(lang.Range{}, "a column that is renamed by its position")}
			})...)
		}
		outputs[i].Name = name
	}
	return outputs
}

func (f *flattener) output(output Output, scope []*relation) (outputs []Output) {
	if !output.isStar {
		return []Output{{Name: output.name(), Value: f.resolve(output.Value, scope)}}
	}
	for _, r := range scope {
		if len(output.qualifier) == 0 || f.qualifies(r.from, output.qualifier) {
			outputs = append(outputs, r.outputs...)
		}
	}
	return outputs
}

func (f *flattener) from(item *from, visible *commonTables) []*relation {
	r := &relation{from: item}
	switch {
	case item.join != nil:
		return f.join(item, visible)
	case item.query != nil:
		r.outputs = f.query(item.query, visible)
	case item.table != nil && !item.isMergeTarget:
		r.outputs = f.table(item, visible)
	}
	return []*relation{r}
}

// commonTable returns the WITH query that a table's name means, or nil.
func (f *flattener) commonTable(item *from, visible *commonTables) *commonTables {
	for common := visible; common != nil && len(item.table) == 1 && f.markerIn(item.Range) == nil; common = common.outer {
		if f.dialect.SameName(common.name, item.table[0]) {
			return common
		}
	}
	return nil
}

func (f *flattener) table(item *from, visible *commonTables) []Output {
	if common := f.commonTable(item, visible); common != nil {
		return f.query(common.query, common.outer)
	}
	for _, view := range f.views {
		if slices.EqualFunc(view.name, item.table, f.dialect.SameName) {
			return f.query(view.query, nil)
		}
	}
	table := &Table{Range: item.Range, Name: item.table, Alias: item.alias}
	f.tables = append(f.tables, table)
	if len(f.tables) > maxTables {
		f.fail(item.Range, "the query reads more than 200 tables")
	}
	return []Output{{All: table}}
}

// resolve returns a copy of an expression in which each column has its table.
func (f *flattener) resolve(e *Expr, scope []*relation) *Expr {
	if e.Op == Column {
		return f.column(e, scope)
	}
	if len(e.Args) == 0 {
		return e
	}
	resolved := *e
	resolved.Args = each(e.Args, func(arg *Expr) *Expr { return f.resolve(arg, scope) })
	return f.bounded(&resolved)
}

func (f *flattener) column(e *Expr, scope []*relation) *Expr {
	isNamed := func(name string) bool { return f.dialect.SameName(name, e.Text) }
	var candidates []*Table
	isOpen := false
	for _, r := range scope {
		if len(e.qualifier) > 0 && !f.qualifies(r.from, e.qualifier) ||
			len(e.qualifier) == 0 && slices.ContainsFunc(r.shared, isNamed) {
			continue
		}
		isOpen = isOpen || len(r.outputs) == 0
		for _, output := range r.outputs {
			if output.All != nil {
				candidates = append(candidates, output.All)
			} else if isNamed(output.Name) {
				value := *output.Value
				value.Range = e.Range
				return &value
			}
		}
	}
	if len(candidates) > 1 || isOpen {
		known := slices.DeleteFunc(slices.Clone(candidates),
			func(t *Table) bool { return f.options.Has == nil || !f.options.Has(t.Name, e.Text) })
		if len(known) != 1 && f.options.GuessesTables && !isOpen {
			known, f.selection.Guessed = candidates[:1], append(f.selection.Guessed, e.Text)
		}
		candidates = known
	}
	switch {
	case len(candidates) == 1:
		return &Expr{Range: e.Range, Op: Column, Text: e.Text, Table: candidates[0], size: 1}
	case len(e.qualifier) > 0:
		return unknown(e.Range, "a column of a table that is not modelled")
	}
	return unknown(e.Range, "a column whose table is not named")
}
