package status

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gatec/internal/ops/alert"
	"gatec/sqlgen"
)

// gauges gathers samples by metric, because the text format wants those of each together.
type gauges struct {
	order   []string
	samples map[string]*strings.Builder
	escape  *strings.Replacer
}

// set takes labels as a name, a value, a name, and so on.
func (g *gauges) set(name, help string, number float64, labels ...string) {
	text := g.samples[name]
	if text == nil {
		text = &strings.Builder{}
		g.order, g.samples[name] = append(g.order, name), text
		fmt.Fprintf(text, "# HELP gatec_%s %s\n# TYPE gatec_%[1]s gauge\n", name, help)
	}
	var pairs []string
	for pair := range slices.Chunk(labels, 2) {
		pairs = append(pairs, pair[0]+`="`+g.escape.Replace(strings.ToValidUTF8(pair[1], "\uFFFD"))+`"`)
	}
	fmt.Fprintf(text, "gatec_%s{%s} %s\n", name, strings.Join(pairs, ","), strconv.FormatFloat(number, 'f', -1, 64))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// WritePrometheus writes gauges in Prometheus's text format. An unreadable feed has only gatec_up.
func WritePrometheus(w io.Writer, feeds []Feed, unreadable []string) error {
	g := gauges{samples: map[string]*strings.Builder{}, escape: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)}
	const upHelp = "Whether the feed's state could be read."
	for _, name := range unreadable {
		g.set("up", upHelp, 0, "feed", name)
	}
	for _, f := range feeds {
		g.set("up", upHelp, 1, "feed", f.Feed)
		g.addState(f)
		g.addChangeLog(f.Feed, f.ChangeLog)
		if f.LastLoad != nil {
			g.addLoad(f.Feed, *f.LastLoad)
		}
	}
	for _, name := range g.order {
		if _, err := io.WriteString(w, g.samples[name].String()); err != nil {
			return err
		}
	}
	return nil
}

func (g *gauges) addState(f Feed) {
	g.set("needs_attention", "Whether anything needs a person.", oneIf(len(f.Problems) > 0), "feed", f.Feed)
	for _, kind := range append(alert.Kinds(), alert.Failure, alert.Overdue, alert.Log) {
		has := slices.ContainsFunc(f.Problems, func(a alert.Alert) bool { return a.Kind == kind })
		g.set("problem", "Whether the feed has a problem of this kind.", oneIf(has), "feed", f.Feed, "kind", string(kind))
	}
	g.set("live_rows", "Rows that are live.", float64(f.Live), "feed", f.Feed)
	for i, h := range []Held{f.Trap, f.Quarantine} {
		place := string([]sqlgen.Place{sqlgen.Trap, sqlgen.Quarantine}[i])
		g.set("held_rows", "Rows that are held.", float64(h.Rows), "feed", f.Feed, "place", place)
		g.set("held_age_seconds", "How long the oldest held row has waited.", float64(h.AgeSeconds), "feed", f.Feed, "place", place)
	}
	g.set("dropped_columns", "Columns that have left the spec, and are still stored.", float64(len(f.DroppedColumns)), "feed", f.Feed)
	if f.SLASeconds > 0 {
		g.set("sla_seconds", "The longest allowed delay from a change to its load.", f.SLASeconds, "feed", f.Feed)
	}
}

func (g *gauges) addLoad(feed string, b Batch) {
	g.set("last_load_timestamp_seconds", "When the last batch committed.", float64(b.FinishedAt.Unix()), "feed", feed)
	g.set("last_load_duration_seconds", "How long that batch ran.", b.FinishedAt.Sub(b.StartedAt).Seconds(), "feed", feed)
	g.set("last_load_delay_seconds", "The longest that a change in that batch took to load.", b.DelaySeconds, "feed", feed)
	for _, part := range b.Parts() {
		g.set("last_load_rows", "The counts of that batch.", float64(part.Count), "feed", feed, "count", part.Name)
	}
}
