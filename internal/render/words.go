package render

import (
	"fmt"
	"strings"
	"time"
)

// Part is a count of one thing among several.
type Part struct {
	Count int64
	Name  string
}

// Parts lists the counts that are not zero, as in "3 live, 1 trapped".
func Parts(parts ...Part) string {
	var texts []string
	for _, part := range parts {
		if part.Count != 0 {
			texts = append(texts, fmt.Sprintf("%d %s", part.Count, part.Name))
		}
	}
	return strings.Join(texts, ", ")
}

// Span writes a length of time in one unit, rounded down, as in "90 minutes" or "3 days".
func Span(d time.Duration) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if d >= 3*unit.size || d > 0 && d%unit.size == 0 {
			return Count(int(d/unit.size), unit.name)
		}
	}
	return Count(int(max(d, 0)/time.Second), "second")
}

// Count writes a number with its noun, such as "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Shorten cuts text that is wider than a number of characters, and marks the cut.
func Shorten(text string, longest int) string {
	for at := range text {
		if longest--; longest < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
