package parallel

import (
	"slices"
	"testing"
)

func TestForDoesEachPieceOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		calls := make([]int, n)
		For(n, func(i int) { calls[i]++ })
		if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("the calls for %d pieces were %v", n, calls)
		}
	}
}
