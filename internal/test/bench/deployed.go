package main

import (
	"context"
	"fmt"
	"strings"
)

func lintDeployed(full int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		feeds := makeFeeds(w.size(full), valuesPerHalf)
		faulty := feeds[0].withQueries()
		faulty["sql/f0_load.sql"] = "INSERT INTO orders0 SELECT * FROM landed.orders0"
		return contest{
				work:  "lint " + count(len(feeds), "feed") + " and prove their SQL",
				gatec: gatecLint(ctx, w, "drifted"),
				peer:  entrant{name: "gatec lint", commands: []command{w.in("plain", w.gatec, "lint", "--format", "json")}},
			}, w.write(map[string]files{
				"gate": project(feeds, feedSpec.withQueries), "gate-faulty": faulty, "plain": project(feeds, feedSpec.gate),
			})
	}
}

// withQueries is the feed with a hand-written extract and load that agree with it.
func (f feedSpec) withQueries() files {
	const columns = "id, product, country, name, amount, opened, modified, active"
	all, name := f.gate(), fmt.Sprint("f", f.number)
	all[name+".gate"] = strings.NewReplacer(
		"exclude {", `exclude { deployed "sql/`+name+`_extract.sql"`, "include {", `include { deployed "sql/`+name+`_load.sql"`,
	).Replace(all[name+".gate"])
	all["sql/"+name+"_extract.sql"] = fmt.Sprintf("SELECT %s\nFROM orders%d\nWHERE product IS NULL OR product NOT IN (%s)\n",
		columns, f.number, quoted(f.excluded, "'"))
	all["sql/"+name+"_load.sql"] = fmt.Sprintf("INSERT INTO orders%[2]d (%[1]s)\nSELECT %[1]s\nFROM landed.orders%[2]d\nWHERE product IN (%[3]s)\n",
		columns, f.number, quoted(f.included, "'"))
	return all
}
