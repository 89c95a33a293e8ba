package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// This file compares arriving rows with stored ones, and judges the live ones by today's spec.

// storedVersion is what a checked row, as c, knows of the stored row with its key.
type storedVersion struct {
	isLive, isNewer, isSame sql.Cond
	// holdsOn is false for a row that yields to any version which the source has, however old.
	holdsOn sql.Cond
}

// joinStored gives each checked row, as s, the facts about its stored version.
func (l *Load) joinStored(checked *sql.Select) storedVersion {
	if !l.hasStored() {
		return storedVersion{isLive: sql.False, isNewer: sql.False, isSame: sql.False}
	}
	s, c, t, o := l.as("s"), l.as("c"), l.as("t"), l.as("o")
	checked.Joins = append(checked.Joins, sql.LeftJoin(l.compared().As(t), l.sameKey(t, s)))
	passes, dueFlags := sql.Coalesce(o.Col(passesColumn), one), o.Col(dueFlagsColumn)
	if l.judgesLiveApart() {
		checked.Joins = append(checked.Joins, sql.LeftJoin(l.table(doubtedScratch).As(o), l.sameKey(o, s)))
	} else {
		v := l.checkInPlace(l.liveRows(), t)
		passes, dueFlags = sql.Flag(v.passes()), l.text(v.flags())
	}
	hasMarkers := sql.Bool(l.feed.DeletedWhen != nil)
	// A retired row yields, unless it is the tombstone of a marker. So does one that today's spec evicts.
	isNewer := sql.And(sql.Or(isLive(t), hasMarkers), l.isNewer(t, s), sql.Not(l.facts.has(AcceptStale)))
	state := sql.Case(sql.When(sql.Not(isLive(t)), storedRetired), sql.When(sql.NotNull(t.Col(l.key[0])), storedLive))
	checked.Columns = slices.Concat(checked.Columns, []sql.Column{
		state.As(storedColumn).Noted("The stored row with this key. Is it the same, is it newer, and does today's spec let it be live?"),
		sql.Flag(l.areSame(t, s, l.outsideKey(l.feed.Columns))).As(sameColumn),
	}, only(!isNewer.IsFalse(), sql.Flag(isNewer).As(behindColumn)), []sql.Column{passes.As(passesColumn), t.Col(flagsColumn).As(oldFlagsColumn)},
		only(l.hasFlagRules(), dueFlags.As(dueFlagsColumn)))
	return storedVersion{
		isLive:  sql.Equal(sql.Coalesce(c.Col(storedColumn), storedRetired), storedLive).Definite(),
		isNewer: sql.And(sql.Bool(!isNewer.IsFalse()), sql.IsSet(c.Col(behindColumn))),
		isSame:  sql.IsSet(c.Col(sameColumn)), holdsOn: sql.Or(hasMarkers, sql.IsSet(c.Col(passesColumn))),
	}
}

func (l *Load) liveRows() rowSet {
	return rowSet{scope: l.scope, from: l.compared(), columns: l.feed.Columns, neverNull: l.feed.Key}
}

// judgesLiveApart is false where each live row that may stay has an arriving version, and its verdict needs no other row.
// Many rules are also judged apart, as one expression for them all outgrows some engines, and is hard to read.
func (l *Load) judgesLiveApart() bool {
	const mostRulesInPlace = 4
	return l.requeues() || looksAtOtherRows(l.feed) || len(l.feed.Rules) > mostRulesInPlace
}

// findDoubted judges the live rows by today's spec, and keeps those that are not clean or have a flag.
func (l *Load) findDoubted() []Step {
	if !l.judgesLiveApart() {
		return nil
	}
	s, c := l.as("s"), l.as("c")
	context := l.otherRows(true, false)
	context.where = isLive(s)
	checked, v := l.check(l.liveRows(), context)
	kept, waits := l.key, sql.False
	if l.requeues() {
		kept = l.columns
	}
	if l.requeues() && l.feed.Follows != nil {
		// A child is held with its parent, although the source may not send it again.
		const waitsColumn sql.Name = "_gate_waits"
		checked.Columns = append(checked.Columns, sql.Flag(sql.Not(context.isParentSettled)).As(waitsColumn))
		waits = sql.IsSet(c.Col(waitsColumn))
	}
	return []Step{l.compute("Judge the live rows by today's spec. Keep those that break it, or that have or need a flag.", doubtedScratch, sql.Select{
		Columns: slices.Concat(c.Copy(kept...), only(l.hasFlagRules(), l.text(v.flags()).As(dueFlagsColumn)), []sql.Column{sql.Flag(v.passes()).As(passesColumn)}),
		From:    sql.Derived(checked).As(c), Where: sql.Or(sql.Not(v.isClean()), sql.NotNull(c.Col(flagsColumn)), waits),
	}, l.byKey())}
}

func (t *Target) hasFlagRules() bool {
	return slices.ContainsFunc(t.feed.Rules, func(r *compiler.Rule) bool { return r.Else == compiler.Flag })
}

// isEvicted holds for a row of the work table whose stored version today's spec does not let be live.
func isEvicted(w sql.Alias) sql.Cond { return sql.Not(sql.IsSet(w.Col(passesColumn))) }
