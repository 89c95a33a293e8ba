package render

import (
	"testing"
	"time"
)

func TestATimeOverItsLimitNeverReadsAsWithinIt(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		time, limit time.Duration
		want        string
	}{
		{4*time.Hour + 40*time.Minute, 4 * time.Hour, "4 hours 40 minutes"},
		{4*time.Hour + 20*time.Second, 4 * time.Hour, "just over 4 hours"},
		{4 * time.Hour, 4 * time.Hour, "4 hours"},
		{90*time.Minute + time.Millisecond, 90 * time.Minute, "just over 90 minutes"},
		{3*day + 59*time.Minute, 3 * day, "just over 3 days"},
		{3*day + 5*time.Hour + time.Minute, 0, "3 days 5 hours"},
		{time.Millisecond, 0, "0 seconds"},
		{-time.Hour, 0, "0 seconds"},
	} {
		if got := SpanAgainst(c.time, c.limit); got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.time, c.limit, got, c.want)
		}
	}
}
