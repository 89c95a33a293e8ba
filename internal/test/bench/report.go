package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

func driftFeeds(full int) preparer {
	return func(_ context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		return contest{
			work: "drift of " + count(len(feeds), "feed"),
			gatec: entrant{name: "gatec", commands: []command{w.in("gate", w.gatec, "drift")}, check: func(stdout string) error {
				return errors.Join(
					expect("feeds in sync", strings.Count(stdout, ": in sync\n"), len(feeds)),
					expect("values included", strings.Count(stdout, " included\n"), len(feeds)*valuesPerHalf))
			}},
		}, w.write(map[string]files{"gate": project(feeds, feedSpec.gate)})
	}
}

// reportFeeds scales the number of feeds or, if there is only one, its values.
func reportFeeds(full, perHalf int) preparer {
	return func(_ context.Context, w *workspace) (contest, error) {
		values := perHalf
		if full == 1 {
			values = w.size(perHalf)
		}
		feeds := makeFeeds(w.size(full), values)
		return contest{
			work: fmt.Sprintf("report on %s of %s", count(len(feeds), "feed"), count(2*values, "value")),
			gatec: entrant{
				name: "gatec", before: w.remover("report.html"),
				commands: []command{w.in("gate", w.gatec, "report", "--out", w.path("report.html"))},
				check: func(string) error {
					page, err := os.ReadFile(w.path("report.html"))
					return errors.Join(err,
						expect("feeds whose gates agree", strings.Count(string(page), "Gates agree"), len(feeds)),
						expect("listing of the last value", strings.Contains(string(page), feeds[len(feeds)-1].included[values-1]), true))
				},
			},
		}, w.write(map[string]files{"gate": project(feeds, feedSpec.gate)})
	}
}
