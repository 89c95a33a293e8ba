package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"gatec/sqlgen/logsql"
)

func streamCases() []benchCase {
	const million, delay = 1_000_000, 20 * time.Millisecond
	return []benchCase{
		{"many-first", "first run of 100 feeds of 2,000 rows, against pgcopydb", 2, true, manyFeeds(firstLoad, 0)},
		{"many-idle", "those with nothing changed, against pg_dump piped to psql", 1, true, manyFeeds(noChange, 0)},
		{"many-idle-delay", "the same over a link with 20 ms of delay", 1, false, manyFeeds(noChange, delay)},
		{"log", "10,000 changes in 1,000,000 rows from the log, against hand-written SQL", 6, true, logLoad(million)},
		{"log-10m", "the same changes in 10,000,000 rows", 6, false, logLoad(10 * million)},
		{"watch", "one change under --watch, from commit to visible; the goal is 1 s", 0, false, watchLatency(million, false)},
		{"watch-busy", "the same beside 1,000 changes a second", 0, false, watchLatency(million, true)},
	}
}

// newLogLoad is newOrdersLoad for a feed that reads the log, once its first load is done.
func newLogLoad(ctx context.Context, w *workspace, rows int) (*ordersSource, loader, error) {
	probe, err := newPostgres(ctx, w)
	if err != nil {
		return nil, loader{}, err
	}
	if level, err := probe.psql("show wal_level").output(ctx); err != nil || strings.TrimSpace(level) != "logical" {
		return nil, loader{}, errors.Join(err, fmt.Errorf("a server with wal_level = logical is %w", errMissing))
	}
	shape := tableShape{rows: w.size(rows), incremental: true}
	source, gatec, err := newOrdersLoad(ctx, w, shape)
	if err != nil {
		return nil, gatec, err
	}
	spec := strings.Replace(shape.spec("postgres", "postgres"), "incremental", "incremental from log", 1)
	if err := w.write(map[string]files{"gate": {"project.gate": spec}}); err != nil {
		return nil, gatec, err
	}
	setUp := source.psql(`\i ` + w.path("gate/sql/orders/"+logsql.SetupFile))
	for _, c := range []command{w.in("gate", w.gatec, "build", "--out", "sql"), setUp, gatec.load, gatec.target.psql("vacuum analyze")} {
		if _, err := c.output(ctx); err != nil {
			return nil, gatec, err
		}
	}
	return source, gatec, nil
}

// scatteredChanges has, in each thousandth of the table, 8 updates, a delete and an insert.
const scatteredChanges = `
update orders set amount = amount + 1, modified = modified + interval '1 day'
where id in (select g * {step} + n * 103 % {step} from generate_series(0, 999) g, generate_series(1, 8) n);
with gone as (delete from orders where id in (select g * {step} + {round} from generate_series(0, 999) g) returning *)
insert into orders select id + {rows} * {round}, product, country, name, amount, opened, modified, active from gone on conflict do nothing;
checkpoint;`

func logLoad(rows int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		source, gatec, err := newLogLoad(ctx, w, rows)
		if err != nil {
			return contest{}, err
		}
		target, err := newPostgres(ctx, w)
		if err != nil {
			return contest{}, err
		}
		shape, round := source.shape, 0
		extract := shape.fill("select * from orders where product is null or product not in ({excluded})")
		hand := loader{
			name: "hand-written SQL", target: target, load: target.psql(shape.fill(handSQL), "SOURCE="+source.url, "EXTRACT="+extract),
			live: "orders where deleted_at is null", trapped: "trap",
		}
		afterChanges := func(l loader) entrant {
			e := l.entrant(ctx, source, secondRun)
			e.before = func() error {
				if _, err := l.load.output(ctx); err != nil {
					return err
				}
				round++
				numbers := strings.NewReplacer("{step}", fmt.Sprint(max(shape.rows/1000, 10)), "{round}", fmt.Sprint(round), "{rows}", fmt.Sprint(shape.rows))
				return errors.Join(l.target.exec(ctx, "vacuum analyze"), source.exec(ctx, numbers.Replace(scatteredChanges)))
			}
			return e
		}
		work := fmt.Sprintf("PostgreSQL to PostgreSQL, %s, 10,000 changes from the log", shape)
		return contest{work: work, gatec: afterChanges(gatec), peer: afterChanges(hand)}, target.exec(ctx, shape.fill(handSchemaSQL))
	}
}

const (
	// busyWriter changes 20 rows each 20 ms.
	busyWriter = `do $$ declare due timestamptz := clock_timestamp(); begin loop
  update orders set amount = amount + 1 where id = any (array(select 3 + (random() * %d)::int from generate_series(1, 20)));
  commit; due := due + interval '20 ms'; perform pg_sleep_until(due);
end loop; end $$`
	// oneChange ends once the target shows it.
	oneChange = `update orders set name = md5(random()::text) where id = 2 returning name \gset
\connect %s
set gatec.name = :'name';
do $$ begin while not exists (select from orders where id = 2 and name = current_setting('gatec.name')) loop
  perform pg_sleep(0.005);
end loop; end $$`
)

func watchLatency(rows int, isBusy bool) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		source, gatec, err := newLogLoad(ctx, w, rows)
		if err != nil {
			return contest{}, err
		}
		work := fmt.Sprintf("one change in %s under --watch, from commit to visible", source.shape)
		gatec.load.args = append(gatec.load.args, "--watch")
		err = w.keepRunning(ctx, gatec.load)
		if isBusy && err == nil {
			work += ", at 1,000 changes a second"
			err = w.keepRunning(ctx, source.psql(fmt.Sprintf(busyWriter, source.shape.rows)))
		}
		change := source.psql(fmt.Sprintf(oneChange, gatec.target.name))
		return contest{work: work, gatec: entrant{name: "gatec", commands: []command{change}}}, err
	}
}

// keepRunning starts a command, and interrupts it after the case.
func (w *workspace) keepRunning(ctx context.Context, c command) error {
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	process.Dir, process.Env, process.Stdin = c.dir, append(os.Environ(), c.env...), strings.NewReader(c.stdin)
	if err := process.Start(); err != nil {
		return err
	}
	w.cleanups = append(w.cleanups, func() error {
		_, _ = process.Process.Signal(os.Interrupt), process.Wait() // An interrupted psql fails.
		return nil
	})
	return nil
}
