package sqlgen

import (
	"slices"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

const twinColumn = "_gate_twin"

// KeepsAbsent reports whether some rows stay although the source no longer has their key.
func (t *Target) KeepsAbsent() bool {
	deletes := t.feed.Deletes
	return deletes.Mode == compiler.IgnoreDeletes || deletes.Of != nil || t.feed.DeletedWhen != nil
}

// absenceDeletes holds for a row that is gone if the source no longer has its key.
func (l *Load) absenceDeletes(alias string) string {
	deletes := l.feed.Deletes
	switch {
	case deletes.Mode == compiler.IgnoreDeletes || l.feed.DeletedWhen != nil:
		return never
	case deletes.Of == nil:
		return always
	}
	start := "COALESCE(" + l.d.addSeconds("started_at", "(-"+number(int64(deletes.Within/time.Second))+")") + ", " + l.d.literal(timestampType, firstTime) + ")"
	if deletes.Of.Type.Kind == value.Date {
		start = l.d.parse(deletes.Of.Type, "substr("+l.d.spell(timestampType, start)+", 1, 10)")
	}
	return alias + "." + l.d.quote(deletes.Of.Name) + " >= " + l.fact(start)
}

func (l *Load) copyHeld() Step {
	held := l.scratch(heldScratch)
	set, quarantined := l.converter().rows(l.quarantine, l.feed.Columns, true, rulesColumn)
	set[slices.Index(assigned(set), rulesColumn)] = assignment{twinColumn, l.lists("s."+rulesColumn, DuplicateRule)}
	return step("The rows that earlier batches held, with their types.", join(
		l.declare(heldScratch, l.typedDefinitions(l.feed.Columns, l.define(twinColumn, value.Bool))),
		[]string{
			insertAssigned(held, append(copied("p", l.columns), assignment{twinColumn, never}), query{from: l.trap + " AS p"}),
			insertAssigned(held, set, quarantined),
		},
		l.d.prepareScratch(l.scratchTable(heldScratch), l.key))...)
}

func (l *Load) hasWholeKey(alias string) []string { return each(of(alias, l.key), notNull) }

// carry adds to the batch the stored rows that must be judged again although the source did not send them.
func (l *Load) carry() []Step {
	layout, arrivals := l.typedLayout(l.feed.Columns), l.arrivals()
	add := func(columns []string, from string, where ...string) string {
		return insertAssigned(l.scratch(arrivals), append(copied("h", columns), assignment{carriedColumn, always}), query{from: from + " AS h", where: where})
	}
	held, replaces := l.scratch(heldScratch), always
	if l.feed.DeletedWhen != nil {
		// Such a journal may have lost the held version and still send an older one.
		replaces = not(definite(l.isNewer("h", "x")))
	}
	isUnsent := not(l.hasKey(arrivals, "h", replaces))
	steps := []Step{step("", l.d.prepareScratch(l.scratchTable(arrivals), l.key)...)}
	if l.feed.Incremental {
		if !l.readsChanges {
			steps = append(steps, l.prepareKeys())
		}
		steps = append(steps, step("Held rows that the source still has, but did not send again.", add(layout, held, isUnsent, l.hasKey(presentScratch, "h"))))
	}
	if l.KeepsAbsent() {
		stays := not(definite(l.absenceDeletes("h")))
		keyless := func(table string, where ...string) string {
			return query{columns: of("h", layout), from: table + " AS h", where: append(where, or(each(of("h", l.key), isNull)...))}.String()
		}
		where := append(l.hasWholeKey("h"), stays, isUnsent, not(l.wasOmitted("h")))
		if l.SeesExcluded() {
			steps = append(steps, step("", l.d.prepareScratch(l.scratchTable(excludedScratch), l.key)...))
			where = append(where, not(l.hasKey(excludedScratch, "h")))
		}
		steps = append(steps, step("Held rows that the source no longer has. The held copy may be the only one.",
			add(layout, held, where...), add(layout, block(keyless(held, stays)+"\nEXCEPT\n"+keyless(l.scratch(arrivals))))))
	}
	if l.SeesExcluded() {
		steps = append(steps, l.dropExcluded())
	}
	if l.feed.Incremental && !l.JudgesRowsAlone() {
		steps = append(steps, step("Live rows that did not change, because a rule about other rows may now judge them differently.",
			add(l.columns, l.all, l.isLive("h"), not(l.hasKey(arrivals, "h")), l.hasKey(presentScratch, "h"))))
	}
	return steps
}

// dropExcluded lets go of held copies whose values have since been excluded. Only the runner has both halves.
func (l *Load) dropExcluded() Step {
	table := l.scratch(l.arrivals())
	isExcluded := func(alias string) string {
		r := l.typedRow(alias)
		return and(alias+"."+carriedColumn, or(each(l.feed.Exclude.Clauses, func(c compiler.Clause) string { return r.holds(c.When) })...))
	}
	return step("",
		insertAssigned(l.scratch(excludedScratch), copied("r", l.key), query{from: table + " AS r", where: append(l.hasWholeKey("r"), isExcluded("r"))}),
		deleteFrom(table, isExcluded(table)))
}

// settleRows leaves one version of each key in a journal, and finds the keys that still come more than once.
func (l *Load) settleRows() []Step {
	var steps []Step
	if l.feed.Journal {
		columns := of("s", append(l.typedLayout(l.feed.Columns), carriedColumn))
		last := newest(l.storedRow("s"), l.feed, query{columns: slices.Clone(columns), from: l.scratch(versionsScratch) + " AS s"})
		last.distinct, last.columns = true, columns
		steps = append(steps, step("The newest version of each key. Copies that are alike in every column count as one.",
			l.compute(rowsScratch, last.String(), l.key)...))
	}
	if l.mayHaveTwins() {
		steps = append(steps, step("The keys that come more than once.", l.compute(twinsScratch, l.twins(l.scratch(rowsScratch)).String(), l.key)...))
	}
	return steps
}

// mayHaveTwins is true also for carried rows, which the source's constraint says nothing about.
func (l *Load) mayHaveTwins() bool { return !l.UniqueKeys || l.KeepsAbsent() || l.feed.Journal }

func (l *Load) twins(table string) query {
	q := query{columns: of("r", l.key), from: table + " AS r", where: l.hasWholeKey("r"), groupBy: of("r", l.key), having: "COUNT(*) > 1"}
	if l.feed.Journal {
		q.columns = append(q.columns, countOf(l.hasTime("r"))+" AS _gate_timed")
	}
	return q
}

func (l *Load) hasTime(alias string) string {
	return and(each(of(alias, columnNames(l.d, l.feed.Modified)), notNull)...)
}

func countOf(condition string) string { return "COUNT(" + when(condition, "1") + ")" }
