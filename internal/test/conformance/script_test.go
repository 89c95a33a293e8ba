package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/internal/test/testdb"
	"gatec/sqlgen"
	"gatec/sqlgen/shell"
)

// scriptURL is how run.sh reaches a database, and the program that it needs.
func (db *database) scriptURL(t *testing.T) (url, program string) {
	switch db.name {
	case "duckdb":
		session, _ := duckdbSessions.Load(db.url)
		session.(*duckdbSession).letGo(t)
		return "duckdb:" + db.url, "duckdb"
	case "mariadb":
		return strings.Replace(db.url, "mysql:", "mariadb:", 1), "mariadb"
	default:
		return db.url, strings.NewReplacer("postgres", "psql", "sqlite", "sqlite3").Replace(db.name)
	}
}

// build writes the feed's folder, under a name that a careless script would split or expand.
func (r *rig) build() (dir string) {
	r.t.Helper()
	dir = filepath.Join(r.t.TempDir(), "it's $a folder")
	must(r.t, os.Mkdir(dir, 0o700))
	files := r.files()
	for _, file := range append(files, sqlgen.File{Name: shell.Name, Text: shell.Script(r.feed, r.source.sql(), r.target.sql())}) {
		must(r.t, os.WriteFile(filepath.Join(dir, file.Name), []byte(file.Text), 0o600))
	}
	return dir
}

func (r *rig) scriptCommand(dir string, flags ...string) *exec.Cmd {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", append([]string{filepath.Join(dir, shell.Name)}, flags...)...)
	path := os.Getenv("PATH")
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	for variable, db := range map[string]*database{"GATEC_SOURCE": r.source, "GATEC_TARGET": r.target} {
		url, program := db.scriptURL(r.t)
		path += string(os.PathListSeparator) + filepath.Dir(testdb.Program(r.t, program))
		cmd.Env = append(cmd.Env, variable+"="+url)
	}
	cmd.Env = append(cmd.Env, "PATH="+path)
	return cmd
}

func (r *rig) loadByScript(options runner.Options) (store.Batch, error) {
	r.t.Helper()
	var flags []string
	for flag, isGiven := range map[string]bool{
		"--full": options.Full, "--allow-deletes": options.AllowDeletes, "--accept-stale": options.AcceptStale,
		"--allow-held": options.AllowHeld, "--accept-source": options.AcceptSource,
	} {
		if isGiven {
			flags = append(flags, flag)
		}
	}
	dir := r.build()
	cmd := r.scriptCommand(dir, flags...)
	output, err := cmd.CombinedOutput()
	if left := glob(r.t, dir, "gatec.*"); len(left) > 0 {
		r.t.Errorf("run.sh has left %q", left)
	}
	if err != nil {
		if cmd.ProcessState.ExitCode() != 2 {
			r.t.Errorf("run.sh failed with %v, and not status 2", err)
		}
		return store.Batch{}, fmt.Errorf("%w: %s", err, output)
	}
	batch := r.history(1)[0]
	if want := fmt.Sprintf("%s: batch %d: %s\n", r.feed.Name, batch.Number, batch.Counts()); withoutCommas(string(output)) != withoutCommas(want) {
		r.t.Errorf("run.sh printed %q; want %q", output, want)
	}
	return batch, nil
}

func withoutCommas(text string) string { return strings.ReplaceAll(text, ",", "") }

// onEachShell is onEachEngine for those that run.sh can drive.
func onEachShell(t *testing.T, test func(*testing.T, site)) {
	onEachEngine(t, func(t *testing.T, s site) {
		if s.shell == nil {
			t.Skip("run.sh cannot drive the engine")
		}
		test(t, s)
	})
}

// builtRoute pins the source if it can be.
func (s site) builtRoute() route {
	if s.source.canRun() && !s.source.sql().Capabilities().Untyped {
		return byPinned
	}
	return byFiles
}

const (
	everyRow     = "columns { id int  v int } key id include { when true }"
	guardRefuses = "the batch would retire"
)

