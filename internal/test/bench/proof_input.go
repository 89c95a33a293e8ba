package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// proofShape describes one feed that is in sync: the leaves of a random decision tree, dealt out to its halves.
type proofShape struct {
	// clauses is the number of leaves for each half.
	clauses, columns, values int
	// ranges splits int columns at thresholds, where otherwise a domain's values are split into lists.
	ranges bool
	// nested writes each half as one predicate in the form of the tree. It needs ranges.
	nested bool
}

// formula is one predicate in gatec's language and in z3's.
type formula struct{ gate, smt string }

// halves holds the exclude half's clauses, then the include half's.
type halves [2][]formula

func join(operator string, terms ...formula) formula {
	if len(terms) == 0 {
		empty := fmt.Sprint(operator == "and")
		return formula{empty, empty}
	}
	gate, smt := make([]string, len(terms)), make([]string, len(terms))
	for i, term := range terms {
		gate[i], smt[i] = term.gate, term.smt
	}
	return formula{strings.Join(gate, " "+operator+" "), "(" + operator + " " + strings.Join(smt, " ") + ")"}
}

func (f formula) grouped() formula { return formula{"(" + f.gate + ")", f.smt} }

func (f formula) negated() formula { return formula{"not (" + f.gate + ")", "(not " + f.smt + ")"} }

func compare(column int, operator string, bound int) formula {
	return formula{fmt.Sprintf("c%d %s %d", column, operator, bound), fmt.Sprintf("(%s c%d %d)", operator, column, bound)}
}

// node is a part of the space of rows.
type node struct {
	// parts holds, for each column that has been split, the values left or else the two ends of a range.
	parts [][]int
	// below is true of the rows of the first child.
	below    formula
	children []*node
	// side is a leaf's half.
	side int
}

// halves returns the feed, and the same with one leaf in neither half.
func (s proofShape) halves(random *rand.Rand) (sound, faulty halves) {
	root := &node{parts: make([][]int, s.columns)}
	leaves := []*node{root}
	for len(leaves) < 2*s.clauses {
		i := random.IntN(len(leaves))
		if leaf := leaves[i]; s.split(leaf, random.IntN(s.columns), random) {
			leaves[i] = leaf.children[0]
			leaves = append(leaves, leaf.children[1])
		}
	}
	random.Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	for i, leaf := range leaves {
		leaf.side = i / s.clauses
	}
	deal := func() (both halves) {
		for side := range both {
			if s.nested {
				both[side] = root.predicate(side, random)
				continue
			}
			for _, leaf := range leaves {
				if leaf.side == side {
					both[side] = append(both[side], s.clause(leaf))
				}
			}
		}
		return both
	}
	sound = deal()
	leaves[0].side = -1
	return sound, deal()
}

func (s proofShape) split(leaf *node, column int, random *rand.Rand) bool {
	var parts [2][]int
	if current := slices.Clone(leaf.parts[column]); s.ranges {
		if current == nil {
			current = []int{0, s.values}
		}
		if current[1]-current[0] < 2 {
			return false
		}
		at := current[0] + 1 + random.IntN(current[1]-current[0]-1)
		parts, leaf.below = [2][]int{{current[0], at}, {at, current[1]}}, compare(column, "<", at)
	} else {
		if current == nil {
			current = random.Perm(s.values)
		}
		if len(current) < 2 {
			return false
		}
		random.Shuffle(len(current), func(i, j int) { current[i], current[j] = current[j], current[i] })
		at := 1 + random.IntN(len(current)-1)
		parts = [2][]int{current[:at], current[at:]}
	}
	for _, part := range parts {
		child := &node{parts: slices.Clone(leaf.parts)}
		child.parts[column] = part
		leaf.children = append(leaf.children, child)
	}
	return true
}

func (s proofShape) clause(leaf *node) formula {
	var tests []formula
	for column, part := range leaf.parts {
		switch {
		case part == nil:
		case s.ranges: // The outermost ranges are open, so that every int is covered.
			if part[0] > 0 {
				tests = append(tests, compare(column, ">=", part[0]))
			}
			if part[1] < s.values {
				tests = append(tests, compare(column, "<", part[1]))
			}
		default:
			var members []formula
			for _, v := range part {
				members = append(members, formula{fmt.Sprintf(`"v%d"`, v), fmt.Sprintf("(= c%d v%[1]d_%d)", column, v)})
			}
			either := join("or", members...)
			tests = append(tests, formula{fmt.Sprintf("c%d in [%s]", column, strings.ReplaceAll(either.gate, " or ", ", ")), either.smt})
		}
	}
	return join("and", tests...)
}

// predicate matches the leaves of one side under an inner node. It is empty if there are none.
// De Morgan's law is applied at random, so that the halves do not mirror each other.
func (n *node) predicate(side int, random *rand.Rand) []formula {
	var branches []formula
	for i, child := range n.children {
		test := []formula{n.below, n.below.negated()}[i]
		if child.children == nil && child.side == side {
			branches = append(branches, test)
		}
		for _, inner := range child.predicate(side, random) {
			if random.IntN(2) == 0 {
				branches = append(branches, join("and", test, inner.grouped()))
			} else {
				branches = append(branches, join("or", test.negated(), inner.negated()).negated())
			}
		}
	}
	if len(branches) == 0 {
		return nil
	}
	return []formula{join("or", branches...)}
}
