package main

import (
	"context"
	"fmt"
	"strings"
)

// builtScript builds the spec in the folder gate, pinned if gatec can reach the source, and gives the command for one load.
func builtScript(ctx context.Context, w *workspace, sourceURL, targetURL string, env ...string) (command, error) {
	steps := []string{"pin", "build"}
	if strings.HasPrefix(sourceURL, "duckdb:") {
		steps = steps[1:]
	}
	for _, name := range steps {
		step := w.in("gate", w.gatec, name)
		step.env = append(step.env, append(env, "GATEC_CONN_SRC="+sourceURL)...)
		if _, err := step.output(ctx); err != nil {
			return command{}, err
		}
	}
	script := w.in("gate", "bash", "sql/orders/run.sh")
	script.env = append(script.env, append(env, "GATEC_SOURCE="+sourceURL, "GATEC_TARGET="+targetURL)...)
	return script, needProgram("bash")
}

func postgresScript(rows int, phase loadPhase) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		shape := tableShape{rows: w.size(rows)}
		source, built, err := newOrdersLoad(ctx, w, shape)
		if err != nil {
			return contest{}, err
		}
		built.load, err = builtScript(ctx, w, source.url, built.target.url, built.target.env...)
		return contest{
			work:  fmt.Sprintf("run.sh, PostgreSQL to PostgreSQL, %s, %s", shape, phase),
			gatec: built.entrant(ctx, source, phase), peer: handWritten(source, built.target).entrant(ctx, source, phase),
		}, err
	}
}

// scriptCases has a first and a second load by run.sh within each other engine that has a shell.
func scriptCases(rows int) (cases []benchCase) {
	for _, e := range append([]engine{{"duckdb", "DuckDB", duckdbDatabase}}, engines...) {
		if e.name == "postgres" {
			continue
		}
		name, about := "script-"+e.name, e.title+" to "+e.title+" by run.sh: "
		cases = append(cases,
			benchCase{name: name + "-first", about: about + string(firstLoad), prepare: scriptLoad(e, rows, firstLoad)},
			benchCase{name: name + "-second", about: about + string(secondRun), prepare: scriptLoad(e, rows, secondRun)})
	}
	return cases
}

func scriptLoad(e engine, rows int, phase loadPhase) preparer {
	return func(ctx context.Context, w *workspace) (_ contest, err error) {
		p := &pair{rows: w.size(rows)}
		if p.source, err = e.create(ctx, w, "source"); err != nil {
			return contest{}, err
		}
		if p.target, err = e.create(ctx, w, "target"); err != nil {
			return contest{}, err
		}
		if err := p.fillSource(ctx, w, tableShape{}.spec(e.name, e.name)); err != nil {
			return contest{}, err
		}
		scheme := strings.NewReplacer("mysql://", e.name+"://")
		if p.run, err = builtScript(ctx, w, scheme.Replace(p.source.url), scheme.Replace(p.target.url)); err != nil {
			return contest{}, err
		}
		script := entrant{name: "gatec", rows: p.want.Extracted, commands: []command{p.run}, before: p.target.empty}
		if phase == secondRun {
			script.before = func() error { return p.change(ctx) }
		}
		script.check = func(stdout string) error {
			if want := fmt.Sprintf(": %d extracted, %d inserted,", p.want.Extracted, p.want.Inserted); !strings.Contains(stdout, want) {
				return fmt.Errorf("want %q in: %s", want, stdout)
			}
			return expectOrders(ctx, p.target, p.live)
		}
		return contest{work: fmt.Sprintf("run.sh, %[1]s to %[1]s, %s, %s", e.title, count(p.rows, "row"), phase), gatec: script}, nil
	}
}

func duckdbDatabase(_ context.Context, w *workspace, role string) (database, error) {
	name := role + ".duckdb"
	return database{
		url: "duckdb:" + w.path(name), empty: w.remover(name), definitions: tableShape{}.fill("{definitions}"),
		shell: func(script string) command {
			return command{args: []string{"duckdb", "-no-init", "-bail", "-list", "-noheader", w.path(name)}, stdin: script}
		},
	}, needProgram("duckdb")
}
