package sqlgen

import (
	"slices"

	"gatec/compiler"
)

func (l *Load) prepareKeys() Step {
	return step("", l.d.prepareScratch(l.scratchTable(presentScratch), l.key)...)
}

// Since finds, once the keys have arrived, the oldest modified time that differs from what the target holds.
// Reading from there, and not from the newest time seen, is what finds a row that was committed late.
// The query has no row if nothing differs.
func (l *Load) Since() (prepare []Step, oldest string) {
	l.readsChanges, prepare = true, append([]Step{l.prepareKeys()}, l.copyCompared(presentScratch)...)
	modified, time, p := columnNames(l.d, l.feed.Modified), l.feed.Modified[0], l.typedRow("p")
	isHeld, isLive := notNull("h."+l.key[0]), notNull("t."+l.key[0])
	isMarker := never
	if l.feed.DeletedWhen != nil {
		isMarker = p.holds(l.feed.DeletedWhen)
	}
	q := query{
		columns: []string{l.d.spell(time.Type, p.value(time)) + " AS since"},
		from:    l.scratch(presentScratch) + " AS p",
		joins: []string{
			leftJoin(l.compared+" AS t", append(matching("t", "p", l.key), l.isLive("t"))...),
			leftJoin(l.scratch(heldScratch)+" AS h", matching("h", "p", l.key)...),
		},
		orderBy: []string{l.d.orderBy(time.Type, p.value(time), false)},
		limit:   1,
	}
	isTwin := never
	if !l.UniqueKeys {
		const presentTwins = presentScratch + twinsScratch
		prepare = append(prepare, step("", l.compute(presentTwins, l.twins(l.scratch(presentScratch)).String(), l.key)...))
		q.joins, isTwin = append(q.joins, leftJoin(l.scratch(presentTwins)+" AS d", matching("d", "p", l.key)...)), notNull("d."+l.key[0])
	}
	differs := cases(or(not(l.areSame("t", "p", modified)), l.missedRules()),
		branch{isTwin, always},
		branch{isHeld, or("h."+twinColumn, not(l.areSame("h", "p", modified)))},
		branch{isMarker, isLive})
	// A row that lacks a key or a time is read by every run anyway.
	q.where = []string{notNull(p.value(time)), differs}
	for _, c := range l.feed.Key {
		q.where = append(q.where, not(l.isAbsent("p", c)))
	}
	return prepare, q.String()
}

// missedRules holds for a live row, as t, whose flags are not what the rules give. It was away from the source
// when they changed, so the full run that followed did not judge it.
func (l *Load) missedRules() string {
	if !l.KeepsAbsent() || !l.JudgesRowsAlone() {
		return never
	}
	keeps := func(rule *compiler.Rule) string { return definite(l.storedRow("t").holds(rule.Check)) }
	broken := l.listed(each(l.feed.Rules, func(r *compiler.Rule) branch { return branch{breaksWhere(r, keeps), r.Name} }))
	return not(parens(l.d.same("t."+flagsColumn, broken)))
}

func (l *Load) sinceScript() []Step {
	steps := append(l.Open(), l.Keys().fromStage(l.keys))
	prepare, oldest := l.Since()
	steps = append(append(steps, prepare...), step("The oldest time that differs from what the target holds.", oldest), l.Close())
	if l.d.Traits().CommitsDDL {
		return slices.Concat([]Step{Session(l.d), l.lock()}, steps, []Step{l.unlock()})
	}
	return slices.Concat([]Step{Session(l.d), Begin(l.d)}, steps, []Step{Commit(l.d)})
}