func TestScriptTakesEachPair(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		for _, from := range engines {
			if from.shell == nil {
				continue
			}
			s.run(t, "from_"+from.name, func(t *testing.T) {
				pair := site{s.engine, newDatabase(t, from), s.target}
				spec, rows := awkwardRows()
				pair.rig(t, pair.builtRoute()).declare(spec).createSource(asNative).has(rows...).
					loads("6 extracted, 6 inserted").hasLive(rows...)
				if from.name != "sqlite" && s.name != "sqlite" {
					return
				}
				// Each engine spells these keys its own way, and only the excluded one that is stored may be retired.
				const kept, later = "0.50|true|2024-01-01 00:00:00.500000|", "100.00|false|2024-01-01 00:00:00|"
				pair.rig(t, byFiles).declare(project(`domain V string { "in", "out" }`, `
					columns { d decimal(12, 2)  b bool  at timestamp  v V } key d, b, at  deletes ignore
					exclude { when v == "out" } include { when v == "in" }`)).createSource(asNative).
					has(kept+"in", later+"in", "-0.50|true|2024-01-01 00:00:00|in", "0.00|true|2024-01-01 00:00:00|in").
					loads("4 extracted, 4 inserted").
					has(later+"out", "-0.50|true|2024-01-01 00:00:00|out", "0.00|true|2024-01-01 00:00:00|out", "5.00|true|2024-01-01 00:00:00|out").
					loads("3 deleted").hasLive(kept + "in")
			})
		}
	})
}

func TestScriptWithinOneDatabase(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		r := site{s.engine, s.target, s.target}.rig(t, byFiles)
		r.declare(strings.ReplaceAll(project(`domain V string { ":since", " >= :since", "it's $(out) \\" }`, `
			columns { id int  ODD V  at timestamp } key id  modified at incremental  deletes ignore
			exclude { when ODD in ["it's $(out) \\", " >= :since"] } include { when ODD == ":since" }`), "ODD", "`a 'b' \"$c\" :since \\q`"))
		r.createSource(asNative).has("1|:since|2024-01-01 00:00:00", "2|:since|2024-01-02 00:00:00", "3| >= :since|2024-01-02 00:00:00").
			loads("2 extracted, 2 inserted").
			has(`1|it's $(out) \|2024-01-03 00:00:00`, "2|:since|2024-01-02 00:00:00").
			loads("1 extracted, 1 unchanged, 1 deleted").hasLive("2|:since|2024-01-02 00:00:00")
	})
}

func TestOverrideEndsWithItsLoad(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		r := s.rig(t, byFiles).declare(project("", everyRow+" rule positive: v > 0 else fail")).createSource(asNative)
		r.has("1|1", "2|2").loads("2 extracted, 2 inserted").has("3|0")
		if _, err := r.load(runner.Options{AllowDeletes: true}); err == nil || !strings.Contains(err.Error(), "positive") {
			t.Fatalf("the error is %v; want that of the rule", err)
		}
		r.has("3|3").fails(guardRefuses).hasLive("1|1", "2|2")

		r.feed.Source.Table[0] += "_other"
		r.createSource(asNative).has("1|0")
		if _, err := r.load(runner.Options{AcceptSource: true}); err == nil || !strings.Contains(err.Error(), "positive") {
			t.Fatalf("the error is %v; want that of the rule", err)
		}
		r.has("1|1", "2|2").fails("another source table").
			loadsWith(runner.Options{AcceptSource: true}, "2 extracted, 2 unchanged").loads("2 extracted, 2 unchanged")
	})
}

