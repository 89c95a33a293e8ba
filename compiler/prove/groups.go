package prove

import (
	"math/bits"
	"slices"
)

// group is clauses that are linked by sharing cells of one axis, and the cells that they cover.
type group struct {
	// size counts the clauses.
	size  int
	cells cells
}

// groups sorts the clauses that test an axis into as many groups as have no cell in common, in the order of their cells.
func (s *Space) groups(clauses []*Rows, axis int) []group {
	if _, fits := s.box[axis].word(); fits {
		if groups, allFit := s.groupWords(clauses, axis); allFit {
			return groups
		}
	}
	return s.groupSpans(clauses, axis)
}

// groupWords is groups for tests that each fit one word, as those of most domains do.
func (s *Space) groupWords(clauses []*Rows, axis int) (groups []group, allFit bool) {
	type wordGroup struct {
		size int
		word uint64
	}
	found, spans := make([]wordGroup, 0, wordBits), 0
	for _, clause := range clauses {
		set := clause.on(axis)
		if set == nil {
			continue
		}
		word, fits := set.word()
		if !fits {
			return nil, false
		}
		spans += bits.OnesCount64(word &^ (word << 1))
		joined, apart := wordGroup{1, word}, found[:0]
		for _, g := range found {
			if g.word&word == 0 {
				apart = append(apart, g)
			} else {
				joined = wordGroup{joined.size + g.size, joined.word | g.word}
			}
		}
		found = append(apart, joined)
	}
	s.budget -= spans
	slices.SortFunc(found, func(a, b wordGroup) int { return bits.TrailingZeros64(a.word) - bits.TrailingZeros64(b.word) })
	groups = make([]group, len(found))
	for i, g := range found {
		groups[i] = group{g.size, cellsOfWord(g.word)}
	}
	return groups, true
}

// piece is a span, and the number of the clause or group that has it.
type piece struct {
	span
	owner int
}

func (s *Space) groupSpans(clauses []*Rows, axis int) []group {
	pieces := s.pieces[:0]
	var spans []span
	leader := make([]int, len(clauses))
	for i, clause := range clauses {
		leader[i], spans = i, clause.on(axis).appendSpans(spans[:0])
		for _, span := range spans {
			pieces = append(pieces, piece{span, i})
		}
	}
	s.pieces = pieces
	s.budget -= len(pieces)
	slices.SortFunc(pieces, func(a, b piece) int { return a.low - b.low })
	find := func(i int) int {
		for leader[i] != i {
			i, leader[i] = leader[i], leader[leader[i]]
		}
		return i
	}
	// Overlapping pieces join into stretches, and their clauses under one leader.
	joined := pieces[:0]
	for _, piece := range pieces {
		if last := len(joined) - 1; last >= 0 && piece.low < joined[last].high {
			joined[last].high = max(joined[last].high, piece.high)
			leader[find(piece.owner)] = find(joined[last].owner)
		} else {
			joined = append(joined, piece)
		}
	}
	var stretches [][]span
	number := make([]int, len(clauses))
	for _, piece := range joined {
		first := find(piece.owner)
		if number[first] == 0 {
			stretches = append(stretches, nil)
			number[first] = len(stretches)
		}
		stretches[number[first]-1] = append(stretches[number[first]-1], piece.span)
	}
	groups := make([]group, len(stretches))
	for i, spans := range stretches {
		groups[i].cells = cellsOf(spans...)
	}
	for i := range clauses {
		if n := number[find(i)]; n > 0 {
			groups[n-1].size++
		}
	}
	return groups
}

// covered returns the cells of all of some groups.
func covered(groups []group) cells {
	sets := make([]cells, len(groups))
	for i, g := range groups {
		sets[i] = g.cells
	}
	return fold(sets, cells.or)
}

// groupAt returns a way to find which of some groups holds a set of cells.
func groupAt(groups []group) func(cells) int {
	var pieces []piece
	for i, g := range groups {
		for _, span := range g.cells.appendSpans(nil) {
			pieces = append(pieces, piece{span, i})
		}
	}
	slices.SortFunc(pieces, func(a, b piece) int { return a.low - b.low })
	return func(set cells) int {
		after, _ := slices.BinarySearchFunc(pieces, set.first()+1, func(p piece, cell int) int { return p.low - cell })
		return pieces[after-1].owner
	}
}
