package sqlgen

import (
	"cmp"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// The scratch tables of the rules that look at other rows.
const (
	parentsScratch      = "__parents"
	trialScratch        = "__trial"
	trialRetiredScratch = "__trial_retired"
	handoversScratch    = "__handovers"
	clashesScratch      = "__clashes"
	claimsScratch       = "__claims"
)

// uniqueTest is a `unique(…)` and the rule that it stands in.
type uniqueTest struct {
	*compiler.Unique
	rule *compiler.Rule
}

func (t *Target) uniques() (tests []uniqueTest) {
	for _, rule := range t.feed.Rules {
		compiler.Walk(rule.Check, func(p compiler.Predicate) {
			if unique, ok := p.(*compiler.Unique); ok {
				tests = append(tests, uniqueTest{unique, rule})
			}
		})
	}
	return tests
}

func (t *Target) parents() (tests []*compiler.Exists) {
	for _, rule := range t.feed.Rules {
		compiler.Walk(rule.Check, func(p compiler.Predicate) {
			if exists, ok := p.(*compiler.Exists); ok {
				tests = append(tests, exists)
			}
		})
	}
	return tests
}

// Parents lists the feeds whose live rows the rules look at.
func Parents(feed *compiler.Feed) []*compiler.Feed {
	return each((&Target{feed: feed}).parents(), func(test *compiler.Exists) *compiler.Feed { return test.Feed })
}

func (l *Load) findParents() (steps []Step) {
	for i, test := range l.parents() {
		live := query{distinct: true, columns: []string{"p." + l.d.quote(test.Other.Name) + " AS parent"},
			from: tableName(l.d, suffixed(l.d, test.Feed.Target.Table, "")) + " AS p"}
		steps = append(steps, step("The live values of "+test.Feed.Name+"."+test.Other.Name+".",
			l.compute(parentsScratch+number(i+1), live.String(), l.indexOn(test.Feed, []*compiler.Column{test.Other}, []string{"parent"}))...))
	}
	return steps
}

// joinLookups adds to a query over the rows, as r, the joins that answer `exists` and `unique`.
// Without clashes, every value counts as unique.
func (l *Load) joinLookups(q *query, withClashes bool) func(compiler.Predicate) string {
	answers := map[compiler.Predicate]string{}
	for i, test := range l.parents() {
		alias := "p" + number(i+1)
		q.joins = append(q.joins, leftJoin(l.scratch(parentsScratch+number(i+1))+" AS "+alias, alias+".parent = r."+l.d.quote(test.Column.Name)))
		answers[test] = notNull(alias + ".parent")
	}
	for i, test := range l.uniques() {
		if answers[test.Unique] = always; withClashes {
			alias := "u" + number(i+1)
			q.joins = append(q.joins, leftJoin(l.scratch(clashesScratch+number(i+1))+" AS "+alias, matching(alias, "r", l.key)...))
			answers[test.Unique] = isNull(alias + "." + l.key[0])
		}
	}
	return func(p compiler.Predicate) string { return answers[p] }
}

// findClashes lists the rows that break each `unique`. A value that a live row gives up in this batch is free
// for another, even in a swap, but only if the row that gives it up is itself loaded.
func (l *Load) findClashes() []Step {
	giver := each(l.feed.Key, func(c *compiler.Column) string { return derived(l.d, "giver", c) })
	entry := append(each(l.feed.Key, l.typedDefinition), l.define("_gate_test", value.Int), l.define("_gate_blocks", value.Bool))
	givers := each(l.feed.Key, func(c *compiler.Column) string { return derived(l.d, "giver", c) + " " + l.columnType(c) })
	steps := []Step{
		step("Judge the rows as if every value were unique, to see which would be live.", join(
			l.compute(trialScratch, l.verdicts(false).String(), l.key),
			l.compute(trialRetiredScratch, l.retirements(trialScratch), l.key))...),
		step("", join(l.declare(clashesScratch, entry), l.declare(handoversScratch, join(entry, givers)))...),
	}
	for i, test := range l.uniques() {
		steps = append(steps, l.findClashesOf(test, number(i+1), giver))
	}
	clashes, handovers := l.scratch(clashesScratch), l.scratch(handoversScratch)
	givenByBlocked := func(alias string) string {
		where := []string{"x._gate_blocks"}
		for i, name := range l.key {
			where = append(where, "x."+name+" = "+alias+"."+giver[i])
		}
		return exists(anyRow(clashes+" AS x", where...))
	}
	block := func(where string) string {
		return insertAssigned(clashes, copied("h", join(l.key, []string{"_gate_test", "_gate_blocks"})), query{from: handovers + " AS h", where: []string{where}})
	}
	stillWaits := exists(anyRow(handovers+" AS g", givenByBlocked("g"), not(l.hasKey(clashesScratch, "g", "x._gate_test = g._gate_test"))))
	steps = append(steps,
		step("A row that is held back keeps its old value, so that value is not free after all.",
			append(l.d.prepareScratch(l.scratchTable(clashesScratch), l.key), block(givenByBlocked("h")))...),
		step("If that goes on to a further row, no value changes hands in this batch.", block(stillWaits)))
	for i, test := range l.uniques() {
		keys := query{distinct: true, columns: of("x", l.key), from: clashes + " AS x", where: []string{"x._gate_test = " + number(i+1)}}
		steps = append(steps, step("The rows that break rule "+test.rule.Name+".", l.compute(clashesScratch+number(i+1), keys.String(), l.key)...))
	}
	return steps
}

// indexOn gives the terms of an index on any columns of a feed, under the given names.
func (l *Load) indexOn(feed *compiler.Feed, columns []*compiler.Column, names []string) []string {
	terms, texts := slices.Clone(names), filter(columns, func(c *compiler.Column) bool { return isText(c.Type) })
	for i, c := range columns {
		if isText(c.Type) {
			share := l.d.Traits().MaxKey / len(texts)
			terms[i] = l.d.indexTerm(names[i], min(share, cmp.Or(KeyLimit(l.d, feed, c), share)))
		}
	}
	return terms
}

func (l *Load) findClashesOf(test uniqueTest, index string, giver []string) Step {
	columns, trial, claims := columnNames(l.d, test.Columns), l.scratch(trialScratch), claimsScratch+index
	staying := query{columns: of("t", columns), from: l.all + " AS t", where: []string{
		l.isLive("t"), not(l.hasKey(trialScratch, "t", isAccepted("x"))), not(l.hasKey(trialRetiredScratch, "t")),
	}}
	arriving := query{columns: of("w", columns), from: trial + " AS w", where: []string{isAccepted("w")}}
	holders := query{columns: append(of("v", columns), "COUNT(*) AS _gate_holders"), groupBy: l.storedRow("v").grouping(test.Columns),
		from: block(staying.String()+"\nUNION ALL\n"+arriving.String()) + " AS v"}

	// A row that is live with the value keeps it, unless it was only let in with this rule's flag.
	isIncumbent := exists(anyRow(l.all+" AS t", slices.Concat(matching("t", "w", l.key), matching("t", "w", columns),
		[]string{l.isLive("t"), not(definite(l.lists("t."+flagsColumn, test.rule.Name)))})...))
	challengers := []string{hasOutcome("w", inserted, updated, unchanged, quarantined), not(isIncumbent)}
	entry := append(copied("w", l.key), assignment{"_gate_test", index}, assignment{"_gate_blocks", boolean(test.rule.Else != compiler.Flag)})
	handover := slices.Clone(entry)
	for i, name := range l.key {
		handover = append(handover, assignment{giver[i], "g." + name})
	}
	terms := l.indexOn(l.feed, test.Columns, columns)
	prepare := l.compute(claims, holders.String(), terms)
	if l.d.Traits().NeedsIndexes {
		prepare = append(prepare, l.d.prepareScratch(l.scratchTable(trialScratch), terms)...)
	}
	return step("Rule "+test.rule.Name+": the rows whose value another row will have, and those that take one over.", append(
		prepare,
		insertAssigned(l.scratch(clashesScratch), entry, query{
			from: trial + " AS w", joins: []string{innerJoin(l.scratch(claims)+" AS v", matching("v", "w", columns)...)},
			where: append([]string{"v._gate_holders > " + cases("0", branch{isAccepted("w"), "1"})}, challengers...),
		}),
		insertAssigned(l.scratch(handoversScratch), handover, query{
			from: trial + " AS w",
			joins: []string{
				// Where several rows have the value, it is contested anyway, and pairing them all would be slow.
				innerJoin(l.scratch(claims)+" AS v", append(matching("v", "w", columns), "v._gate_holders = 1")...),
				innerJoin(l.all+" AS g", append(matching("g", "w", columns), l.isLive("g"))...),
			},
			where: append([]string{not(parens(allOf(matching("g", "w", l.key)...)))}, challengers...),
		}))...)
}