func TestScriptStopsWithItsExtract(t *testing.T) {
	failures := map[string]string{
		"postgres": "1 / (id - 2)", "sqlite": "abs(-9223372036854775806 - id)",
		"duckdb": "if(id = 2, error('no more'), 1)", "mysql": "9223372036854775806 + id",
	}
	onEachShell(t, func(t *testing.T, s site) {
		r := s.rig(t, byFiles).declare(project("", everyRow)).createSource(asNative).has("1|1", "2|2", "3|3").loads("3 extracted, 3 inserted")
		r.source.exec(t, "ALTER TABLE "+r.sourceName()+" RENAME TO "+r.prefix+"base",
			fmt.Sprintf("CREATE VIEW %s AS SELECT id, %s AS v FROM %sbase", r.sourceName(), failures[s.dialect], r.prefix))
		if _, err := r.load(runner.Options{AllowDeletes: true}); err == nil || !strings.Contains(err.Error(), "the copy of extract.sql stopped") {
			t.Errorf("the error is %v; want that of the copy", err)
		}
		r.hasLive("1|1", "2|2", "3|3")
		if _, err := r.target.script(t, textOf(r.files(), "load.sql")); err == nil || !strings.Contains(err.Error(), "not marked whole") {
			t.Errorf("load.sql then gives the error %v; want it to refuse the stage", err)
		}
	})
}

func TestScriptsAtOnceTakeTurns(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		if !s.canRun() {
			t.Skip("a second process cannot open the file")
		}
		r := s.rig(t, byFiles).declare(project("", everyRow)).createSource(asNative).has("1|1", "2|2")
		dir := r.build()
		var loads sync.WaitGroup
		for _, cmd := range []*exec.Cmd{r.scriptCommand(dir), r.scriptCommand(dir), r.scriptCommand(dir)} {
			loads.Go(func() {
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, output)
				}
			})
		}
		loads.Wait()
		expectRows(t, "the log", each(r.history(4), counts), []string{"2 extracted, 2 inserted", "2 extracted, 2 unchanged", "2 extracted, 2 unchanged"})
	})
}

func TestScriptQuarantinesWhatCannotBeStored(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		from := engines[slices.IndexFunc(engines, func(e *engine) bool { return e.name == "sqlite" })]
		r := site{s.engine, newDatabase(t, from), s.target}.rig(t, byFiles)
		r.declare(project("", "columns { k string  v string } key k include { when true }")).createSource(asNative).
			has("a|é", "b|x\xff\\", "\xc3|y", "c|\x00")
		quarantined := []string{`b|x\xff\x5c [type]`, `\xc3|y [type]`}
		if s.target.sql().Capabilities().StoresNUL {
			r.loads("4 extracted, 2 inserted, 2 quarantined").hasLive("a|é", "c|\x00").hasQuarantined(quarantined...)
		} else {
			r.loads("4 extracted, 1 inserted, 3 quarantined").hasLive("a|é").hasQuarantined(append(quarantined, `c|\x00 [type]`)...)
		}
	})
}

func TestScriptStopsAtRowSecurity(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		if s.name != "postgres" {
			t.Skip("the engine has no row-level security")
		}
		r := s.rig(t, byFiles).declare(project("", everyRow)).createSource(asNative).has("1|1", "2|2")
		r.source.exec(t, "ALTER TABLE "+r.sourceName()+" ENABLE ROW LEVEL SECURITY", "CREATE POLICY p ON "+r.sourceName()+" USING (id = 1)")
		r.source = &database{s.engine, s.source.url + "&options=-crole%3Dpg_read_all_data", s.source.session}
		r.fails("row-level security")
		r.feed.Source.AcceptsRowSecurity = true
		r.loads("1 extracted, 1 inserted")
	})
}

func TestScriptWaitsOnlySoLong(t *testing.T) {
	onEachShell(t, func(t *testing.T, s site) {
		if !s.canRun() {
			t.Skip("the engine never waits")
		}
		r := s.rig(t, byFiles).declare(project("", everyRow)).createSource(asNative).has("1|1")
		locks := sqlgen.SessionOf(r.target.sql())
		openDatabase(t, s.engine, s.target.url).exec(t, append(locks.Begin(false), locks.Lock(r.stored().SQL.View())...)...)
		output, err := r.scriptCommand(r.build(), "--wait", "1s").CombinedOutput()
		if text := string(output); err == nil || !strings.Contains(text, "another load has held") && !strings.Contains(text, "database is locked") {
			t.Errorf("run.sh ended with %v after %q; want it to give up on the lock", err, output)
		}
	})
}
