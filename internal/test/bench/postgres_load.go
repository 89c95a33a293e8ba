package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

var (
	//go:embed sql/source.sql
	sourceSQL string
	//go:embed sql/hand_schema.sql
	handSchemaSQL string
	//go:embed sql/hand.sql
	handSQL string
)

type loadPhase string

const (
	firstLoad loadPhase = "first load"
	secondRun loadPhase = "second run, 1% changed"
)

// fill completes one of the scripts for a shape.
func (s tableShape) fill(script string) string {
	return strings.NewReplacer(
		"{definitions}", list(s.columns(), "NAME SQL_TYPE", ", "),
		"{values}", list(s.columns(), "VALUE", ", "),
		"{casts}", list(s.columns(), "NAME::SQL_TYPE", ", "),
		"{updates}", list(s.otherColumns(), "NAME = excluded.NAME", ", "),
		"{key}", list(s.keyColumns(), "NAME", ", "),
		"{same key}", list(s.keyColumns(), "t.NAME = s.NAME", " and "),
		"{included}", quoted(includedProducts(), "'"),
		"{excluded}", quoted(excludedProducts(), "'"),
	).Replace(script)
}

// ordersSource is a database whose table orders is one of two versions.
type ordersSource struct {
	*postgresDatabase
	shape   tableShape
	showing string
}

func newOrdersSource(ctx context.Context, w *workspace, shape tableShape) (*ordersSource, error) {
	db, err := newPostgres(ctx, w)
	if err != nil {
		return nil, err
	}
	variables := fmt.Sprintf("\\set rows %d\n\\set seed %d\n", shape.rows, w.seed%1_000_000_000)
	return &ordersSource{db, shape, "v1"}, db.exec(ctx, variables+shape.fill(sourceSQL)+"alter table v1 rename to orders;"+shape.view())
}

func (s tableShape) view() string {
	if !s.isView {
		return ""
	}
	return "create or replace view " + s.source() + " as select * from orders;"
}

// show makes v1 or v2 the table orders. A view would be simpler, but is not read as a table is.
func (s *ordersSource) show(ctx context.Context, version string) error {
	script := fmt.Sprintf("alter table orders rename to %s; alter table %s rename to orders;", s.showing, version)
	s.showing = version
	return s.exec(ctx, script+s.shape.view())
}

// loader is one way to load a target, and where it leaves the rows.
type loader struct {
	name          string
	target        *postgresDatabase
	setUp         string
	load          command
	live, trapped string
}

// newOrdersLoad makes a source and a target. Entrants take turns in that one target, so that
// neither is timed while the server tidies up after the other.
func newOrdersLoad(ctx context.Context, w *workspace, shape tableShape) (*ordersSource, loader, error) {
	source, err := newOrdersSource(ctx, w, shape)
	if err != nil {
		return nil, loader{}, err
	}
	target, err := newPostgres(ctx, w)
	if err != nil {
		return nil, loader{}, err
	}
	if shape.oneDatabase {
		target = source.inSchema("dwh")
	}
	run := gatecRun(w, source.url, target.url)
	run.env = append(run.env, target.env...)
	return source, loader{name: "gatec", target: target, load: run, live: "orders", trapped: "orders__trap"},
		w.write(map[string]files{"gate": {"project.gate": shape.spec("postgres", "postgres")}})
}

// incrementalLoad has for its peer a full run of the same feed.
func incrementalLoad(rows int) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		shape := tableShape{rows: w.size(rows), incremental: true}
		source, changes, err := newOrdersLoad(ctx, w, shape)
		full := changes
		full.name, full.load.args = "gatec run --full", append(slices.Clone(changes.load.args), "--full")
		return contest{
			work:  fmt.Sprintf("PostgreSQL to PostgreSQL, %s, incremental, %s", shape, secondRun),
			gatec: changes.entrant(ctx, source, secondRun), peer: full.entrant(ctx, source, secondRun),
		}, err
	}
}

func postgresLoad(full tableShape, phase loadPhase) preparer {
	return func(ctx context.Context, w *workspace) (contest, error) {
		shape := full
		shape.rows = w.size(full.rows)
		source, gatec, err := newOrdersLoad(ctx, w, shape)
		if err != nil {
			return contest{}, err
		}
		return contest{
			work:  fmt.Sprintf("PostgreSQL to PostgreSQL, %s, %s", shape, phase),
			gatec: gatec.entrant(ctx, source, phase),
			peer:  handWritten(source, gatec.target).entrant(ctx, source, phase),
		}, nil
	}
}

func handWritten(source *ordersSource, target *postgresDatabase) loader {
	extract := source.shape.fill("select * from " + source.shape.source() + " where product is null or product not in ({excluded})")
	return loader{
		name: "hand-written SQL", target: target, setUp: source.shape.fill(handSchemaSQL),
		load: target.psql(source.shape.fill(handSQL), "SOURCE="+source.url, "EXTRACT="+extract),
		live: "orders where deleted_at is null", trapped: "trap",
	}
}

func (l loader) entrant(ctx context.Context, source *ordersSource, phase loadPhase) entrant {
	return entrant{
		name:     l.name,
		before:   func() error { return l.setScene(ctx, source, phase) },
		commands: []command{l.load},
		check:    func(string) error { return l.checkRows(ctx, source) },
	}
}

func (l loader) setScene(ctx context.Context, source *ordersSource, phase loadPhase) error {
	if err := l.target.empty(ctx); err != nil {
		return err
	}
	if err := l.target.exec(ctx, l.setUp); err != nil {
		return err
	}
	if phase == firstLoad {
		return l.target.exec(ctx, "checkpoint")
	}
	if err := source.show(ctx, "v1"); err != nil {
		return err
	}
	if _, err := l.load.output(ctx); err != nil {
		return err
	}
	if err := source.show(ctx, "v2"); err != nil {
		return err
	}
	// As autovacuum would have done between two real runs.
	return l.target.exec(ctx, "vacuum analyze; checkpoint")
}

// checkRows compares the counts and checksums of the live and the trapped rows with the source's.
func (l loader) checkRows(ctx context.Context, source *ordersSource) error {
	sums := func(db *postgresDatabase, live, trapped string) (string, error) {
		const sum = "select count(*), sum(hashtextextended(row({casts})::text, 0)) from "
		return db.psql(source.shape.fill(sum + live + ";" + sum + trapped)).output(ctx)
	}
	want, err := sums(source.postgresDatabase, "orders where product like 'I%'", "orders where product = 'NEW'")
	if err != nil {
		return err
	}
	got, err := sums(l.target, l.live, l.trapped)
	if err != nil {
		return err
	}
	return expect("live and trapped rows", got, want)
}
