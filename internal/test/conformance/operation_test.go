package conformance

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/ops/held"
	"gatec/internal/run/connector"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// runManaged runs each case through `gatec run` on each engine that it can reach.
func runManaged(t *testing.T, cases map[string]func(*rig)) {
	onEachRunnable(t, func(t *testing.T, s site) {
		for name, test := range cases {
			s.run(t, name, func(t *testing.T) { test(s.rig(t, byRun)) })
		}
	})
}

// loaded gives the rig a target with a live row, a trapped one and a quarantined one.
func (r *rig) loaded() *rig {
	r.t.Helper()
	return r.declare(gated(`"B"`, `"A"`, "n int", "")).createSource(asNative).has("1|A|1", "2|C|1", "3|A|∅").loads("3 extracted, 1 inserted, 1 trapped, 1 quarantined")
}

// keeps requires something to leave every stored row as it is.
func (r *rig) keeps(do func()) *rig {
	r.t.Helper()
	feed, before := r.feed, r.contents()
	do()
	r.feed = feed
	expectRows(r.t, "the target", r.contents(), before)
	return r
}

func (r *rig) hasNoTables() {
	r.t.Helper()
	for _, stored := range r.stored().SQL.Stored() {
		catalog, err := connector.Describe(r.t.Context(), r.target.session, stored.Table)
		if must(r.t, err); catalog.Exists() {
			r.t.Errorf("table %s exists", stored.Table)
		}
	}
}

func (r *rig) loggedFailure(words string) *rig {
	r.t.Helper()
	if last := r.history(1)[0]; last.Status != sqlgen.Failed || !strings.Contains(last.Error, words) {
		r.t.Errorf("the last batch is %s, with the error %q; want a failure with %q", last.Status, last.Error, words)
	}
	return r
}

func TestRefusals(t *testing.T) {
	runManaged(t, map[string]func(*rig){
		"foreign_table": func(r *rig) {
			for _, suffix := range []string{"", "__all", "__trap", "__stage"} {
				r.prefix += "x"
				r.declare(oneColumn("int")).createSource(asNative).has("1|1")
				theirs := compiler.Table{r.feed.Target.Table[0] + suffix}
				r.target.createTable(r.t, theirs, r.fields)
				r.target.insert(r.t, theirs, r.fields, []row{parseRow("7|7")})
				r.fails("gatec did not create it")
				expectRows(r.t, "their table", each(r.read(theirs), show), []string{"7|7"})
			}
		},
		"another_feed": func(r *rig) {
			r.loaded().keeps(func() {
				r.declare(strings.Replace(oneColumn("string"), "feed f", "feed g", 1)).fails("was made for feed f")
			})
		},
		"another_key": func(r *rig) {
			r.loaded().keeps(func() {
				r.declare(strings.Replace(oneColumn("string"), "key id", "key id, v", 1)).fails("was made for key id")
			})
		},
		"newer_format": func(r *rig) {
			r.loaded().target.exec(r.t, "UPDATE gatec_feeds SET format_version = 99 WHERE target = "+r.target.text(r.feed.Target.Table[0]))
			r.keeps(func() { r.has("4|A|1").fails("format version 99") })
		},
		"another_type": func(r *rig) {
			r.loaded().keeps(func() {
				r.declare(gated(`"B"`, `"A"`, "n decimal(5, 2)", "")).fails("column n is stored as").loggedFailure("column n")
			})
		},
		"missing_column": func(r *rig) {
			r.declare(project("", "columns { id int } key id")).createSource(asNative).has("1")
			r.declare(gated(`"B"`, `"A"`, "", "")).fails(`has no column "v"`).hasNoTables()
		},
		"dropped_column": func(r *rig) {
			r.loaded().source.exec(r.t, "ALTER TABLE "+r.sourceName()+" DROP COLUMN v")
			r.keeps(func() { r.fails(`has no column "v"`).loggedFailure(`has no column "v"`) })
		},
	})
}

func TestLoadFileRefusesAnotherKey(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		r := s.rig(t, byFiles).loaded()
		r.keeps(func() {
			r.declare(strings.Replace(gated(`"B"`, `"A"`, "n int", ""), "key id", "key id, n", 1)).fails("another feed or key")
			r.skipsSetup("another feed, key or format version")
		})
	})
}

func TestExtractFileNeedsEachColumn(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s site) {
		r := s.rig(t, byFiles).declare(project("", "columns { id int } key id")).createSource(asNative).has("1")
		output, err := r.source.script(t, textOf(r.declare(oneColumn(`string from "absent"`)).files(), "extract.sql"))
		if err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("the file gave %q and the error %v", output, err)
		}
	})
}

