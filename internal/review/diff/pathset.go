package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// pathSet is one path, or all those with a prefix. It ignores letter case and Unicode form, as some file systems do.
type pathSet struct {
	prefix string
	rest   pathRest
	// tail is the last name in the prefix. It alone identifies a path outside the project,
	// since nothing says where the project is deployed.
	tail      string
	isOutside bool
}

// pathRest is what may follow the prefix of a pathSet.
type pathRest uint8

const (
	nothing pathRest = iota
	// placeholder is {batch} or {date}, which both start with a digit, and then anything.
	placeholder
	anything
)

// pathSet takes a path from the root, and then some text that is no whole name.
func (t *tree) pathSet(fromRoot, suffix string, rest pathRest) pathSet {
	fold := func(text string) string { return strings.ToLower(norm.NFC.String(filepath.ToSlash(text))) }
	prefix := fold(strings.TrimSuffix(t.absolute(fromRoot), string(filepath.Separator)) + suffix)
	if fixed, _, expands := strings.Cut(fromRoot, "{"); expands {
		prefix, rest = strings.TrimSuffix(fold(t.absolute(fixed+"0")), "0"), placeholder
	}
	set := pathSet{prefix: prefix, rest: rest, isOutside: !filepath.IsLocal(fromRoot)}
	if set.isOutside || prefix != fold(t.realRoot)+"/" {
		set.tail = prefix[strings.LastIndex(strings.TrimSuffix(prefix, "/"), "/")+1:]
	}
	return set
}

func (a pathSet) meets(b pathSet) bool {
	if startAlike(a.prefix, a.rest, b.prefix, b.rest) {
		return true
	}
	return (a.isOutside || b.isOutside) && (a.endsWithin(b) || b.endsWithin(a))
}

// endsWithin reports whether a's tail meets b from one of b's names on.
func (a pathSet) endsWithin(b pathSet) bool {
	for ending, more := b.prefix, true; more && ending != ""; _, ending, more = strings.Cut(ending, "/") {
		if startAlike(a.tail, a.rest, ending, b.rest) {
			return true
		}
	}
	return false
}

func startAlike(a string, afterA pathRest, b string, afterB pathRest) bool {
	if len(a) > len(b) {
		a, afterA, b = b, afterB, a
	}
	extra, hasPrefix := strings.CutPrefix(b, a)
	return hasPrefix && (extra == "" || afterA == anything || afterA == placeholder && '0' <= extra[0] && extra[0] <= '9')
}

func anyMeet(these, those []pathSet) bool {
	return slices.ContainsFunc(these, func(set pathSet) bool { return slices.ContainsFunc(those, set.meets) })
}
