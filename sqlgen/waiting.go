package sqlgen

// A trapped row that would only be trapped again needs no work either. This file does for the trap what
// settled.go does for the live rows, so that a large trap costs a run no more than a large target.

const untrappedScratch = "__untrapped"

// waits holds for a row, as t, that meets some conditions and would be trapped if it were sent.
func (l *Load) waits(conditions ...string) string {
	return definite(and(join(conditions, l.hasRequired(), []string{not(definite(l.admits(l.storedRow("t"))))})...))
}

// Trapped is Live for the trap. A source row that is equal to one of its rows can be left out only if no
// live row has the key. It is empty where held rows are judged although the source did not send them, and
// where a killed batch is finished from its scratch tables alone.
func (in Intake) Trapped() string {
	if l := in.load; l.seesAllLive() && !l.Autocommits() {
		return in.inKeyOrder(l.trap, l.waits())
	}
	return ""
}

// Untrapped takes the key of each trapped row for which no source row was left out.
func (l *Load) Untrapped() (create Step, inlet Inlet) { return l.keyList(untrappedScratch) }

// LeftInTrap tells the load how many source rows were left out because the trap has them.
func (l *Load) LeftInTrap(rows int64) Step {
	l.waiting, l.extracted = number(rows), l.extracted+" + "+number(rows)
	l.mayLeaveTrap = l.hasKey(untrappedScratch, l.trap)
	return step("", l.d.prepareScratch(l.scratchTable(untrappedScratch), l.key)...)
}

// sortOutInPlace moves each row that is not settled from the table of rows: to the trap if it only waits, and else to be judged.
func (l *Load) sortOutInPlace(mover rowMover) string {
	waits := l.waits(l.fitsTypes()...)
	moved := func(where string) query {
		return query{columns: []string{"*"}, from: "moved AS t", where: []string{where}}
	}
	arrival := append(copied("t", l.columns), assignment{BatchColumn, l.fact("batch")}, assignment{sinceColumn, l.fact("started_at")})
	l.waiting, l.mayLeaveTrap = scalar("COUNT(*)", l.trap), never
	return mover.moveRows(l.all, not(l.isSettled(l.fitsTypes()...)),
		insertAssigned(l.trap, arrival, moved(waits)),
		l.Rows().insert(l.nativeConverter().rows(moved(not(waits)).block(), l.feed.Columns, false)))
}