func TestColumnsChange(t *testing.T) {
	spec := func(columns string) string { return gated(`"B"`, `"A"`, columns, "deletes ignore") }
	runManaged(t, map[string]func(*rig){
		"added": func(r *rig) {
			r.declare(spec("n int  note string?")).createSource(asNative).has("1|A|1|x", "2|C|1|y", "3|A|∅|z", "4|A|1|∅")
			r.declare(spec("n int")).loads("4 extracted, 2 inserted, 1 trapped, 1 quarantined")
			r.declare(spec("note string?  n int")).loads("4 extracted, 1 updated, 1 unchanged, 1 trapped, 1 quarantined").
				hasLive("1|A|x|1", "4|A|∅|1").hasTrapped("2|C|y|1").hasQuarantined("3|A|z|∅ [required]").settles()
		},
		"removed": func(r *rig) {
			r.declare(spec("n int")).createSource(asNative).has("1|A|1").loads("1 extracted, 1 inserted")
			r.declare(spec("")).has("1|A|2", "2|A|2").loads("2 extracted, 1 inserted, 1 unchanged")
			view, err := connector.Describe(r.t.Context(), r.target.session, r.stored().SQL.View())
			if _, isShown := view.Find("n"); err != nil || isShown {
				r.t.Errorf("the view still has the column; error %v", err)
			}
			r.declare(spec("n int"))
			expectRows(r.t, "the table of all rows", each(r.read(r.storedTable(sqlgen.RowsRole)), show), []string{"1|A|1", "2|A|∅"})
			r.loads("2 extracted, 2 updated").hasLive("1|A|2", "2|A|2")
		},
		"widened": func(r *rig) {
			r.declare(spec("n int  d decimal(15, 2)  day date")).createSource(asText).
				has("1|A|-9223372036854775808|9999999999999.99|2024-01-02", "2|C|1|0.1|2024-01-02", "3|A|0.5|0.125|2024-01-02 10:00").
				loads("3 extracted, 1 inserted, 1 trapped, 1 quarantined")
			r.declare(spec("n decimal(20, 1)  d decimal(18, 3)  day timestamp")).loads("3 extracted, 1 inserted, 1 unchanged, 1 trapped, 1 released").
				hasLive("1|A|-9223372036854775808.0|9999999999999.990|2024-01-02 00:00:00", "3|A|0.5|0.125|2024-01-02 10:00:00").
				hasTrapped("2|C|1.0|0.100|2024-01-02 00:00:00").settles()
		},
		"options": func(r *rig) {
			r.declare(timed("")).createSource(asNative).has(at("1|A|10:00:00", "2|A|10:00:00")...).loads("2 extracted, 2 inserted")
			r.declare(timed("incremental")).has(at("1|A|10:00:00", "2|A|11:00:00")...).loads("2 extracted, 1 updated, 1 unchanged")
			r.declare(timed("incremental deletes hard")).has(at("1|A|10:00:00")...).loads("1 extracted, 1 unchanged, 1 deleted")
		},
	})
}

func TestDryRun(t *testing.T) {
	dry := runner.Options{DryRun: true}
	runManaged(t, map[string]func(*rig){
		"first": func(r *rig) {
			r.declare(gated(`"B"`, `"A"`, "", "")).createSource(asNative).has("1|A", "2|C").loadsWith(dry, "2 extracted, 1 inserted, 1 trapped").hasNoTables()
		},
		"later": func(r *rig) {
			r.loaded().has("2|A|1", "3|A|1", "4|A|1").keeps(func() {
				r.loadsWith(runner.Options{DryRun: true, AllowDeletes: true}, "3 extracted, 3 inserted, 2 released, 1 deleted")
				r.declare(gated(`"B"`, `"A"`, `n int  again int from "n"`, "")).has("1|A|1").loadsWith(dry, "1 extracted, 1 updated")
			})
			catalog, err := connector.Describe(r.t.Context(), r.target.session, r.storedTable(sqlgen.RowsRole))
			if _, isAdded := catalog.Find("again"); err != nil || isAdded || len(r.history(9)) != 1 {
				r.t.Errorf("a dry run added a column (%v) or a batch; error %v", isAdded, err)
			}
		},
	})
}

// hooks acts in the middle of a run.
type hooks struct{ waiting, reading, loading func() }

func call(hook func()) {
	if hook != nil {
		hook()
	}
}

func (h hooks) Waiting(string)        { call(h.waiting) }
func (h hooks) Reading(string, int64) { call(h.reading) }
func (h hooks) Read(int)              {}
func (h hooks) Loading(string)        { call(h.loading) }
func (h hooks) Finished(string)       {}

