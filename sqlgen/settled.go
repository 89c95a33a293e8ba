package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/value"
)

// Most rows of most batches need no work: they break no rule, and the target already has them as they are,
// or has no rows at all. Putting them all in a scratch table only to find that out takes most of a run's
// time. This file lets the runner keep them out of it. Which rows those are is still decided by the target,
// with the same predicates that judge all other rows.

const (
	unmatchedScratch = "__unmatched"
	comparedScratch  = "__compared"
	landingScratch   = "__landing"
)

// fitsTypes tests a row, as t, that went straight into the table of rows. Other stored rows are known to fit.
func (l *Load) fitsTypes() []string {
	t := l.storedRow("t")
	return each(l.feed.Columns, func(c *compiler.Column) string {
		fits := l.d.fits(c.Type, t.value(c))
		if limit := KeyLimit(l.d, l.feed, c); limit > 0 {
			fits = l.d.byteLength(t.value(c)) + " <= " + number(limit)
		}
		if IsRequired(l.feed, c) {
			return fits
		}
		return or(isNull(t.value(c)), fits)
	})
}

func (l *Load) hasRequired() []string {
	required := filter(l.feed.Columns, func(c *compiler.Column) bool { return IsRequired(l.feed, c) })
	return each(each(required, l.storedRow("t").value), notNull)
}

// isSettled holds for a stored row, as t, that meets some conditions and would load with no flag if it were sent again.
func (l *Load) isSettled(conditions ...string) string {
	t := l.storedRow("t")
	conditions = append(conditions, l.hasRequired()...)
	for _, rule := range l.feed.Rules {
		conditions = append(conditions, t.holds(rule.Check))
	}
	if l.feed.DeletedWhen != nil {
		conditions = append(conditions, t.fails(l.feed.DeletedWhen))
	}
	return definite(and(append(conditions, isNull("t."+flagsColumn), l.admits(t))...))
}

// JudgesRowsAlone reports whether no rule looks at other rows, without which no row is ever settled.
func (t *Target) JudgesRowsAlone() bool { return len(t.uniques())+len(t.parents()) == 0 }

// Live is a query for the live rows in key order: the intake's columns, then whether a source row that is
// equal in those columns can be left out of the batch. It needs no scratch table, so another session can run it.
func (in Intake) Live() string {
	l := in.load
	mayOmit := l.isSettled()
	if in.suffix == presentScratch {
		mayOmit = definite(and(l.admits(l.storedRow("t")), not(definite(l.lists("t."+flagsColumn, HeldFlag))), not(l.missedRules())))
	}
	return in.inKeyOrder(l.all, mayOmit, l.isLive("t"))
}

func (in Intake) inKeyOrder(table, mayOmit string, where ...string) string {
	l, t := in.load, in.load.storedRow("t")
	return query{
		columns: append(each(in.Columns, t.value), mayOmit), from: table + " AS t", where: where,
		orderBy: each(l.feed.Key, func(c *compiler.Column) string { return l.d.orderBy(c.Type, t.value(c), false) }),
	}.String()
}

// Unmatched takes the key of each live row for which no source row was left out.
func (l *Load) Unmatched() (create Step, inlet Inlet) { return l.keyList(unmatchedScratch) }

func (l *Load) keyList(suffix string) (create Step, inlet Inlet) {
	return step("", l.declare(suffix, each(l.feed.Key, l.typedDefinition))...), typedInlet(l.d, l.scratch(suffix), l.feed.Key)
}

// Omitted tells the load how many source rows were left out of an intake, how many were sent, and how many rows are live.
func (in Intake) Omitted(rows, sent, live int64) Step {
	const fewerThanOneIn = 10
	l := in.load
	l.isSparse = (sent+live-rows)*fewerThanOneIn < live
	if l.knowsUnmatched, l.live = true, number(live); in.suffix != presentScratch {
		l.extracted = l.countExtracted() + " + " + number(rows)
	}
	return step("", l.d.prepareScratch(l.scratchTable(unmatchedScratch), l.key)...)
}

// Clear removes the rows that have arrived, so that they can be sent again.
func (inlet Inlet) Clear() Step { return step("", deleteFrom(inlet.Table)) }

