package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

const valuesPerHalf = 20

func lintFeeds(full int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		faulty := feeds[0].withOverlap()
		vet := func(folder string) command { return w.in(folder, "cue", "vet", "-c", ".") }
		return contest{
				work:  "lint " + count(len(feeds), "feed"),
				gatec: gatecLint(ctx, w, "overlap"),
				peer: entrant{name: "cue vet", commands: []command{vet("cue")}, control: func() error {
					failing := vet("cue-faulty")
					failing.exit = 1
					_, err := failing.output(ctx)
					return err
				}},
			}, w.write(map[string]files{
				"gate": project(feeds, feedSpec.gate), "gate-faulty": project(faulty, feedSpec.gate),
				"cue": project(feeds, feedSpec.cue), "cue-faulty": project(faulty, feedSpec.cue),
			})
	}
}

func lintDomain(values int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		feed := makeFeeds(1, w.size(values/2))[0]
		return contest{work: "lint a domain of " + count(2*len(feed.excluded), "value"), gatec: gatecLint(ctx, w, "overlap")},
			w.write(map[string]files{"gate": feed.gate(), "gate-faulty": project(feed.withOverlap(), feedSpec.gate)})
	}
}

// gatecLint lints the folder gate, which is sound. Its control is gate-faulty, where it must find the planted error alone.
func gatecLint(ctx context.Context, w *workspace, planted string) entrant {
	lint := func(folder string) command { return w.in(folder, w.gatec, "lint", "--format", "json") }
	return entrant{
		name:     "gatec",
		commands: []command{lint("gate")},
		check:    func(stdout string) error { return expectErrors(stdout, "") },
		control: func() error {
			failing := lint("gate-faulty")
			failing.exit = 1
			stdout, err := failing.output(ctx)
			if err != nil {
				return err
			}
			return expectErrors(stdout, planted)
		},
	}
}

func expectErrors(lintJSON, want string) error {
	var report struct {
		Findings []struct{ Code, Severity string }
	}
	if err := json.Unmarshal([]byte(lintJSON), &report); err != nil {
		return err
	}
	var codes []string
	for _, finding := range report.Findings {
		if finding.Severity == "error" && !slices.Contains(codes, finding.Code) {
			codes = append(codes, finding.Code)
		}
	}
	return expect("errors", strings.Join(codes, ", "), want)
}
