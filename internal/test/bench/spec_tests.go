package main

import (
	"context"
	"fmt"
	"strings"
)

func testFeeds(full int) preparer {
	return func(_ context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		return contest{
			work: "test " + count(len(feeds), "feed") + ", 3 rows each",
			gatec: entrant{name: "gatec", commands: []command{w.in("gate", w.gatec, "test")}, check: func(stdout string) error {
				lines := strings.Split(strings.TrimSpace(stdout), "\n")
				return expect("summary", lines[len(lines)-1], fmt.Sprintf("%d passed, 0 failed", len(feeds)))
			}},
		}, w.write(map[string]files{"gate": project(feeds, feedSpec.gateWithTest)})
	}
}

func (f feedSpec) gateWithTest() files {
	spec, name := f.gate(), fmt.Sprintf("f%d.gate", f.number)
	spec[name] = strings.TrimSuffix(spec[name], "}\n") + fmt.Sprintf(`  test "each outcome" {
    row product = %q expect excluded
    row product = %q, amount = 5 expect included
    row product = "new" expect trapped
  }
}
`, f.excluded[0], f.included[0])
	return spec
}
