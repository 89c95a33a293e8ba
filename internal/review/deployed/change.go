package deployed

import (
	"slices"

	"gatec/compiler/prove"
	"gatec/internal/review/sqlread"
	"gatec/internal/review/sqlrows"
)

// Change is what an edit of a deployed file may do to the rows.
type Change uint8

// The changes.
const (
	// MayWiden is any change that is not shown to be one of the others.
	MayWiden Change = iota
	// Widens keeps more rows, and does nothing else.
	Widens
	// Narrows keeps fewer rows, and does nothing else.
	Narrows
	// KeepsMeaning changes only comments, layout, or how the conditions are written.
	KeepsMeaning
)

// Compare judges an edit of a half's file. Both versions must have one.
func Compare(old, updated Half) Change {
	dialect, isSQL := sqlread.DialectNamed(updated.Connection().Engine)
	if !isSQL || old.Connection().Engine != updated.Connection().Engine {
		return MayWiden
	}
	// Both are read against the new spec, so that they speak of the same columns.
	model := updated.model(updated.fileSQL(), dialect)
	before, oldErr := model.Read(old.File(), updated.Side, sqlread.Options{Dialect: dialect})
	after, newErr := model.Read(updated.File(), updated.Side, sqlread.Options{Dialect: dialect})
	switch {
	case oldErr != nil || newErr != nil:
		return MayWiden
	case slices.Equal(before.Words(), after.Words()):
		return KeepsMeaning
	case !slices.Equal(before.WordsBesideConditions(), after.WordsBesideConditions()) || updated.Prove(updated.fileSQL()) != nil:
		return MayWiden
	}
	before.GuessTypes()
	after.GuessTypes()
	return updated.compareFilters(before.Filter(), after.Filter())
}

func (h Half) compareFilters(before, after *sqlrows.Filter) Change {
	if len(before.Obstacles)+len(before.Remarks)+len(after.Remarks) > 0 {
		return MayWiden
	}
	oldLeast, oldMost, kept := before.Keeps().Certainly(), before.Keeps().Possibly(), after.Keeps().Possibly()
	// The source's view of the rows has every null, which a target's SQL meets too.
	u := Half{h.Feed, sqlrows.Source}.universe(nil, oldLeast, oldMost, kept)
	gainsNone := u.Search(u.Minus(u.And(u.possible, u.Of(kept)), u.Of(oldLeast))) == prove.None
	losesNone := u.Search(u.Minus(u.And(u.possible, u.Of(oldMost)), u.Of(kept))) == prove.None
	switch {
	case gainsNone && losesNone:
		return KeepsMeaning
	case gainsNone:
		return Narrows
	case losesNone:
		return Widens
	}
	return MayWiden
}
