package lang

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a slip for, if any is close enough.
// Letter case and outer spaces count for nothing. Of two that are as close, the smaller wins.
func Nearest(word string, candidates iter.Seq[string]) (nearest string, found bool) {
	const longest = 200
	fold := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	if word = fold(word); len(word) > longest {
		return "", false
	}
	best := min((len(word)+2)/3, len(word)-1, 3)
	for candidate := range candidates {
		folded := fold(candidate)
		if max(len(folded)-len(word), len(word)-len(folded)) > best+1 {
			continue
		}
		distance := levenshtein.ComputeDistance(word, folded)
		if distance == 2 && swapped(word, folded) {
			distance = 1
		}
		if distance < best || distance == best && (!found || candidate < nearest) {
			nearest, found, best = candidate, true, distance
		}
	}
	return nearest, found
}

// swapped reports whether two neighbouring letters changed places, which is one slip and not two.
func swapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
