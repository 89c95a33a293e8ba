package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

func printHeading(out io.Writer, s settings) {
	processor := runtime.GOARCH
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
			processor = string(model[1])
		}
	}
	fmt.Fprintf(out, "Whole processes, median of %d or more runs, seed %d; %d cores of %s, %s, %s.\n\n",
		s.runs, s.seed, runtime.NumCPU(), processor, runtime.GOOS, runtime.Version())
	fmt.Fprintln(out, "| case | work | gatec | peak memory | peer | peer's time | peer's memory | ratio | goal |")
	fmt.Fprintln(out, "|---|---|--:|--:|---|--:|--:|--:|---|")
}

func printRow(out io.Writer, c benchCase, r result, err error) {
	var cells [9]string
	cells[0] = c.name
	switch {
	case errors.Is(err, errMissing):
		cells[1] = "not run: " + err.Error()
	case err != nil:
		cells[1] = "**failed**"
	default:
		copy(cells[1:], []string{r.work, r.gatec.speed(), megabytes(r.gatec.peak)})
		copy(cells[4:], peerCells(c.goal, r))
	}
	fmt.Fprintf(out, "| %s |\n", strings.Join(cells[:], " | "))
}

func peerCells(goal float64, r result) []string {
	if r.peer.absent != nil {
		return []string{r.peer.absent.Error()}
	}
	if len(r.peer.times) == 0 {
		return nil
	}
	ratio := r.peer.median().Seconds() / r.gatec.median().Seconds()
	cells := []string{r.peerName, r.peer.speed(), megabytes(r.peer.peak), fmt.Sprintf("%.2fx", ratio)}
	switch {
	case goal == 0:
		return cells
	case ratio >= goal:
		return append(cells, fmt.Sprintf("%gx, met", goal))
	default:
		return append(cells, fmt.Sprintf("%gx, **missed**", goal))
	}
}

func (t tally) speed() string {
	if t.rows == 0 {
		return seconds(t.median())
	}
	return seconds(t.median()) + ", " + count(int(float64(t.rows)/t.median().Seconds()/100)*100, "row") + "/s"
}

func seconds(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func megabytes(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

// count spells a number of things, as in "1,000 feeds".
func count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}
