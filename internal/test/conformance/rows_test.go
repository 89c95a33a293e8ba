package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gatec/compiler/value"
	"gatec/internal/run/store"
)

type row = []value.Value

// Tests write a row as its cells between bars, with this for a null.
const null = "∅"

func parseRow(line string) row {
	return each(strings.Split(line, "|"), func(text string) value.Value {
		if text == null {
			return value.Value{}
		}
		return value.Of(text)
	})
}

func show(cells row) string {
	return strings.Join(each(cells, func(cell value.Value) string {
		if cell.State == value.Null {
			return null
		}
		return cell.Text
	}), "|")
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// expectRows compares rows in any order, and reports only those that differ.
func expectRows(t *testing.T, what string, got, want []string) {
	t.Helper()
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	var differences []string
	for _, line := range slices.Sorted(maps.Keys(surplus)) {
		if n := surplus[line]; n != 0 {
			differences = append(differences, fmt.Sprintf("  %+d × %.300q", n, line))
		}
	}
	if len(differences) > 0 {
		const most = 20
		t.Errorf("%s has too many (+) or too few (-) of %d rows:\n%s", what, len(differences), strings.Join(differences[:min(len(differences), most)], "\n"))
	}
}

// counts spells a batch's counts, leaving out those that are zero.
func counts(b store.Batch) string {
	var parts []string
	for _, count := range []struct {
		name string
		rows int64
	}{
		{"extracted", b.Extracted}, {"inserted", b.Inserted}, {"updated", b.Updated}, {"unchanged", b.Unchanged}, {"stale", b.Stale},
		{"trapped", b.Trapped}, {"quarantined", b.Quarantined}, {"flagged", b.Flagged}, {"released", b.Released}, {"deleted", b.Deleted},
	} {
		if count.rows != 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.rows, count.name))
		}
	}
	return strings.Join(parts, ", ")
}
