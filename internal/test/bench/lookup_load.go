package main

import (
	"context"
	"fmt"
	"strings"
)

// lookupSQL moves the product of each order into a table of stores. The orders that share a store have one product,
// which is that of the first of them.
const lookupSQL = `
create table stores as select id, product from orders where id <= {stores};
alter table stores add primary key (id);
create table sales as select id, (id - 1) % {stores} + 1 as store_id, {own} from orders;
alter table sales add primary key (id);
drop table orders, v2;
create view orders as select s.id, t.product, {own} from sales s left join stores t on s.store_id = t.id;
vacuum (freeze, analyze) stores, sales;`

// lookupLoad is postgresLoad for a feed whose gate is in another table, a tenth of the size.
func lookupLoad(rows int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		shape := tableShape{rows: w.size(rows)}
		source, gatec, err := newOrdersLoad(ctx, w, shape)
		if err != nil {
			return contest{}, err
		}
		stores := max(shape.rows/10, 1)
		job := contest{
			work:  fmt.Sprintf("PostgreSQL to PostgreSQL, %s with a lookup into %s, %s", shape, count(stores, "row"), firstLoad),
			gatec: gatec.entrant(ctx, source, firstLoad),
			peer:  handWritten(source, gatec.target).entrant(ctx, source, firstLoad),
		}
		spec := strings.NewReplacer(
			"source src: orders", "source src: sales\n  lookup store: stores on store_id == store.id",
			"product Product", "product Product from store.product",
		).Replace(shape.spec("postgres", "postgres"))
		if err := w.write(map[string]files{"gate": {"project.gate": spec}}); err != nil {
			return contest{}, err
		}
		// The hand-written extract reads the view, which is the same join.
		script := strings.NewReplacer("{stores}", fmt.Sprint(stores), "{own}", list(shape.otherColumns()[1:], "NAME", ", "))
		return job, source.exec(ctx, script.Replace(lookupSQL))
	}
}
