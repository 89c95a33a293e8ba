package csvfile

import (
	"slices"
	"strings"
)

// guessHeader finds the header among the first lines of a file whose columns are not known.
func guessHeader(file string, lines []header) (header, error) {
	at := likeliest(lines)
	best := lines[at]
	isYear := func(name string) bool {
		digits, rest := cutDigits(strings.TrimSpace(name))
		return rest == "" && len(digits) == len("YYYY") && digits >= "19" && digits < "22"
	}
	hasValue := slices.ContainsFunc(best.names, func(name string) bool { return isFigure(name) && !isYear(name) })
	isAlike := func(a, b string) bool { return sortOf(a) == sortOf(b) || sortOf(a) == blank || sortOf(b) == blank }
	next := lines[min(at+1, len(lines)-1)].names
	shared := min(len(best.names), len(next))
	if hasValue && slices.EqualFunc(best.names[:shared], next[:shared], isAlike) {
		return header{}, newError(file, best.line, "this line looks like a row of data, and no header is above it").
			advise(Malformed, "add a first line that names the columns")
	}
	return best, nil
}

// likeliest picks the first of the widest lines that head a table. A preamble of labels and values may be as wide,
// and so may a row that groups the columns; a later line then shows itself to be the header.
func likeliest(lines []header) int {
	best := -1
	for i, line := range lines {
		switch {
		case !headsTable(lines, i):
		case best < 0:
			best = i
		case len(line.names) > len(lines[best].names):
			if !slices.ContainsFunc(line.names, isFigure) || len(lines[best].names) == 1 || line.followsGap {
				best = i
			}
		case len(line.names) == len(lines[best].names) && supersedes(lines[best:], i-best):
			best = i
		}
	}
	return max(best, 0)
}

// headsTable reports whether at least half of the lines after one have its delimiter and as many fields.
func headsTable(lines []header, at int) bool {
	line, following := lines[at], lines[at+1:]
	if len(following) == 0 {
		return at == 0 || line.followsGap || len(lines[at-1].names) == 1
	}
	alike := 0
	for _, next := range following {
		if next.delimiter == line.delimiter && next.width >= len(line.names) {
			alike++
		}
	}
	return 2*alike >= len(following)
}

// supersedes reports whether the line at a place is a better header than the first, which is as wide.
func supersedes(lines []header, at int) bool {
	line := lines[at]
	if slices.ContainsFunc(line.names, func(name string) bool { return sortOf(name) != words || isLabel(name) }) {
		return false
	}
	blanks := 0
	for _, name := range lines[0].names {
		if sortOf(name) == blank {
			blanks++
		}
	}
	groupsColumns := at == 1 && blanks >= 2
	headsFigures := at+1 < len(lines) && slices.ContainsFunc(lines[at+1].names, isFigure)
	return groupsColumns || isLabel(lines[at-1].names[0]) || line.followsGap && headsFigures
}
