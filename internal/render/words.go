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

// Span writes a length of time in one or two units, rounded down, as in "90 minutes" or "4 hours 40 minutes".
func Span(d time.Duration) string {
	names := []string{"day", "hour", "minute", "second"}
	sizes := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	for i, size := range sizes[:len(sizes)-1] {
		next := sizes[i+1]
		switch whole, rest := int(d/size), int(d%size/next); {
		case whole <= 0:
		case rest == 0:
			return Count(whole, names[i])
		case whole < 3 && d%next == 0:
			return Count(int(d/next), names[i+1])
		default:
			return Count(whole, names[i]) + " " + Count(rest, names[i+1])
		}
	}
	return Count(int(max(d, 0)/time.Second), "second")
}

// SpanAgainst is Span for a time that is shown beside a limit. One that is over the limit never reads as equal to it.
func SpanAgainst(d, limit time.Duration) string {
	if limit > 0 && d > limit && d.Truncate(unitOf(d)) <= limit {
		return "just over " + Span(limit)
	}
	return Span(d)
}

// unitOf is the smallest unit that Span has for a time.
func unitOf(d time.Duration) time.Duration {
	switch {
	case d >= 24*time.Hour:
		return time.Hour
	case d >= time.Hour:
		return time.Minute
	default:
		return time.Second
	}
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
