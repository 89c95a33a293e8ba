package sqlgen

import (
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// seesAllLive reports whether each live row that stays has its key in the batch, so that the work
// table leads to all those that need a second look.
func (l *Load) seesAllLive() bool { return !l.feed.Incremental && !l.KeepsAbsent() }

// retiredColumns are those of the retired table. A marker's time is kept, so that an older version cannot revive the row.
func (l *Load) retiredColumns() []*compiler.Column {
	if l.feed.DeletedWhen == nil {
		return l.feed.Key
	}
	return union(l.feed, l.feed.Key, l.feed.Modified)
}

func (l *Load) retirements(work string) string {
	columns := columnNames(l.d, l.retiredColumns())
	var reasons []string
	retire := func(reason string, where ...string) {
		q := query{columns: of("t", columns), from: l.compared + " AS t", where: append([]string{l.isLive("t"), l.needsLook()}, where...)}
		if allOf(where...) != never {
			reasons = append(reasons, noted(reason, q.String()))
		}
	}
	isUnsent, isUnlisted := not(l.hasKey(rowsScratch, "t")), always
	if l.feed.Incremental {
		isUnlisted = not(l.hasKey(presentScratch, "t"))
	}
	retire("The source no longer sends the key.", l.absenceDeletes("t"), isUnlisted, isUnsent)
	if l.SeesExcluded() {
		retire("The row has become excluded.", l.hasKey(excludedScratch, "t"), isUnlisted, isUnsent)
	}
	wasSeen := always
	if l.seesAllLive() {
		wasSeen = l.hasKey(work, "t")
	}
	retire("The spec no longer includes the live row, and no new version takes its place.",
		wasSeen, not(l.hasKey(work, "t", hasOutcome("x", inserted, updated, deleting))), not(definite(l.admits(l.storedRow("t")))))
	if l.feed.DeletedWhen != nil {
		markers := query{columns: of("w", columns), from: l.scratch(work) + " AS w", where: []string{hasOutcome("w", deleting)}}
		reasons = append(reasons, noted("A marker deletes the row.", markers.String()))
	}
	return strings.Join(reasons, "\nUNION\n")
}

// reflaggings gives the key and new flags of each live row whose flags alone change. The held flag comes last.
func (l *Load) reflaggings() string {
	flags := "t." + flagsColumn
	reflag := func(reason, alias, from, newFlags string, where ...string) string {
		return noted(reason, query{columns: append(of(alias, l.key), newFlags+" AS "+flagsColumn), from: from + " AS " + alias, where: where}.String())
	}
	isFlaggedHeld := l.lists(flags, HeldFlag)
	isNext := []string{hasOutcome("x", trapped, quarantined), "NOT x." + behindColumn}
	if l.feed.Journal {
		// A version that has no time stands beside the newest one, and not after it.
		isNext = append(isNext, l.hasTime("x"))
	}
	hasHeldVersion := l.hasKey(workScratch, "t", isNext...)
	stays := []string{l.isLive("t"), l.needsLook(), not(l.hasKey(workScratch, "t", isAccepted("x"))), not(l.hasKey(retiredScratch, "t"))}
	wasSeen := always
	if l.seesAllLive() {
		wasSeen = l.hasKey(workScratch, "t", hasOutcome("x", trapped, quarantined, stale))
	}
	withHeld := "COALESCE(" + l.d.concat(flags, plainText(","+HeldFlag)) + ", " + plainText(HeldFlag) + ")"
	withoutHeld := when(flags+" <> "+plainText(HeldFlag), "substr("+flags+", 1, "+l.d.call(compiler.Length, flags)+" - "+number(len(HeldFlag)+1)+")")
	return strings.Join([]string{
		reflag("The row is as it was, but breaks other rules.", "w", l.scratch(workScratch), l.d.cast("w."+rulesColumn, l.typeOf(value.String)),
			hasOutcome("w", unchanged), not(parens(l.d.same("w."+rulesColumn, "w."+oldFlagsColumn)))),
		reflag("A newer version is held.", "t", l.compared, withHeld, append([]string{hasHeldVersion, not(definite(isFlaggedHeld))}, stays...)...),
		reflag("No newer version is held any more.", "t", l.compared, withoutHeld, append([]string{wasSeen, isFlaggedHeld, not(hasHeldVersion)}, stays...)...),
	}, "\nUNION ALL\n")
}
