package csvfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxTitleLines is how many lines that are not empty may stand above the header.
const maxTitleLines = 50

// header is a line that, split at one delimiter, may be the header.
type header struct {
	line      int
	delimiter string
	// names leaves out empty fields at the end, which width counts.
	names []string
	width int
	// places holds the field of each wanted column, or -1.
	places []int
	// missing names the wanted columns that the line lacks, and unclear is set if it has one of them twice.
	missing []string
	unclear string
}

// findHeader leaves in after the first line that holds every wanted name, with the delimiter that makes it do so.
func findHeader(in *scanner, columns []Column) (header, error) {
	delimiters, err := possibleDelimiters(in)
	if err != nil {
		return header{}, err
	}
	var seen []header
	var previous header
	var unreadable error
	for titles := 0; titles <= maxTitleLines; in.skipLine() {
		best, err := bestSplit(in, delimiters, columns, previous)
		if errors.Is(err, io.EOF) {
			break
		} else if isReadFailure(err) {
			return header{}, err
		}
		if err == nil && len(best.names) == 0 {
			continue
		}
		titles++
		if err != nil {
			unreadable = cmp.Or(unreadable, err)
		} else if len(columns) > 0 && len(best.missing) == 0 {
			return best, acceptHeader(in, best)
		} else {
			seen, previous = append(seen, best), best
		}
	}
	if len(seen) == 0 {
		return header{}, cmp.Or[error](unreadable, &Error{File: in.name, Line: 1, Message: "the file is empty; it needs a header row"})
	}
	best := likeliest(seen)
	if len(columns) == 0 {
		return best, nil
	}
	if unreadable != nil && len(best.missing) == len(columns) {
		return header{}, unreadable
	}
	return header{}, &Error{File: in.name, Line: best.line, Message: fmt.Sprintf(
		"the header has no column %s; its columns are %s", quoteAll(best.missing), quoteAll(best.names))}
}

// possibleDelimiters also passes the `sep=` line with which a file tells a spreadsheet its delimiter.
func possibleDelimiters(in *scanner) ([]string, error) {
	declared := in.delimiter
	if err := in.fill(); err != nil {
		return nil, err
	}
	if end := strings.IndexAny(in.rest, "\r\n"); end >= 0 {
		first := strings.ToLower(strings.Trim(in.rest[:end], `"`))
		if after, ok := strings.CutPrefix(first, "sep="); ok && after != "" && strings.Contains(",;\t|:^~ ", after[:1]) {
			declared = cmp.Or(declared, after[:1])
			in.skipLine()
		}
	}
	if declared != "" {
		return []string{declared}, nil
	}
	return []string{",", ";", "\t", "|"}, nil
}

// bestSplit tries each delimiter on the next line. It fails only if they all do.
func bestSplit(in *scanner, delimiters []string, columns []Column, previous header) (header, error) {
	var splits []header
	var failure error
	for _, delimiter := range delimiters {
		in.useDelimiter(delimiter)
		err := in.peek()
		if isReadFailure(err) {
			return header{}, err
		}
		if err == nil && (!utf8.ValidString(in.record) || strings.ContainsRune(in.record, 0)) {
			err = in.encodingError()
		}
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		split := header{line: in.line, delimiter: delimiter, width: len(in.fields)}
		for _, f := range in.fields[:filledWidth(in.fields)] {
			split.names = append(split.names, f.text)
		}
		if len(split.names) == 0 {
			return split, nil
		}
		split.match(columns)
		splits = append(splits, split)
	}
	if len(splits) == 0 {
		return header{}, failure
	}
	// A split like that of the line above counts for more than a wide one: values may hold other delimiters.
	merit := func(h header) int {
		if h.width > 1 && h.width == previous.width && h.delimiter == previous.delimiter {
			return maxFields
		}
		return h.width
	}
	return slices.MinFunc(splits, func(a, b header) int {
		return cmp.Or(cmp.Compare(len(a.missing), len(b.missing)), cmp.Compare(merit(b), merit(a)))
	}), nil
}

func acceptHeader(in *scanner, found header) error {
	if found.unclear != "" {
		return &Error{File: in.name, Line: found.line, Message: found.unclear}
	}
	in.useDelimiter(found.delimiter)
	if err := in.scan(); err != nil {
		return err
	}
	// In a file typed as "a, b, c", header and first row alike, the space belongs to the delimiter.
	isSpaced := func() bool { return strings.Count(in.record, found.delimiter+" ") >= len(found.names)-1 }
	if len(found.names) > 1 && isSpaced() {
		err := in.peek()
		if isReadFailure(err) && !errors.Is(err, io.EOF) {
			return err
		}
		in.spaced = err == nil && isSpaced() && len(in.fields) > 1 && !in.fields[1].quoted && strings.HasPrefix(in.fields[1].text, " ")
	}
	return nil
}

// isReadFailure tells a file that cannot be read from a line that cannot be split, which may be a title.
func isReadFailure(err error) bool {
	_, inContent := errors.AsType[*Error](err)
	return err != nil && !inContent
}

// match prefers a name spelled exactly to one that differs in letter case or padding.
func (h *header) match(columns []Column) {
	fold := func(name string) string { return strings.ToLower(strings.Trim(strings.TrimSpace(name), `"`)) }
	wanted := make(map[string]bool, len(columns))
	for _, column := range columns {
		wanted[column.Name] = true
	}
	exact, loose := map[string][]int{}, map[string][]int{}
	for place, name := range h.names {
		if wanted[name] {
			exact[name] = append(exact[name], place)
		} else {
			loose[fold(name)] = append(loose[fold(name)], place)
		}
	}
	for _, column := range columns {
		places := exact[column.Name]
		if places == nil {
			places = loose[fold(column.Name)]
		}
		if places == nil {
			h.places, h.missing = append(h.places, -1), append(h.missing, column.Name)
			continue
		}
		if len(places) > 1 && h.unclear == "" {
			h.unclear = fmt.Sprintf("column %q could be field %d (%q) or field %d (%q) of the header; rename one of them",
				column.Name, places[0]+1, h.names[places[0]], places[1]+1, h.names[places[1]])
		}
		h.places = append(h.places, places[0])
	}
}

// likeliest is the line with the most wanted names or, among equals, the first that is as wide as the line after it.
func likeliest(lines []header) header {
	fewestMissing := len(slices.MinFunc(lines, func(a, b header) int { return cmp.Compare(len(a.missing), len(b.missing)) }).missing)
	first := slices.IndexFunc(lines, func(h header) bool { return len(h.missing) == fewestMissing })
	for i, line := range lines {
		next := lines[min(i+1, len(lines)-1)]
		if len(line.missing) == fewestMissing && len(line.names) > 1 && len(next.names) <= len(line.names) && len(line.names) <= next.width {
			return line
		}
	}
	return lines[first]
}

func quoteAll(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.64q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
