package drift_test

import (
	"maps"
	"slices"
	"testing"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/review/drift"
	"gatec/internal/test/randfeed"
)

func isKnown(feed *compiler.Feed, row []value.Value) bool {
	return randfeed.WellFormed(feed, row) && prove.UnknownColumns(feed, row) == nil
}

func stateOf(source, target *compiler.Feed, row []value.Value) drift.State {
	excluded := prove.FirstMatch(source.Exclude.Clauses, row) != nil
	admitted := prove.FirstMatch(target.Include.Clauses, row) != nil && prove.UnknownColumns(target, row) == nil
	switch {
	case excluded && admitted:
		return drift.Overlap
	case excluded:
		return drift.Excluded
	case admitted:
		return drift.Included
	case prove.FirstMatch(slices.Concat(source.AllowedGaps, target.AllowedGaps), row) != nil:
		return drift.Pending
	default:
		return drift.Gap
	}
}

func TestDriftAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(1500) {
		spec := []func(uint64) *randfeed.Spec{randfeed.New, randfeed.InSync}[seed%2](seed)
		versions := [2]*randfeed.Spec{spec, spec.Changed()}
		source, target := versions[seed/2%2].Feed(t), versions[seed/4%2].Feed(t)
		f, both := drift.Between([]*compiler.Feed{source}, []*compiler.Feed{target}).Feeds[0], versions[0].Text()+versions[1].Text()

		type fact struct {
			column string
			value  value.Value
			state  drift.State
		}
		want, drifts := map[fact]bool{}, false
		for _, row := range randfeed.Rows(source) {
			if !isKnown(source, row) && !isKnown(target, row) {
				continue
			}
			state := stateOf(source, target, row)
			drifts = drifts || state == drift.Gap || state == drift.Overlap
			for _, column := range source.Columns {
				if column.Domain != nil {
					want[fact{column.Name, row[column.Index], state}] = true
				}
			}
		}
		got := map[fact]bool{}
		for _, column := range f.Columns {
			for _, v := range column.Values {
				for _, state := range v.States {
					got[fact{column.Name, v.Value.Value, state}] = true
				}
			}
		}
		if f.Drift != drifts || !maps.Equal(got, want) {
			t.Fatalf("seed %d: drift is %v with %v, want %v with %v, for\n%s", seed, f.Drift, got, drifts, want, both)
		}
		first := spec.Feed(t)
		for _, c := range f.Cases {
			if row := randfeed.RowOf(first, c.Example); stateOf(source, target, row) != c.State {
				t.Fatalf("seed %d: %v is no example of %s in\n%s", seed, row, c.State, both)
			}
		}
	}
}