// copyCompared looks up, once, the few stored rows that have a key of an intake or that are unmatched. Left
// to itself, a planner would rather scan the whole table, and would do so for each statement.
func (l *Load) copyCompared(suffix string) []Step {
	if l.isSortedOut {
		l.compared = l.scratch(comparedScratch)
		return []Step{step("", l.compute(comparedScratch, query{columns: []string{"t.*"}, from: l.all + " AS t", where: []string{never}}.String(), l.key)...)}
	}
	if !l.isSparse {
		return nil
	}
	keysOf := func(table string) string { return query{columns: of("x", l.key), from: table + " AS x"}.String() }
	rowsWith := func(keys string) string {
		return query{
			columns: []string{"t.*"}, from: block(keys) + " AS k", joins: []string{l.d.probe(l.all, allOf(matching("t", "k", l.key)...))},
		}.String()
	}
	arrived := keysOf(l.scratch(suffix))
	if l.compared != l.all {
		return []Step{step("", "INSERT INTO "+l.compared+"\n"+rowsWith(arrived+"\nEXCEPT\n"+keysOf(l.compared)))}
	}
	l.compared = l.scratch(comparedScratch)
	return []Step{step("", l.compute(comparedScratch, rowsWith(keysOf(l.scratch(unmatchedScratch))+"\nUNION\n"+arrived), l.key)...)}
}

// needsLook narrows a search of the live rows, as t, to those that the source has not confirmed.
func (l *Load) needsLook() string {
	if l.knowsUnmatched && l.compared == l.all {
		return l.hasKey(unmatchedScratch, "t")
	}
	return always
}

// wasOmitted holds for a key whose row came from the source, but was left out of the batch.
func (l *Load) wasOmitted(alias string) string {
	if !l.knowsUnmatched {
		return never
	}
	return exists(anyRow(l.all+" AS t", append(matching("t", alias, l.key), l.isLive("t"), not(l.needsLook()))...))
}

// Landing takes rows whose columns already have their types, in the engine's own encoding.
// The first step makes the inlet, and the second checks its values and passes the rows on.
func (in Intake) Landing() (create Step, inlet Inlet, convert Step) {
	l, suffix := in.load, in.suffix+landingScratch
	create = step("", l.declare(suffix, each(in.Columns, l.typedDefinition))...)
	return create, typedInlet(l.d, l.scratch(suffix), in.Columns), step("", in.insert(l.nativeConverter().rows(l.scratch(suffix), in.Columns, false)))
}

func (l *Load) nativeConverter() converter {
	v := converter{l.d, l.feed, map[*compiler.Column]bool{}}
	for _, c := range l.feed.Columns {
		v.native[c] = true
	}
	return v
}

// rowMover is a dialect that can delete rows and insert them elsewhere in one pass.
type rowMover interface {
	// moveRows deletes rows of a table, as t, and gives them to each insert as the table moved.
	moveRows(table, where string, inserts ...string) string
}

// CanLoadInPlace reports whether rows may go straight into the table of rows, which is new and has no key yet.
func (l *Load) CanLoadInPlace() bool {
	_, canMove := l.d.(rowMover)
	return canMove && l.KeyLater && l.JudgesRowsAlone() && !l.feed.Journal
}

// InPlace is a query for a source of the target's dialect whose columns are all native, and the inlet for its result.
func (l *Load) InPlace(rows Selection) (string, Inlet) {
	q := rows.encoded()
	q.columns = append(q.columns, l.d.cast(number(l.Batch), l.typeOf(value.Int)))
	return q.String(), l.directInlet()
}

// LongKey follows InPlace. It is a query for a key that is too long for an index, and the step that then takes
// all rows back. Moving that row would not do, as a new index covers the rows that its own transaction deleted.
func (l *Load) LongKey() (find string, takeBack Step) {
	var isLong []string
	for _, c := range l.feed.Key {
		if limit := KeyLimit(l.d, l.feed, c); limit > 0 {
			isLong = append(isLong, l.d.byteLength(l.storedRow("t").value(c))+" > "+number(limit))
		}
	}
	count := query{columns: []string{"COUNT(*)"}, from: l.all + " AS t", where: []string{or(isLong...)}, having: "COUNT(*) > 0"}
	return count.String(), step("", l.d.empty(l.all, ""))
}

// SortOut follows InPlace. It moves out each row that is not settled, and adds the key.
func (l *Load) SortOut(extracted int64) Step {
	mover := l.d.(rowMover)
	move := func(where string) string {
		return mover.moveRows(l.all, where, l.Rows().insert(l.nativeConverter().rows("moved", l.feed.Columns, false)))
	}
	var statements []string
	if !l.UniqueKeys {
		const suffix = allSuffix + twinsScratch
		statements = append(l.compute(suffix, l.twins(l.all).String(), l.key), move(l.hasKey(suffix, "t")))
	}
	statements = append(statements, l.sortOutInPlace(mover))
	l.KeyLater, l.isSortedOut, l.extracted = false, true, number(extracted)
	return step("", append(statements, l.d.addPrimaryKey(l.all, l.key))...)
}

func typedInlet(d Dialect, table string, columns []*compiler.Column) Inlet {
	return Inlet{table, each(columns, func(c *compiler.Column) Field { return Field{d.quote(c.Name), c.Type} })}
}
