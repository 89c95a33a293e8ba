package lang

import (
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Source is the text of one file that findings can point into.
type Source struct {
	// Path is the name that messages show, and that opens the file.
	Path string
	Text string

	indexOnce  sync.Once
	lineStarts []int
	// waypoints save counting the characters of a long line from its start.
	waypoints []waypoint
}

type waypoint struct{ offset, column int }

// Position is a place in a Source. Both numbers start at 1, and Column counts characters.
type Position struct {
	Line, Column int
}

// Range is a run of bytes in a Source, End not included. The zero Range points nowhere.
type Range struct {
	Source     *Source
	Start, End int
}

// Span lets a node satisfy an interface by embedding its Range.
func (r Range) Span() Range { return r }

// Text returns the text that r covers.
func (r Range) Text() string { return r.Source.Text[r.Start:r.End] }

// Position returns where r starts.
func (r Range) Position() Position { return r.Source.Position(r.Start) }

// Position converts a byte offset.
func (s *Source) Position(offset int) Position {
	line := s.lineNumber(offset)
	from := waypoint{offset: s.lines()[line-1], column: 1}
	if n := sort.Search(len(s.waypoints), func(i int) bool { return s.waypoints[i].offset > offset }); n > 0 && s.waypoints[n-1].offset > from.offset {
		from = s.waypoints[n-1]
	}
	return Position{Line: line, Column: from.column + utf8.RuneCountInString(s.Text[from.offset:offset])}
}

func (s *Source) lineNumber(offset int) int { return sort.SearchInts(s.lines(), offset+1) }

// Line returns the range of a line, without its line end.
func (s *Source) Line(number int) Range {
	start := s.lines()[number-1]
	text := s.Text[start:]
	if number < len(s.lineStarts) {
		text = s.Text[start : s.lineStarts[number]-1]
	}
	return Range{Source: s, Start: start, End: start + len(strings.TrimSuffix(text, "\r"))}
}

// lines is built on first use, because a clean file never needs it.
func (s *Source) lines() []int {
	s.indexOnce.Do(func() {
		s.lineStarts = []int{0}
		const waypointGap = 1024
		column := 0
		for i, r := range s.Text {
			if column++; r == '\n' {
				s.lineStarts, column = append(s.lineStarts, i+1), 0
			} else if column%waypointGap == 0 {
				s.waypoints = append(s.waypoints, waypoint{i, column})
			}
		}
	})
	return s.lineStarts
}
