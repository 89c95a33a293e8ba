package main

import (
	"context"
	"fmt"
	"os"
	"strings"
)

func buildFeeds(full int) preparer {
	return func(_ context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		return gatecBuild(w, count(len(feeds), "feed"), feeds)
	}
}

func buildDomain(values int) preparer {
	return func(_ context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(1, w.size(values/2))
		return gatecBuild(w, "a domain of "+count(2*len(feeds[0].excluded), "value"), feeds)
	}
}

func gatecBuild(w *workspace, what string, feeds []feedSpec) (contest, error) {
	return contest{
		work: "build " + what,
		gatec: entrant{
			name: "gatec", before: w.setAside("out"),
			commands: []command{w.in("gate", w.gatec, "build", "--out", w.path("out"))},
			check:    func(string) error { return checkBuilt(w, feeds) },
		},
	}, w.write(map[string]files{"gate": project(feeds, feedSpec.gate)})
}

// checkBuilt looks for each half's values in its own side's SQL, and in no other.
func checkBuilt(w *workspace, feeds []feedSpec) error {
	for _, feed := range feeds {
		for name, want := range map[string][2]bool{"extract": {true, false}, "load": {false, true}} {
			path := fmt.Sprintf("out/f%d/%s.sql", feed.number, name)
			sql, err := os.ReadFile(w.path(path))
			if err != nil {
				return err
			}
			holds := func(values []string) bool { return strings.Contains(string(sql), "'"+values[len(values)-1]+"'") }
			if err := expect("halves in "+path, [2]bool{holds(feed.excluded), holds(feed.included)}, want); err != nil {
				return err
			}
		}
	}
	return nil
}

func againstDataform(full int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		job, err := buildFeeds(full)(ctx, w)
		if err != nil {
			return job, err
		}
		if err := needProgram("npm"); err != nil {
			return job, err
		}
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		if err := w.write(map[string]files{
			"dataform": project(feeds, feedSpec.dataform),
			"cli":      {"package.json": `{"dependencies": {"@dataform/cli": "3.0.69"}}`},
		}); err != nil {
			return job, err
		}
		for _, folder := range []string{"cli", "dataform"} {
			if _, err := w.in(folder, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts").output(ctx); err != nil {
				return job, err
			}
		}
		compile := w.in("dataform", w.path("cli/node_modules/.bin/dataform"), "compile", "--timeout", fmt.Sprintf("%.0fs", w.timeout.Seconds()))
		compile.env = []string{"DO_NOT_TRACK=1"}
		job.peer = entrant{name: "Dataform 3.0.69", commands: []command{compile}, check: func(stdout string) error {
			if want := fmt.Sprintf("Compiled %d action(s)", dataformActionsPerFeed*len(feeds)); !strings.Contains(stdout, want) {
				return fmt.Errorf("want %q in:\n%.300s", want, stdout)
			}
			return nil
		}}
		return job, nil
	}
}
