package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gatec/internal/ops/reconcile"
)

// awkwardRows have the edges of each type.
func awkwardRows() (spec string, rows []string) {
	return project("", `columns { k string  b bytes  s string?  n int?  d decimal(38, 10)?  m decimal(12, 2)?  x float?  f bool?  day date?  at timestamp?  y bytes? }
		key k, b include { when true }`), []string{
			"k|\x00|∅|∅|∅|∅|∅|∅|∅|∅|∅",
			"K|\x00||0|0.0000000000|0.00|0|false|1970-01-01|1970-01-01 00:00:00|",
			"k|\xff\x00|NULL|9223372036854775807|9999999999999999999999999999.9999999999|9999999999.99|1e+300|true|9999-12-31|9999-12-31 23:59:59.999999|\x00\xff\\",
			"k |\x00|NA|-9223372036854775808|-9999999999999999999999999999.9999999999|-9999999999.99|-1e-300|true|0001-01-01|0001-01-01 00:00:00|\\x00",
			"||d'or \\N \\ ? \" \t\r\n 😀 é |9007199254740993|0.0000000001|-0.01|0.1|false|1582-10-10|1969-12-31 23:59:59.000001|é",
			"é|a|\\|-1|-1.5000000000|0.10|0.30000000000000004|true|2024-02-29|2024-03-31 01:30:00.500000|\n",
		}
}

// oddStrings are types of source columns that compare or store strings in a way of their own.
// An engine that lacks one gives the nearest that it has.
type oddStrings struct {
	// prepare makes what the types need.
	prepare []string
	// The enum's values are UK, fr, é and de.
	caseBlind, enum, padded, latin1 string
}

func TestEachPair(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		for _, from := range engines {
			s.run(t, "from_"+from.name, func(t *testing.T) {
				if from.only != nil && from != s.engine {
					t.Skip("the source's engine is slow")
				}
				pair, by := site{s.engine, newDatabase(t, from), s.target}, byRun
				if !from.canRun() || !s.canRun() {
					by = byFiles
				}
				spec, rows := awkwardRows()
				pair.rig(t, by).declare(spec).createSource(asNative).has(rows...).
					loads("6 extracted, 6 inserted").hasLive(rows...).loads("6 extracted, 6 unchanged").reconciles(6)
				if from.oddStrings != nil {
					pair.rig(t, by).keepsOddStrings(from.oddStrings)
				}
			})
		}
	})
}

// keepsOddStrings puts each value in each odd column, under keys that differ only in letter case or accent.
func (r *rig) keepsOddStrings(types *oddStrings) {
	names := []string{"blind", "listed", "padded", "western"}
	var columns, excluded, included string
	var rows, live, trapped []string
	for i, name := range names {
		columns += name + " V  "
		excluded += fmt.Sprintf(`when %s in ["uk", "de", "e"] `, name)
		included += fmt.Sprintf(` and %s in ["fr", "é"]`, name)
		r.fields = append(r.fields, field{name, stringType})
		for j, text := range []string{"UK", "fr", "é", "de"} {
			cells := slices.Repeat([]string{"fr"}, len(names))
			cells[i] = text
			rows = append(rows, fmt.Sprintf("%s|%c%d", strings.Join(cells, "|"), []rune("eEéÉ")[j], i))
		}
		trapped, live = append(trapped, rows[4*i]), append(live, rows[4*i+1], rows[4*i+2])
	}
	r.fields = append(r.fields, field{"k", stringType})
	r.declare(project(`domain V string { "uk", "de", "e", "fr", "é" }`,
		fmt.Sprintf("columns { %s k string } key k exclude { %s } include { when true %s }", columns, excluded, included)))
	r.source.exec(r.t, types.prepare...)
	r.source.exec(r.t, fmt.Sprintf("CREATE TABLE %s (blind %s, listed %s, padded %s, western %s, k %[2]s)",
		r.sourceName(), types.caseBlind, types.enum, types.padded, types.latin1))
	r.has(rows...).loads("12 extracted, 8 inserted, 4 trapped").loads("12 extracted, 8 unchanged, 4 trapped").
		hasLive(live...).hasTrapped(trapped...).reconciles(16)
}

// reconciles requires `gatec reconcile`, where it can connect, to account for so many source rows.
func (r *rig) reconciles(rows int64) *rig {
	r.t.Helper()
	if !r.source.canRun() || !r.target.canRun() {
		return r
	}
	report, err := reconcile.Feed(r.t.Context(), r.feed, r.book(), 10)
	must(r.t, err)
	if !report.Agrees || report.Source.Rows != rows || slices.ContainsFunc(report.Measures, func(m reconcile.Measure) bool { return m.Source != m.Target }) {
		var text strings.Builder
		must(r.t, report.WriteText(&text))
		r.t.Errorf("of %d rows, reconcile says:\n%s", rows, &text)
	}
	return r
}
