package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// pairCases has a first load and a second run from each engine to each.
func pairCases(rows int) (cases []benchCase) {
	for _, from := range engines {
		for _, to := range engines {
			name, about := "pair-"+from.name+"-"+to.name, from.title+" to "+to.title+", beside the target's bulk tool: "
			cases = append(cases,
				benchCase{name: name + "-first", about: about + string(firstLoad), prepare: pairLoad(from, to, rows, firstLoad)},
				benchCase{name: name + "-second", about: about + string(secondRun), prepare: pairLoad(from, to, rows, secondRun)})
		}
	}
	return cases
}

// pair is a feed between two databases.
type pair struct {
	source, target database
	run            command
	rows           int
	// want is what the next run must report, and live is how many rows it must leave.
	want batchCounts
	live int
	// changes counts the times that the source has been changed.
	changes int
}

// pairLoad gives the peer far less to do: it fills a bare table from a file that is ready, and reads no source.
func pairLoad(from, to engine, full int, phase loadPhase) preparer {
	return func(ctx context.Context, w *workspace) (_ contest, err error) {
		p := &pair{rows: w.size(full)}
		if p.source, err = from.create(ctx, w, "source"); err != nil {
			return contest{}, err
		}
		if p.target, err = to.create(ctx, w, "target"); err != nil {
			return contest{}, err
		}
		bare, err := to.create(ctx, w, "bare")
		if err != nil {
			return contest{}, err
		}
		if err := p.fillSource(ctx, w, tableShape{}.spec(from.name, to.name)); err != nil {
			return contest{}, err
		}
		gatec := entrant{name: "gatec", rows: p.want.Extracted, commands: []command{p.run}, before: p.target.empty}
		if gatec.check = func(stdout string) error { return p.check(ctx, stdout) }; phase == secondRun {
			gatec.before = func() error { return p.change(ctx) }
		}
		return contest{
			work:  fmt.Sprintf("%s to %s, %s, %s", from.title, to.title, count(p.rows, "row"), phase),
			gatec: gatec,
			peer: entrant{
				name: bare.bulkTool, rows: gatec.rows, commands: []command{bare.bulkLoad},
				before: func() error { return bare.reset(ctx) },
				check:  func(string) error { return expectOrders(ctx, bare, gatec.rows) },
			},
		}, nil
	}
}

func (p *pair) fillSource(ctx context.Context, w *workspace, spec string) error {
	var content string
	content, p.want = ordersCSV(w, p.rows)
	p.run, p.live = gatecRun(w, p.source.url, p.target.url), p.want.Inserted
	all := strings.Split(strings.NewReplacer("true", "1", "false", "0").Replace(strings.TrimSpace(content)), "\n")[1:]
	extracted := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return strings.Contains(line, ",X") })
	bulk := files{"orders.csv": strings.Join(extracted, "\n") + "\n", "orders.sql": dump(extracted)}
	if err := w.write(map[string]files{"gate": {"project.gate": spec}, "bulk": bulk}); err != nil {
		return err
	}
	if err := p.source.reset(ctx); err != nil {
		return err
	}
	return p.source.exec(ctx, dump(all))
}

// dump turns lines of CSV without quotes into INSERTs that every engine takes.
func dump(lines []string) string {
	const rowsPerInsert = 5000
	script := []string{"begin;"}
	for chunk := range slices.Chunk(lines, rowsPerInsert) {
		script = append(script, "insert into orders values ('"+strings.NewReplacer(",", "','", "\n", "'),('").Replace(strings.Join(chunk, "\n"))+"');")
	}
	return strings.Join(append(script, "commit;"), "\n")
}

// change updates 8 of each 1,000 source rows and gives 1 a new key, after a first load if there has been none.
func (p *pair) change(ctx context.Context) error {
	if p.changes++; p.changes == 1 {
		if _, err := p.run.output(ctx); err != nil {
			return err
		}
	}
	withRemainder := func(remainder int) int { return (p.rows + 1000 - remainder) / 1000 }
	p.want.Inserted, p.want.Deleted, p.want.Updated = withRemainder(7), withRemainder(7), 0
	for remainder := 3; remainder < 800; remainder += 100 {
		p.want.Updated += withRemainder(remainder)
	}
	return p.source.exec(ctx, fmt.Sprintf(
		"update orders set amount = %d, modified = '%s' where id %% 100 = 3 and id %% 1000 < 800; update orders set id = id + %d where id %% 1000 = 7;",
		p.changes, time.Date(2030, 1, p.changes, 0, 0, 0, 0, time.UTC).Format(time.DateTime), (p.rows/1000+1)*1000))
}

func (p *pair) check(ctx context.Context, stdout string) error {
	if err := expectBatch(stdout, p.want); err != nil {
		return err
	}
	reconcile := p.run
	reconcile.args = []string{p.run.args[0], "reconcile"}
	if _, err := reconcile.output(ctx); err != nil {
		return err
	}
	return expectOrders(ctx, p.target, p.live)
}

func expectOrders(ctx context.Context, db database, want int) error {
	rows, err := db.shell("select count(*) from orders;").output(ctx)
	if err != nil {
		return err
	}
	return expect("count", strings.TrimSpace(rows), fmt.Sprint(want))
}