func TestFaults(t *testing.T) {
	const recovered = "2 extracted, 1 inserted, 1 updated"
	dropping := func(side func(*rig) *database, when func(func()) hooks) func(*rig) {
		return func(r *rig) {
			if r.target.dropSessions == "" {
				r.t.Skip("the engine cannot end a session")
			}
			r.loaded().has("1|A|2", "4|A|1").keeps(func() {
				if _, err := r.load(runner.Options{Progress: when(func() { side(r).exec(r.t, side(r).dropSessions) })}); err == nil {
					r.t.Error("the run outlived its connection")
				}
			}).loggedFailure("").loadsWith(runner.Options{Patience: time.Minute}, recovered)
		}
	}
	runManaged(t, map[string]func(*rig){
		"interrupt": func(r *rig) {
			r.loaded().has("1|A|2", "4|A|1").keeps(func() {
				ctx, cancel := context.WithCancel(r.t.Context())
				defer cancel()
				runner.Run(ctx, r.project.Feeds, runner.Options{Book: r.book(), Progress: hooks{loading: cancel}}, func(*compiler.Feed, store.Result) {})
			}).loggedFailure("interrupted").loadsWith(runner.Options{Patience: time.Minute}, recovered)
		},
		"target_dropped": dropping(func(r *rig) *database { return r.target }, func(drop func()) hooks { return hooks{loading: drop} }),
		"source_dropped": dropping(func(r *rig) *database { return r.source }, func(drop func()) hooks { return hooks{reading: drop} }),
		"second_run": func(r *rig) {
			var second error
			r.loaded().has("1|A|2", "4|A|1").loadsWith(runner.Options{Progress: hooks{loading: func() { _, second = r.load(runner.Options{}) }}}, recovered)
			if second == nil || !strings.Contains(second.Error(), "another run") || len(r.history(9)) != 2 {
				r.t.Errorf("a second run gave the error %v, and the log has %d batches", second, len(r.history(9)))
			}
		},
		"independent_feeds": func(r *rig) {
			r.declare(project(`feed broken { source src: none  target dst: a  columns { id int } key id include { when true } }
				feed child { source src: s  target dst: b  columns { id int } key id include { when true } rule r: exists(id in broken.id) else flag }`,
				"columns { id int } key id include { when true }")).createSource(asNative).has("1")
			errs := map[string]string{}
			runner.Run(r.t.Context(), r.project.Feeds, runner.Options{Book: r.book()}, func(feed *compiler.Feed, result store.Result) { errs[feed.Name] = result.Error })
			if !strings.Contains(errs["broken"], "has no table") || !strings.Contains(errs["child"], "depends on feed broken") || errs["f"] != "" {
				r.t.Errorf("the errors are %q", errs)
			}
			r.hasLive("1")
		},
	})
}

func heldRows(t *testing.T, target *store.Target, place sqlgen.Place) (rows []held.Row) {
	t.Helper()
	must(t, held.Each(t.Context(), target, place, sqlgen.Choice{})(func(row held.Row) error {
		rows = append(rows, row)
		return nil
	}))
	return rows
}

func TestListingAndDiscarding(t *testing.T) {
	onEachRunnable(t, func(t *testing.T, s site) {
		r := s.rig(t, byRun).declare(gated(`"B"`, `"A"`, "n int", "deletes ignore rule positive: n > 0 else quarantine")).createSource(asText)
		if _, err := store.OpenTarget(t.Context(), r.feed, r.book()); !errors.Is(err, store.ErrNeverRun) {
			t.Errorf("before the first run, the error is %v", err)
		}
		r.has("1|A|1", "2|A|1").loads("2 extracted, 2 inserted")
		r.has("1|A |1", "2|A|0", "3|A |1", "4|a|1", "5|A|x", "∅|A|1").loads("6 extracted, 3 trapped, 3 quarantined")
		list := func(place sqlgen.Place) []string {
			return each(heldRows(t, r.stored(), place), func(row held.Row) string { return row.Key.String() + "; " + row.Values.String() + "; " + row.Why })
		}
		expectRows(t, "the list of the trap", list(sqlgen.Trap), []string{
			`id = 1; v = "A "; not in domain V`, `id = 3; v = "A "; not in domain V`, `id = 4; v = "a"; not in domain V`,
		})
		expectRows(t, "the list of the quarantine", list(sqlgen.Quarantine), []string{
			`id = 2; n = 0; needs n > 0`, `id = 5; n = "x"; n does not fit int`, `id = null; id = null; id is null`,
		})
		discard := func(place sqlgen.Place, choice sqlgen.Choice, want int64) {
			listing, err := held.Discard(t.Context(), r.stored(), place, choice)
			if must(t, err); listing.Discarded != want || r.history(1)[0].Mode != sqlgen.DiscardMode {
				t.Errorf("%d rows left the %s; want %d, in a batch of their own", listing.Discarded, place, want)
			}
		}
		discard(sqlgen.Trap, sqlgen.Choice{Values: []sqlgen.ColumnValue{{Column: r.feed.Columns[1], Value: value.Of("A ")}}}, 2)
		discard(sqlgen.Quarantine, sqlgen.Choice{Rule: "positive"}, 1)
		discard(sqlgen.Quarantine, sqlgen.Choice{Values: []sqlgen.ColumnValue{{Column: r.feed.Columns[2], Value: r.feed.Columns[2].Type.Read("x")}}}, 1)
		r.has().loads("").hasLive("1|A|1", "2|A|1").hasTrapped("4|a|1").hasQuarantined("∅|A|1 [required]")
	})
}
