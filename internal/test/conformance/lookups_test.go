package conformance

import (
	"strings"
	"testing"

	"gatec/internal/run/runner"
)

// ruled is a feed of id, v and n, with some rules.
func ruled(rules string) string {
	return project("", "columns { id int  v string?  n int } key id include { when true }\n"+rules)
}

// runCases runs each case on each engine and route.
func runCases(t *testing.T, cases map[string]func(*rig)) {
	onEachEngine(t, func(t *testing.T, s site) {
		for name, test := range cases {
			s.run(t, name, func(t *testing.T) { s.onEachRoute(t, test) })
		}
	})
}

// settles requires another run to leave every stored row as it is.
func (r *rig) settles() *rig {
	r.t.Helper()
	before := r.contents()
	_, err := r.load(runner.Options{})
	must(r.t, err)
	expectRows(r.t, "after another run, the target", r.contents(), before)
	return r
}

func TestRuleLevels(t *testing.T) {
	runCases(t, map[string]func(*rig){
		"after": func(r *rig) {
			r.declare(ruled(`rule long after present: length(v) > 1 else flag  rule present: v is not null else flag
				rule capital after long: v starts with "A" else quarantine  rule positive: n > 0 else flag`)).createSource(asNative)
			r.has("1|Ab|1", "2|∅|0", "3|a|1", "4|ab|0").loads("4 extracted, 3 inserted, 1 quarantined, 2 flagged").
				hasLive("1|Ab|1", "2|∅|0 [present,positive]", "3|a|1 [long]").hasQuarantined("4|ab|0 [capital,positive]")
			if got := r.history(1)[0].Violations; len(got) != 4 || got["positive"] != 2 || got["long"] != 1 {
				r.t.Errorf("the violations are %v", got)
			}
		},
		"fail": func(r *rig) {
			r.declare(project(`domain V string { "A" }`, `columns { id int  v V  n int } key id include { when v is known } rule positive: n > 0 else fail`))
			r.createSource(asText).has("1|A|1", "2|B|0", "3|A|x").loads("3 extracted, 1 inserted, 1 trapped, 1 quarantined")
			before := r.contents()
			r.has("1|A|2", "41|A|0").fails("rule positive fails for the row with key id = 41")
			expectRows(r.t, "after a failure, the target", r.contents(), before)
			r.has("1|A|2", "41|A|1").loads("2 extracted, 1 inserted, 1 updated").hasTrapped().hasQuarantined()
		},
	})
}

func TestUnique(t *testing.T) {
	const quarantining = "rule one: unique(v) else quarantine  rule positive: n > 0 else quarantine"
	runCases(t, map[string]func(*rig){
		"incumbent": func(r *rig) {
			r.declare(ruled(quarantining)).createSource(asNative).has("1|a|1", "2|A|1", "3|∅|1", "4|∅|1", "5|b|1", "6|b|1").
				loads("6 extracted, 4 inserted, 2 quarantined").hasQuarantined("5|b|1 [one]", "6|b|1 [one]").settles()
			r.has("0|a|1", "1|a|2", "2|a|1", "5|b|1").loads("4 extracted, 1 inserted, 1 updated, 2 quarantined, 1 released, 2 deleted").
				hasLive("1|a|2", "2|A|1 [held]", "5|b|1").settles()
			r.has("0|a|1", "2|A|1", "5|b|1").loads("3 extracted, 1 inserted, 2 unchanged, 2 released, 1 deleted").hasLive("0|a|1", "2|A|1", "5|b|1")
		},
		"swap": func(r *rig) {
			r.declare(ruled(quarantining)).createSource(asNative).has("1|a|1", "2|b|1", "3|c|1").loads("3 extracted, 3 inserted")
			r.has("1|b|1", "2|c|1", "3|a|1").loads("3 extracted, 3 updated").hasLive("1|b|1", "2|c|1", "3|a|1")
			r.has("1|c|1", "2|b|0", "3|a|1").loads("3 extracted, 1 unchanged, 2 quarantined").hasLive("1|b|1 [held]", "2|c|1 [held]", "3|a|1").settles()
		},
		"blocked": func(r *rig) {
			r.declare(ruled(quarantining)).createSource(asNative).has("1|a|1", "2|b|1", "3|c|1", "4|d|1").loads("4 extracted, 4 inserted")
			r.has("1|a|1", "2|a|1", "3|b|1", "4|c|1", "5|d|1").loads("5 extracted, 1 unchanged, 4 quarantined").
				hasLive("1|a|1", "2|b|1 [held]", "3|c|1 [held]", "4|d|1 [held]").settles()
		},
		"flag": func(r *rig) {
			r.declare(ruled("rule one: unique(v, n) else flag")).createSource(asNative).has("1|a|1", "2|a|2").loads("2 extracted, 2 inserted")
			r.has("1|a|1", "2|a|2", "3|a|1", "4|b|1", "5|b|1").loads("5 extracted, 3 inserted, 2 unchanged, 3 flagged").
				hasLive("1|a|1", "2|a|2", "3|a|1 [one]", "4|b|1 [one]", "5|b|1 [one]").settles()
			r.has("2|a|2", "3|a|1", "4|b|1").loads("3 extracted, 3 unchanged, 2 deleted").hasLive("2|a|2", "3|a|1", "4|b|1")
		},
	})
}

