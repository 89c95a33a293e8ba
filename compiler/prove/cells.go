package prove

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"
)

const wordBits = 64

// cells is a set of an axis's cells: a bitset whose repeated words are stored once. A few values and
// a wide range are both small, however many cells the axis has. The empty set is nil; in any other
// the first run starts at word 0, and the last is zero and goes on for ever.
type cells []run

// run repeats one word until the next run starts.
type run struct {
	from int
	word uint64
}

// span is the cells from low up to, but not including, high.
type span struct{ low, high int }

// cellsOf joins spans, which it sorts.
func cellsOf(spans ...span) cells {
	slices.SortFunc(spans, func(a, b span) int { return a.low - b.low })
	set := make(cells, 0, 2)
	at, word, done := 0, uint64(0), 0
	for _, s := range spans {
		for low := max(s.low, done); low < s.high; low = done {
			if next := low / wordBits; next > at {
				set = set.with(at, word)
				if next > at+1 {
					set = set.with(at+1, 0)
				}
				at, word = next, 0
			}
			done = min(s.high, (at+1)*wordBits)
			word |= math.MaxUint64 >> (wordBits - (done - low)) << (low % wordBits)
		}
	}
	return set.with(at, word).with(at+1, 0).orNil()
}

func cell(index int) cells { return cellsOf(span{index, index + 1}) }

// word returns a set that lies in the first word as that word. Most sets do, and take the short way in what follows.
func (c cells) word() (word uint64, fits bool) {
	if len(c) != 2 || c[1].from != 1 {
		return 0, false
	}
	return c[0].word, true
}

func cellsOfWord(word uint64) cells {
	if word == 0 {
		return nil
	}
	return cells{{0, word}, {1, 0}}
}

func (c cells) with(from int, word uint64) cells {
	if len(c) > 0 && c[len(c)-1].word == word {
		return c
	}
	return append(c, run{from, word})
}

func (c cells) orNil() cells {
	if len(c) <= 1 {
		return nil
	}
	return c
}

// end returns the word at which run i stops.
func (c cells) end(i int) int {
	if i+1 < len(c) {
		return c[i+1].from
	}
	return math.MaxInt
}

// seek returns the run that holds a word, which is run i or a later one.
func (c cells) seek(i, word int) int {
	if c.end(i) > word {
		return i
	}
	if c.end(i+1) > word {
		return i + 1
	}
	return i + sort.Search(len(c)-i, func(n int) bool { return c.end(i+n) > word })
}

// masked visits the runs of c ∧ (d xor flip) until visit returns false. It leaps over what either side
// rules out, so a small set costs little against a large one.
func (c cells) masked(d cells, flip uint64, visit func(run) bool) {
	for i, j, at := 0, 0, 0; at != math.MaxInt; {
		i, j = c.seek(i, at), d.seek(j, at)
		left, right := c[i].word, d[j].word^flip
		if !visit(run{at, left & right}) {
			return
		}
		switch {
		case left == 0:
			at = c.end(i)
		case right == 0:
			at = d.end(j)
		default:
			at = min(c.end(i), d.end(j))
		}
	}
}

func (c cells) mask(d cells, flip uint64) cells {
	if word, fits := c.word(); fits {
		return cellsOfWord(word & (d[0].word ^ flip))
	}
	result := make(cells, 0, 2)
	c.masked(d, flip, func(r run) bool {
		result = result.with(r.from, r.word)
		return true
	})
	return result.orNil()
}

func (c cells) anyMasked(d cells, flip uint64) (found bool) {
	if word, fits := c.word(); fits {
		return word&(d[0].word^flip) != 0
	}
	c.masked(d, flip, func(r run) bool {
		found = r.word != 0
		return !found
	})
	return found
}

func (c cells) and(d cells) cells {
	if c == nil || d == nil {
		return nil
	}
	if c.within(d) {
		return c
	}
	return c.mask(d, 0)
}

func (c cells) minus(d cells) cells {
	if c == nil || d == nil {
		return c
	}
	return c.mask(d, math.MaxUint64)
}

func (c cells) or(d cells) cells {
	if c == nil {
		return d
	}
	if d == nil {
		return c
	}
	var result cells
	for i, j, at := 0, 0, 0; at != math.MaxInt; at = min(c.end(i), d.end(j)) {
		i, j = c.seek(i, at), d.seek(j, at)
		result = result.with(at, c[i].word|d[j].word)
	}
	return result
}

func (c cells) meets(d cells) bool { return c != nil && d != nil && c.anyMasked(d, 0) }

func (c cells) within(d cells) bool { return c == nil || d != nil && !c.anyMasked(d, math.MaxUint64) }

func (c cells) equal(d cells) bool { return slices.Equal(c, d) }

func (c cells) has(index int) bool {
	return c != nil && c[c.seek(0, index/wordBits)].word>>(index%wordBits)&1 != 0
}

func (c cells) count() int {
	total := 0
	for i := range len(c) - 1 {
		total += bits.OnesCount64(c[i].word) * (c[i+1].from - c[i].from)
	}
	return total
}

// first returns the lowest cell of a set that is not empty.
func (c cells) first() int {
	r := c[0]
	if r.word == 0 {
		r = c[1]
	}
	return r.from*wordBits + bits.TrailingZeros64(r.word)
}

// appendSpans adds the set's longest spans, in order.
func (c cells) appendSpans(spans []span) []span {
	start := len(spans)
	add := func(low, high int) {
		if last := len(spans) - 1; last >= start && spans[last].high == low {
			spans[last].high = high
		} else {
			spans = append(spans, span{low, high})
		}
	}
	for i, r := range c {
		if r.word == math.MaxUint64 {
			add(r.from*wordBits, c.end(i)*wordBits)
			continue
		}
		for at := r.from; r.word != 0 && at < c.end(i); at++ {
			for word := r.word; word != 0; word &= word + word&-word {
				low := bits.TrailingZeros64(word)
				add(at*wordBits+low, at*wordBits+low+bits.TrailingZeros64(^(word>>low)))
			}
		}
	}
	return spans
}

func (c cells) each() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, s := range c.appendSpans(nil) {
			for index := s.low; index < s.high; index++ {
				if !yield(index) {
					return
				}
			}
		}
	}
}

// fold joins sets in pairs, because taking them in turn would copy the growing result each time.
func fold(sets []cells, join func(cells, cells) cells) cells {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0]
	}
	return join(fold(sets[:len(sets)/2], join), fold(sets[len(sets)/2:], join))
}
