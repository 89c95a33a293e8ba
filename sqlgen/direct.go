package sqlgen

import (
	"math"
	"slices"

	"gatec/compiler"
)

// A first load spends most of its time writing each row twice: to a scratch table, and from there to the table
// of rows. A direct load writes it once, to the table of rows, inside the load's transaction, and then moves out
// the few rows that are not settled. InPlace does the same with rows that gatec does not read.

// CanLoadDirectly reports whether, into tables that are new, the load may use Direct.
func (l *Load) CanLoadDirectly() bool {
	return len(l.d.rollback()) > 0 && l.JudgesRowsAlone() && !l.feed.Journal
}

// Direct follows Open. Its inlet takes the columns of a row whose values all have their types, and then the batch's
// number. Other rows go to Rows as usual, and no key may come twice. SortOutDirect or TakeBack must follow.
func (l *Load) Direct() ([]Step, Inlet) {
	inlet := l.directInlet()
	if !l.d.Traits().CommitsDDL {
		return nil, inlet
	}
	// Making a scratch table would commit rows that nothing has judged. So judging no rows makes them all first.
	rehearsal := *l
	rehearsal.scratches = slices.Clone(l.scratches)
	rehearsal.confirmDirect(math.MaxInt64)
	return append(rehearsal.Judge(), Begin(l.d)), inlet
}

// directInlet is the table of rows, with the declared columns and then the batch's number.
func (l *Load) directInlet() Inlet {
	inlet := typedInlet(l.d, l.all, l.feed.Columns)
	inlet.Fields = append(inlet.Fields, Field{BatchColumn, intType})
	return inlet
}

// confirmDirect says that no live row needs another look.
func (l *Load) confirmDirect(extracted int64) {
	l.UniqueKeys, l.isSortedOut, l.extracted = true, true, number(extracted)
}

// SortOutDirect moves each row that is not settled to where rows are judged.
func (l *Load) SortOutDirect(extracted int64) Step {
	if l.confirmDirect(extracted); l.CanLoadInPlace() {
		return l.SortOut(extracted)
	}
	if l.d.Traits().CommitsDDL {
		target := *l.Target
		target.d, l.Target = refilling{l.d}, &target
	}
	rows := l.scratch(rowsScratch)
	keys := query{columns: of("r", l.key), from: rows + " AS r"}
	return step("",
		insertAssigned(rows, copied("t", l.columns), query{from: l.all + " AS t", where: []string{not(l.isSettled(l.fitsTypes()...))}}),
		deleteFrom(l.all, parens(commas(l.key))+" IN "+keys.nested()))
}

// HasBegun reports whether a transaction is open although the engine commits DDL.
func (l *Load) HasBegun() bool {
	_, isRefilling := l.d.(refilling)
	return isRefilling
}

// TakeBack leaves the tables as Open made them.
func (l *Load) TakeBack() []Step {
	if l.CanLoadInPlace() {
		return []Step{step("", l.d.empty(l.all, ""), l.d.empty(l.scratch(rowsScratch), ""))}
	}
	if !l.d.Traits().CommitsDDL {
		return []Step{step("", deleteFrom(l.all), deleteFrom(l.scratch(rowsScratch)))}
	}
	l.scratches = nil
	return append([]Step{Rollback(l.d)}, l.Open()...)
}

// refilling is a dialect whose scratch tables, and their indexes, are already there.
type refilling struct{ Dialect }

func (refilling) createScratch(name string, _ []string) []string { return []string{deleteFrom(name)} }

func (refilling) createScratchAs(name, query string, _ []string) []string {
	return []string{deleteFrom(name), "INSERT INTO " + name + "\n" + query}
}

func (refilling) prepareScratch(compiler.Table, []string) []string { return nil }
