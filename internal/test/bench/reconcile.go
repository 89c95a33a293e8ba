package main

import (
	"context"
	"encoding/json"
	"fmt"
)

// reconcileOrders plants three differences in a loaded target. Its peer is gatec's own first load of the same rows.
func reconcileOrders(rows int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		shape := tableShape{rows: max(w.size(rows), 10)}
		source, firstLoader, err := newOrdersLoad(ctx, w, shape)
		if err != nil {
			return contest{}, err
		}
		firstLoader.name = "gatec's first load"
		load, target := firstLoader.load, firstLoader.target
		compare := load
		compare.args, compare.exit = []string{w.gatec, "reconcile", "--format", "json"}, 1
		plant := func() error {
			if _, err := load.output(ctx); err != nil {
				return err
			}
			return target.exec(ctx, `update orders__all set amount = amount + 0.01 where id = 2; delete from orders__all where id = 3;
				insert into orders__all (id, product) values (0, 'I1'); vacuum analyze orders__all; checkpoint`)
		}
		return contest{
			work:  fmt.Sprintf("reconcile PostgreSQL with PostgreSQL, %s, 3 differences", shape),
			gatec: entrant{name: "gatec", before: plant, commands: []command{compare}, check: checkPlanted},
			peer:  firstLoader.entrant(ctx, source, firstLoad),
		}, nil
	}
}

func checkPlanted(stdout string) error {
	var report struct {
		Feeds []struct {
			Differences []struct {
				Key     struct{ ID int }
				Kind    string
				Columns []string
			}
		}
	}
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		return err
	}
	return expect("differences", fmt.Sprint(report.Feeds), "[{[{{0} extra []} {{2} changed [amount]} {{3} missing []}]}]")
}
