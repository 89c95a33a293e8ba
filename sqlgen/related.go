package sqlgen

import (
	"cmp"
	"strconv"

	"gatec/compiler"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// This file answers what a row's verdict needs to know of other rows: its parents, and those that a file has sent.

// termsOf lists the tests of one kind in a feed's rules, each with its rule.
func termsOf[Test compiler.Predicate](feed *compiler.Feed) (terms []ruleTerm[Test]) {
	for _, rule := range feed.Rules {
		compiler.Walk(rule.Check, func(p compiler.Predicate) {
			if test, isSuch := p.(Test); isSuch {
				terms = append(terms, ruleTerm[Test]{test, rule})
			}
		})
	}
	return terms
}

type ruleTerm[Test compiler.Predicate] struct {
	test Test
	rule *compiler.Rule
}

// Parents lists the feeds whose live rows a feed's verdicts look at.
func Parents(feed *compiler.Feed) []*compiler.Feed {
	parents := each(termsOf[*compiler.Exists](feed), func(e ruleTerm[*compiler.Exists]) *compiler.Feed { return e.test.Feed })
	if feed.Follows != nil {
		parents = append(parents, feed.Follows.Parent)
	}
	return parents
}

// looksAtOtherRows reports whether a row's outcome can change although the row and the spec stay as they are.
func looksAtOtherRows(feed *compiler.Feed) bool {
	return len(uniques(feed))+len(Parents(feed)) > 0
}

func (t *Target) viewOf(feed *compiler.Feed) sql.Relation {
	return sql.Table(dialect.TableName(t.d, ownTable(t.d, feed, ViewRole)))
}

// followed is the live rows of the feed that this one follows, under an alias, and the test for a child's parent.
func (t *Target) followed(child, parent sql.Alias) (sql.Relation, sql.Cond) {
	follows := t.feed.Follows
	on := make([]sql.Cond, len(follows.On))
	for i, c := range follows.On {
		on[i] = t.equal(c.Type, parent.Col(t.name(follows.Parent.Key[i])), child.Col(t.name(c)))
	}
	return t.viewOf(follows.Parent).As(parent), sql.And(on...)
}

func numberedScratch(stem scratch, index int) scratch { return stem + scratch(strconv.Itoa(index+1)) }

const (
	parentsScratch scratch  = "__parents"
	parentColumn   sql.Name = "parent"
)

func (l *Load) findParents() (steps []Step) {
	p := l.as("p")
	for i, term := range termsOf[*compiler.Exists](l.feed) {
		test := term.test
		live := l.distinct(sql.Select{Columns: []sql.Column{p.Col(l.name(test.Other)).As(parentColumn)}, From: l.viewOf(test.Feed).As(p)})
		index := l.indexOnValues(test.Feed, []*compiler.Column{test.Other})
		index[0].Column = parentColumn
		steps = append(steps, l.compute("The live values of "+test.Feed.Name+"."+test.Other.Name+".", numberedScratch(parentsScratch, i), live, index))
	}
	return steps
}

// indexOnValues gives the terms of an index on any columns of a feed.
func (l *Load) indexOnValues(feed *compiler.Feed, columns []*compiler.Column) []dialect.IndexTerm {
	texts := len(filter(columns, func(c *compiler.Column) bool { return c.Type.Kind.IsText() }))
	return each(columns, func(c *compiler.Column) dialect.IndexTerm {
		term := dialect.IndexTerm{Column: l.name(c)}
		if c.Type.Kind.IsText() {
			share := l.d.Capabilities().MaxKey / texts
			term.Prefix = min(share, cmp.Or(KeyLimit(l.d, feed, c), share), cmp.Or(c.Type.MostCharacters(), share))
		}
		return term
	})
}

// otherRows joins to a live row or an arriving one, as s, all that its verdict looks at.
// Without clashes, every arriving value counts as unique.
func (l *Load) otherRows(isStored, withClashes bool) checkContext {
	s := l.as("s")
	context := checkContext{answers: map[compiler.Predicate]sql.Cond{}}
	join := func(rows sql.Relation, on sql.Cond) { context.joins = append(context.joins, sql.LeftJoin(rows, on)) }
	for i, term := range termsOf[*compiler.Exists](l.feed) {
		p := l.as(string(numbered("p", i)))
		join(l.table(numberedScratch(parentsScratch, i)).As(p), l.equal(term.test.Column.Type, p.Col(parentColumn), s.Col(l.name(term.test.Column))))
		context.answers[term.test] = sql.NotNull(p.Col(parentColumn))
	}
	for i, term := range uniques(l.feed) {
		u, columns := l.as(string(numbered("u", i))), l.names(term.test.Columns)
		switch {
		case isStored && term.rule.Else == compiler.Flag:
			context.answers[term.test] = sql.Not(l.lists(s.Col(flagsColumn), term.rule.Name))
		case isStored:
			join(l.table(numberedScratch(repeatsScratch, i)).As(u), l.matching(u, s, columns))
			context.answers[term.test] = sql.IsNull(u.Col(columns[0]))
		case withClashes:
			join(l.table(numberedScratch(clashesScratch, i)).As(u), l.sameKey(u, s))
			context.answers[term.test] = sql.IsNull(u.Col(l.key[0]))
		}
	}
	if follows := l.feed.Follows; follows != nil {
		// While a parent's new version is held, so are its children's, and the earlier versions of both stay live.
		f := l.as("f")
		join(l.followed(s, f))
		context.isParentSettled = sql.Not(l.lists(f.Col(flagsColumn), HeldFlag))
		context.hasParent = sql.And(sql.NotNull(f.Col(l.name(follows.Parent.Key[0]))), sql.Or(sql.Bool(isStored), context.isParentSettled))
	}
	if l.sendsChanges() && l.feed.Target.File.Layout.HoldsUpdates && !isStored && l.hasStored() {
		e := l.as("e")
		join(l.stored[SentRole].As(e), l.sameKey(e, s))
		context.isAsSent = sql.Not(sql.And(sql.NotNull(e.Col(l.key[0])), l.differsFromSent(s, e)))
	}
	return context
}
