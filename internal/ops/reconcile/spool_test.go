package reconcile

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSorterGivesEachEntryOnceWhateverItsRoom(t *testing.T) {
	var s spool
	defer s.close()
	random := rand.New(rand.NewPCG(1, 1))
	var want []uint64
	for range 3000 {
		hash := random.Uint64N(500)
		want = append(want, hash)
		if err := s.add(entry{identity: identity{hash / 10}, hash: hash, details: []byte("details")}); err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(want)
	for _, room := range []int{5000, 1 << 20} {
		var got []uint64
		sorted := sorter{spools: []*spool{&s}, room: room}
		err := sorted.each(0, func(identity) bool { return true }, func(e entry) error {
			if string(e.details) == "details" {
				got = append(got, e.hash)
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("room %d: got %d entries, %v", room, len(got), err)
		}
	}
}
