package runner

import (
	"context"
	"errors"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// Sandbox judges rows on the embedded engine, and keeps nothing of them. It serves one feed after another,
// since opening a database takes longer than judging a few rows. The zero Sandbox is ready, and must be closed.
type Sandbox struct{ from, to connector.DB }

// Try judges rows as a first batch. The feed's key must end in an int column that numbers them.
// A row that is excluded has no judgement.
func (s *Sandbox) Try(ctx context.Context, feed *compiler.Feed, rows connector.Rows) (judgements map[int]sqlgen.Judgement, err error) {
	plain := *feed
	plain.Target.Table = compiler.Table{"target"}
	if err := s.open(); err != nil {
		return nil, err
	}
	source, create, inlet := sqlgen.NewCopy(&plain)
	t, d := store.On(s.to, &plain), s.to.Dialect()
	j := &job{feed: &plain, options: Options{Progress: silence{}}, source: &connector.Source{DB: s.from, SQL: source}, target: t}
	plan := sqlgen.Choose(source, d, sqlgen.Situation{IsRun: true, Read: sqlgen.ReadAll})[0]
	j.load = t.SQL.NewLoad(plan, sqlgen.Batch{Number: 1, IsFirst: true})
	defer func() {
		if err != nil || errors.Join(t.Run(ctx, sqlgen.Rollback(d)), connector.Run(ctx, s.from, sqlgen.Rollback(d))) != nil {
			s.Close()
		}
	}()
	steps := []sqlgen.Step{sqlgen.Begin(d)}
	if err := errors.Join(connector.Run(ctx, s.from, sqlgen.Begin(d), create), t.Run(ctx, append(steps, j.load.Open()...)...)); err != nil {
		return nil, err
	}
	if err := s.from.Insert(ctx, inlet, mapRows(rows, func(row connector.Row) connector.Row { return append(row, value.Value{}) })); err != nil {
		return nil, err
	}
	if _, err := j.transfer(ctx, source.All(), j.load.Rows(), plan.Ingest); err != nil {
		return nil, err
	}
	steps, query := j.load.JudgeEach()
	if err := t.Run(ctx, steps...); err != nil {
		return nil, err
	}
	judgements = map[int]sqlgen.Judgement{}
	return judgements, s.to.Query(ctx, query)(func(row connector.Row) error {
		number, err := strconv.Atoi(row[0].Text)
		judgements[number] = sqlgen.ReadJudgement(row[1].Text, row[2].Text)
		return err
	})
}

func (s *Sandbox) open() error {
	if s.to != nil {
		return nil
	}
	from, err := connector.Private()
	if err != nil {
		return err
	}
	to, err := connector.Private()
	if err != nil {
		return errors.Join(err, from.Close())
	}
	s.from, s.to = from, to
	return nil
}

// Close drops the databases. They hold nothing, so an error in closing would tell nothing.
func (s *Sandbox) Close() {
	if s.to != nil {
		_, _ = s.from.Close(), s.to.Close()
	}
	*s = Sandbox{}
}
