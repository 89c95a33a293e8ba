package diff

import (
	"slices"
	"testing"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/test/randfeed"
)

// compareGatesOf leaves out the SQL, which would take most of the time.
func compareGatesOf(old, updated *compiler.Feed) *Feed {
	f := newFeed(old.Name)
	f.old.Feed, f.updated.Feed = old, updated
	f.compareGates()
	return f
}

func TestMovesAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	verdicts := map[Verdict]int{}
	for seed := range uint64(3000) {
		before := []func(uint64) *randfeed.Spec{randfeed.New, randfeed.InSync}[seed%2](seed)
		after := before.Changed()
		old, updated := before.Feed(t), after.Feed(t)
		f, both := compareGatesOf(old, updated), before.Text()+after.Text()
		for _, move := range f.Moves {
			if row := randfeed.RowOf(old, move.Example); prove.Outcome(old, row) != move.From || prove.Outcome(updated, row) != move.To {
				t.Fatalf("%v is no example of %s -> %s in\n%s", row, move.From, move.To, both)
			}
		}
		// Each `where` is read back as a clause of the new version.
		described := *after
		described.Exclude = nil
		for _, move := range f.Moves {
			described.Exclude = append(described.Exclude, move.Where)
		}
		project, unlistedInts := compiler.CompileText("moves.gate", described.Text())
		want := Equivalent
		for _, row := range randfeed.Rows(old) {
			if !slices.ContainsFunc([]*compiler.Feed{old, updated}, func(feed *compiler.Feed) bool { return randfeed.WellFormed(feed, row) }) {
				continue
			}
			from, to := prove.Outcome(old, row), prove.Outcome(updated, row)
			if from != to && to == compiler.Excluded && !f.excludesMore {
				t.Fatalf("that %v is newly excluded goes unseen in\n%s", row, both)
			}
			want = want.with(effectOfMove(from, to))
			if len(unlistedInts) == 0 && !describes(f.Moves, project.Feeds[0].Exclude.Clauses, row, from, to) {
				t.Fatalf("%v goes from %s to %s, against %v in\n%s", row, from, to, f.Moves, both)
			}
		}
		if f.Verdict != want && (want != Equivalent || f.Verdict != Neutral || len(f.Changes) == 0) {
			t.Fatalf("the verdict is %s, want %s, for\n%s", f.Verdict, want, both)
		}
		if len(unlistedInts) == 0 {
			verdicts[want]++
		}
	}
	for _, verdict := range []Verdict{Equivalent, Neutral, Widens, Narrows, Mixed} {
		if verdicts[verdict] < 50 {
			t.Errorf("only %d changes were %s", verdicts[verdict], verdict)
		}
	}
}

func effectOfMove(from, to compiler.Outcome) Verdict {
	switch {
	case from == to:
		return Equivalent
	case to == compiler.Included:
		return Widens
	case from == compiler.Included:
		return Narrows
	default:
		return Neutral
	}
}

// describes reports whether the moves that claim a row are right about it, and there is one if it moves.
func describes(moves []Move, wheres []compiler.Clause, row []value.Value, from, to compiler.Outcome) bool {
	claimed := false
	for i, move := range moves {
		if prove.Holds(wheres[i].When, row) {
			if claimed = true; move.From != from || move.To != to {
				return false
			}
		}
	}
	return claimed == (from != to)
}

func TestRewritingIsEquivalent(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		spec := randfeed.New(seed)
		rewritten := spec.Rewritten()
		if f := Projects(spec.Project(t), rewritten.Project(t)).Feeds[0]; f.Verdict != Equivalent || len(f.Changes)+len(f.Moves)+len(f.Deploy) > 0 {
			t.Fatalf("%+v for\n%s%s", f, spec.Text(), rewritten.Text())
		}
	}
}
