package prove

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCellsAgreeWithPlainSets(t *testing.T) {
	const size = 400
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() (cells, [size]bool) {
		var spans []span
		var plain [size]bool
		for range random.IntN(5) {
			low := random.IntN(size) &^ []int{0, wordBits - 1}[random.IntN(2)]
			high := min(size, low+[]int{0, 1, 3, wordBits, 200}[random.IntN(5)])
			spans = append(spans, span{low, high})
			for i := low; i < high; i++ {
				plain[i] = true
			}
		}
		return cellsOf(spans...), plain
	}
	for range 5000 {
		a, inA := draw()
		b, inB := draw()
		check := func(name string, got cells, holds func(i int) bool) (count int) {
			var want []int
			for i := range size {
				if got.has(i) != holds(i) {
					t.Fatalf("%s of %v and %v is wrong at %d", name, a, b, i)
				}
				if holds(i) {
					want = append(want, i)
				}
			}
			if !slices.Equal(slices.Collect(got.each()), want) || got.count() != len(want) ||
				!got.equal(cellsOf(got.appendSpans(nil)...)) || want != nil && got.first() != want[0] {
				t.Fatalf("%s of %v and %v is %v, which lists itself wrongly", name, a, b, got)
			}
			return len(want)
		}
		check("or", a.or(b), func(i int) bool { return inA[i] || inB[i] })
		shared := check("and", a.and(b), func(i int) bool { return inA[i] && inB[i] })
		left := check("minus", a.minus(b), func(i int) bool { return inA[i] && !inB[i] })
		if a.meets(b) != (shared > 0) || a.within(b) != (left == 0) {
			t.Fatalf("%v and %v: meets %v, within %v", a, b, a.meets(b), a.within(b))
		}
	}
}