// TestUniqueHoldsAndSettles checks, over random histories, what must be true whichever rows `unique` lets in.
func TestUniqueHoldsAndSettles(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		eachSeed(t, setting(t, "GATEC_HISTORIES", s.histories+5)/6, func(t *testing.T, seed uint64) {
			w, routes := newWorld(seed, false), s.routes()
			r := s.rig(t, routes[int(seed)%len(routes)])
			spec := strings.Replace(w.spec(), "rule noted:", "rule one: unique(amount) else quarantine rule noted:", 1)
			r.declare(spec).createSource(w.types)
			w.amounts = strings.Fields("1.00 2.00 3.00 4.00 5.00 6.00 7.00 8.00 9.00 10.00 11.00 12.00 13.00 14.00 15.00 16.00 -1.00")
			var diary strings.Builder
			for range 4 {
				for range 25 {
					w.change()
				}
				_, err := r.fill(w.rows).load(runner.Options{AllowDeletes: true})
				must(t, err)
				diary.WriteString("source:\n" + strings.Join(each(w.rows, show), "\n") + "\nlive:\n" + strings.Join(r.live(), "\n") + "\n")
				holders := map[string]int{}
				for _, cells := range r.read(r.stored().SQL.View()) {
					if holders[cells[amountCell].Text]++; holders[cells[amountCell].Text] > 1 {
						t.Errorf("two live rows have the amount %s", cells[amountCell].Text)
					}
				}
				if r.settles(); t.Failed() {
					t.Fatalf("route %s\n%s%s", r.route, spec, &diary)
				}
			}
		})
	})
}

func TestExists(t *testing.T) {
	const parents = `feed parents { source src: ps  target dst: pt  columns { code string } key code include { when true } }`
	child := func(options string) func(*rig) {
		return func(r *rig) {
			r.declare(project(parents, `columns { id int  v string?  at timestamp } key id modified at include { when true }
				rule known: v is null or exists(v in parents.code) else quarantine `+options)).createSource(asNative)
			parent := r.other(0).createSource(asNative).has("a", "b").loads("2 extracted, 2 inserted")
			r.has("1|a|2024-01-01 00:00:00", "2|A|2024-01-02 00:00:00", "3|∅|2024-01-03 00:00:00", "4|b|2024-01-04 00:00:00").loads("4 extracted, 3 inserted, 1 quarantined")
			parent.has("a", "A").loads("2 extracted, 1 inserted, 1 unchanged, 1 deleted")
			batch, err := r.load(runner.Options{})
			if must(r.t, err); batch.Released != 1 {
				r.t.Errorf("the batch has %s; want 1 released", counts(batch))
			}
			r.hasLive("1|a|2024-01-01 00:00:00", "2|A|2024-01-02 00:00:00", "3|∅|2024-01-03 00:00:00").
				hasQuarantined("4|b|2024-01-04 00:00:00 [known]").settles()
		}
	}
	runCases(t, map[string]func(*rig){"full": child(""), "incremental": child("incremental")})
}
