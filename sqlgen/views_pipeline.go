package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// pipeline finds out, in common table expressions, what a load keeps in scratch tables. Each stage reads the one
// before it just once, with window functions in place of joins, so that no engine converts the rows twice.
type pipeline struct {
	checker
	stages []sql.Named
	// rows are those of the last stage. They have a flag for each answer that context gives.
	rows    rowSet
	flags   []sql.Name
	context checkContext
}

func (p *pipeline) add(name sql.Name, q sql.Select) sql.Relation {
	p.stages = append(p.stages, sql.Named{Name: name, Query: q})
	return sql.Table(name)
}

// answer gives the rows of a query a flag, and returns the test for it in later stages.
func (p *pipeline) answer(q *sql.Select, name sql.Name, note string, condition sql.Cond) sql.Cond {
	q.Columns, p.flags = append(q.Columns, sql.Flag(condition).As(name).Noted(p.note(note))), append(p.flags, name)
	return sql.IsSet(p.as("s").Col(name))
}

// land gives the rows that are not excluded their types.
func (p *pipeline) land(source *Source, isAsPinned sql.Cond) {
	extract := source.All().query(asItIs)
	extract.Where = sql.And(extract.Where, isAsPinned)
	p.rows = rowSet{
		scope: p.scope, from: p.add("_gate_extracted", extract), columns: p.feed.Columns, isInexact: true,
		extras: only(source.SendsFault(), faultColumn),
	}
	needsWork := func(c *compiler.Column) bool { return source.needsConverting(c) || source.needsTyping(c) }
	if !p.feed.Journal && !p.d.Capabilities().Untyped && !slices.ContainsFunc(p.feed.Columns, needsWork) {
		p.rows.isUnchecked, p.rows.forms = true, source.forms
		return
	}
	p.rows.withRaw = filter(p.feed.Columns, func(c *compiler.Column) bool {
		if c.Type.Kind.IsText() {
			return KeyLimit(p.d, p.feed, c) > 0 || needsWork(c)
		}
		return source.forms[c] != validForm || p.isLocal(c)
	})
	p.rows.from = p.add("_gate_typed", p.d.Fence(source.rows(p.rows.from, p.rows, p.rows.extras)))
}

// dedupe counts a journal's copies that are alike in every column as one. The extract has left out the older versions.
func (p *pipeline) dedupe() {
	if !p.feed.Journal {
		return
	}
	s, rows := p.as("s"), p.rows
	alike := rows.row(s).grouping(rows.columns)
	for _, c := range rows.withRaw {
		raw := rows.raw(s, c)
		if rawFieldType(c) == stringType {
			raw = p.d.Exact(raw)
		}
		alike = append(append(alike, p.d.Grouping(rawFieldType(c), raw)), p.d.Tiebreak(raw)...)
	}
	copyNumber := sql.Over("ROW_NUMBER()", append(alike, s.Cols(rows.extras)...), alike[:1])
	copies := p.add("_gate_copies", sql.Select{Columns: []sql.Column{s.All(), copyNumber.As(copyColumn)}, From: rows.from.As(s)})
	p.context.where, p.rows.from = sql.Equal(s.Col(copyColumn), one), copies
}

// relate answers what depends on other rows with the same key, and on the live rows of other feeds.
func (p *pipeline) relate() {
	s := p.as("s")
	r := p.rows.row(s)
	q := sql.Select{Columns: s.Copy(p.rows.layout()...), From: p.rows.from.As(s), Where: p.context.where}
	p.context = checkContext{answers: map[compiler.Predicate]sql.Cond{}}
	if len(p.feed.Key) > 0 {
		// A version without a time stands beside the newest, and is no second copy of it.
		hasTime := r.hasAll(only(p.feed.Journal, p.feed.Modified...))
		isRepeated := sql.And(r.hasAll(p.feed.Key), hasTime, sql.Compare(countOver(hasTime, r.grouping(p.feed.Key)), ">", one).Definite())
		p.context.isSingle = p.answer(&q, "_gate_single", "The key comes only once.", sql.Not(isRepeated))
	}
	for i, term := range termsOf[*compiler.Exists](p.feed) {
		test := term.test
		isFound := p.joinLive(&q, numbered("p", i), test.Feed, []*compiler.Column{test.Other}, r.grouping([]*compiler.Column{test.Column}))
		p.context.answers[test] = p.answer(&q, numbered("_gate_exists_", i), compiler.Format(test), isFound)
	}
	if follows := p.feed.Follows; follows != nil {
		isFound := p.joinLive(&q, "f", follows.Parent, follows.Parent.Key, r.grouping(follows.On))
		p.context.hasParent = p.answer(&q, "_gate_follows", "The parent is live in "+follows.Parent.Name+".", isFound)
	}
	p.rows.from = p.add("_gate_related", q)
}

// joinLive holds where another feed has a live row with some values, which are terms from Grouping.
func (p *pipeline) joinLive(q *sql.Select, name sql.Name, other *compiler.Feed, columns []*compiler.Column, values []sql.Value) sql.Cond {
	alias := p.as(string(name))
	view := rowSet{scope: p.scope, isInexact: true}
	live := sql.Select{Options: sql.Distinct, From: sql.Table(dialect.TableName(p.d, ViewTable(p.d, other, ViewRole))).As(alias)}
	var on []sql.Cond
	for i, theirs := range view.row(alias).grouping(columns) {
		column := numbered("_gate_value_", i)
		live.Columns, on = append(live.Columns, theirs.As(column)), append(on, sql.Equal(alias.Col(column), values[i]))
	}
	q.Joins = append(q.Joins, sql.LeftJoin(sql.Derived(live).As(alias), on...))
	return sql.NotNull(alias.Col(live.Columns[0].Name))
}

// findClashes answers each `unique`: no other row that would be live, if every value were unique, has the value.
func (p *pipeline) findClashes() {
	terms := uniques(p.feed)
	if len(terms) == 0 {
		return
	}
	c := p.as("c")
	trial, v := p.check(p.rows, p.context)
	q := sql.Select{Columns: c.Copy(append(p.rows.layout(), p.flags...)...), From: p.add("_gate_trial", trial).As(c)}
	r, wouldBeLive := p.rows.row(c), sql.And(sql.Not(v.isMarker), v.passes())
	for i, term := range terms {
		holders := countOver(wouldBeLive, r.grouping(term.test.Columns))
		clashes := sql.And(r.hasAll(term.test.Columns), sql.Compare(holders, ">", sql.Flag(wouldBeLive)).Definite())
		p.context.answers[term.test] = p.answer(&q, numbered("_gate_unique_", i), compiler.Format(term.test), sql.Not(clashes))
	}
	p.rows.from = p.add("_gate_contested", q)
}

// countOver is the number of rows in a row's partition for which a condition holds.
func countOver(condition sql.Cond, partition []sql.Value) sql.Value {
	if condition.IsFalse() {
		return zero
	}
	return sql.Valuef("? OVER (PARTITION BY ?)", sql.Count(condition), sql.List(partition...))
}
