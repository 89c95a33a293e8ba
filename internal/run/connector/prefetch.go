package connector

import (
	"context"
	"slices"

	"gatec/sqlgen"
)

// Prefetch is Run, and then asks for some small results in the same round trip, where the engine can. Query gives each
// of those once without asking again, until the session next sends anything.
func Prefetch(ctx context.Context, db DB, steps []sqlgen.Step, queries ...string) error {
	postgres, canBatch := db.(*postgresDB)
	if !canBatch {
		return Run(ctx, db, steps...)
	}
	statements := statementsOf(steps)
	answers := map[string][]Row{}
	err := postgres.send(ctx, script(slices.Concat(statements, queries)...), func(sql string, _ func()) error {
		results := postgres.conn.Exec(ctx, sql)
		var all [][]Row
		for results.NextResult() {
			reader := results.ResultReader()
			rows, err := Rows(func(visit func(Row) error) error { return postgres.read(reader, visit) }).All()
			if err != nil {
				_ = results.Close()
				return err
			}
			_, _ = reader.Close() // The last Close has its error.
			all = append(all, rows)
		}
		if err := results.Close(); err != nil {
			return err
		}
		for i, query := range queries {
			answers[query] = all[len(all)-len(queries)+i]
		}
		return nil
	})
	postgres.answers = answers
	return err
}

// replay gives a result of Prefetch, if there is one.
func (db *postgresDB) replay(query string, visit func(Row) error) (isKnown bool, err error) {
	rows, isKnown := db.answers[query]
	delete(db.answers, query)
	for _, row := range rows {
		if err := visit(row); err != nil {
			return true, err
		}
	}
	return isKnown, nil
}

// IsInUse reports whether PostgreSQL has refused a replication slot, because another session is reading it.
func IsInUse(err error) bool { return hasSQLState(err, "55006") }

// IsDenied reports whether PostgreSQL has refused something for want of a privilege.
func IsDenied(err error) bool { return hasSQLState(err, stateNoPrivilege) }
