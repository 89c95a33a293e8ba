package reconcile

import (
	"context"
	"slices"

	"gatec/compiler/value"
)

// judge explains why buckets differ, one key at a time.
type judge struct {
	*shape
	source, target *ledger

	// copies gathers the entries of one row, and key those of one key.
	copies copies
	key    keyState

	// unmatched counts, by place, the rows that have no equal on the other side.
	unmatched                 [places]int64
	kept, held, superseded    int64
	faults                    faultList
	stale                     faultList
	staleSource, staleTarget  tally
	staleMarkers, heldMarkers int64
}

// copies is the entries that have one identity and one hash.
type copies struct {
	counts [places]int64
	last   [places]entry
	// first has the identity and the hash.
	first   entry
	started bool
}

// leftover is a key's rows in one place that have no equal on the other side.
type leftover struct {
	tally
	// These are of one of the rows.
	hash     uint64
	place    place
	modified []value.Value
	// mustGo is set if a row would not outlive the source.
	mustGo bool
}

// keyState is what is known of one key, in a size that does not grow with its rows.
type keyState struct {
	fault
	source, marker, live, held, retired leftover
	isSent, isHeld                      bool
	misplaced                           Kind
}

// fault is a key whose sides differ.
type fault struct {
	identity identity
	kind     Kind
	// key has a null where a part was not written down.
	key []value.Value
	// sourceHash and targetHash are those of the rows to show, or 0.
	sourceHash, targetHash uint64
	// targetPlace is where the row of targetHash is.
	targetPlace place
	// isExcluded is set if the source excludes a row that has the key.
	isExcluded bool
}

// show chooses the rows to show: one of the source's, and one from the first of the target's places that has any.
func (f *fault) show(source leftover, target ...leftover) {
	f.sourceHash = source.hash
	if i := slices.IndexFunc(target, func(l leftover) bool { return l.rows > 0 }); i >= 0 {
		f.targetHash, f.targetPlace = target[i].hash, target[i].place
	}
}

// faultList counts faults, and keeps those with the first keys.
type faultList struct {
	*shape
	limit int
	kinds map[Kind]int64
	first []fault
}

func (l *faultList) add(f fault) {
	l.kinds[f.kind]++
	l.keep(f)
}

func (l *faultList) keep(f fault) {
	if len(l.first) == l.limit && (l.limit == 0 || l.compareFaults(f, l.first[l.limit-1]) >= 0) {
		return
	}
	at, _ := slices.BinarySearchFunc(l.first, f, l.compareFaults)
	l.first = slices.Insert(l.first, at, f)
	l.first = l.first[:min(len(l.first), l.limit)]
}

func (s *shape) compareFaults(a, b fault) int {
	for i, c := range s.feed.Key {
		if order := compareValues(c.Type, a.key[i].Text, b.key[i].Text); order != 0 {
			return order
		}
	}
	return slices.Compare([]uint64{a.sourceHash, a.targetHash}, []uint64{b.sourceHash, b.targetHash})
}

func newJudge(s *shape, source, target *ledger, limit int) *judge {
	list := func() faultList { return faultList{shape: s, limit: limit, kinds: map[Kind]int64{}} }
	return &judge{shape: s, source: source, target: target, faults: list(), stale: list()}
}

func (j *judge) differs(bucket int) bool {
	return j.source.sums[bucket] != j.target.sums[bucket] || j.target.suspect[bucket]
}

func (j *judge) judgeAll(ctx context.Context) error {
	const room, bucketsInPart = 6 << 20, 1 << (bucketBits - partBits)
	sorted := sorter{spools: []*spool{&j.source.spool, &j.target.spool}, room: room}
	for bucket := 0; bucket < 1<<bucketBits; bucket++ {
		if !j.differs(bucket) {
			continue
		}
		err := sorted.each(bucket/bucketsInPart, func(id identity) bool { return j.differs(id.bucket()) }, func(e entry) error {
			j.take(e)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		bucket |= bucketsInPart - 1
	}
	if j.copies.started {
		j.pairCopies()
		j.judgeKey()
	}
	return nil
}

// take is given the entries in order.
func (j *judge) take(e entry) {
	if last := j.copies.first; j.copies.started && (e.identity != last.identity || e.hash != last.hash) {
		j.pairCopies()
		if e.identity != last.identity {
			j.judgeKey()
		}
	}
	j.copies.first, j.copies.last[e.place], j.copies.started = e, e, true
	j.copies.counts[e.place]++
}

// pairCopies matches a row's copies at the source with those on the target, and notes what is left.
func (j *judge) pairCopies() {
	c, k := &j.copies, &j.key
	defer func() { *c = copies{} }()
	from := atSource
	if c.counts[marker] > 0 {
		from = marker
	}
	sent := c.counts[from]
	k.identity, k.isExcluded, k.isSent = c.first.identity, k.isExcluded || c.counts[excluded] > 0, k.isSent || sent > 0
	k.isHeld = k.isHeld || c.counts[trapped]+c.counts[quarantined] > 0
	// Held copies are matched first, as a live row may be an earlier version that only looks like one of them.
	for _, at := range []place{quarantined, trapped, live} {
		pairs := min(c.counts[from], c.counts[at])
		c.counts[from], c.counts[at] = c.counts[from]-pairs, c.counts[at]-pairs
		if from == marker {
			j.noteHeldMarkers(c.last[marker], pairs)
		}
		if e := c.last[at]; e.isMisplaced {
			k.misplaced = NotIncluded
			if at == trapped {
				k.misplaced = Unreleased
			}
			k.key, _, _ = j.details(e)
			k.targetHash, k.targetPlace = e.hash, at
		}
	}
	if j.feed.Journal && from == atSource && sent > 1 {
		// Copies that are alike in every column count as one.
		spare := min(c.counts[atSource], sent-1)
		c.counts[atSource] -= spare
		j.superseded += spare
		j.source.tally.merge(j.tallyOf(c.last[atSource], spare), -1)
	}
	leftovers := [places]*leftover{
		atSource: &k.source, marker: &k.marker, quarantined: &k.held, trapped: &k.held, live: &k.live, retired: &k.retired,
	}
	for at, left := range leftovers {
		if e := c.last[at]; left != nil && c.counts[at] > 0 {
			j.unmatched[at] += c.counts[at]
			j.leave(left, e, c.counts[at])
		}
	}
}

// noteHeldMarkers takes markers that were quarantined as ordinary rows.
func (j *judge) noteHeldMarkers(e entry, count int64) {
	j.heldMarkers += count
	j.source.tally.merge(j.tallyOf(e, count), 1)
}

func (j *judge) tallyOf(e entry, count int64) (t tally) {
	_, _, amounts := j.details(e)
	for range count {
		t.add(e.hash, amounts)
	}
	return t
}

func (j *judge) leave(left *leftover, e entry, count int64) {
	var amounts []value.Value
	j.key.key, left.modified, amounts = j.details(e)
	left.hash, left.place, left.mustGo = e.hash, e.place, left.mustGo || !e.outlivesSource
	for range count {
		left.add(e.hash, amounts)
	}
}
