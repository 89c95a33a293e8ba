package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// diffFeeds moves one value of one feed from its exclude half to its include half.
func diffFeeds(full int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		err := errors.Join(needProgram("git"), w.write(map[string]files{"gate": project(feeds, feedSpec.gate)}))
		for _, args := range []string{"init -q", "add -A", "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit -qm feeds"} {
			if err == nil {
				_, err = w.in("gate", strings.Fields("git "+args)...).output(ctx)
			}
		}
		changed := feeds[0]
		changed.excluded, changed.included = changed.excluded[1:], append(changed.included, changed.excluded[0])
		return contest{
			work: "diff 1 of " + count(len(feeds), "feed"),
			gatec: entrant{name: "gatec", commands: []command{w.in("gate", w.gatec, "diff", "--against", "HEAD")}, check: func(stdout string) error {
				lines := strings.Split(strings.TrimSpace(stdout), "\n")
				return errors.Join(
					expect("summary", lines[len(lines)-1], fmt.Sprintf("1 feed changed, %d equivalent", len(feeds)-1)),
					expect("move", lines[min(1, len(lines)-1)], `  product == "X0_0": excluded -> included`))
			}},
			peer: entrant{name: "gatec lint", commands: []command{w.in("gate", w.gatec, "lint")}},
		}, errors.Join(err, w.write(map[string]files{"gate": changed.gate()}))
	}
}
