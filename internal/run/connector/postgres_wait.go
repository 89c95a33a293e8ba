package connector

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

type postgresObserver struct {
	conn    *pgconn.PgConn
	process uint32
}

func (db *postgresDB) observe(ctx context.Context) (observer, error) {
	config := db.config.Copy()
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn()}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	return postgresObserver{conn, db.conn.PID()}, err
}

func (o postgresObserver) waitOf(ctx context.Context, wait Wait) (Wait, bool) {
	result := o.conn.ExecParams(ctx, postgresSQL().Blockers(o.process), nil, nil, nil, nil).Read()
	if len(result.Rows) == 0 {
		return wait, false
	}
	wait.Object, wait.Holder = string(result.Rows[0][0]), cmp.Or(string(result.Rows[0][1]), wait.Holder)
	return wait, true
}

func (o postgresObserver) hangUp() { _ = hangUpPostgres(o.conn) }

// execPolitely makes one attempt of all the statements between two that begin or end a transaction, so that
// it keeps none of their locks while it stands aside.
func (db *postgresDB) execPolitely(ctx context.Context, statements []string) error {
	isControl := func(statement string) bool { return beginsPostgres(statement) || endsPostgres(statement) }
	for len(statements) > 0 {
		var err error
		count := slices.IndexFunc(statements, isControl)
		switch {
		case count == 0:
			count, err = 1, db.Exec(ctx, statements[0])
		case count < 0:
			count = len(statements)
			fallthrough
		default:
			err = db.attemptPolitely(ctx, statements[:count])
		}
		if err != nil {
			return err
		}
		statements = statements[count:]
	}
	return nil
}

func (db *postgresDB) attemptPolitely(ctx context.Context, statements []string) error {
	// The statements may wait for several tables in turn, and keep the first meanwhile.
	const brief = 250 * time.Millisecond
	sql := postgresSQL()
	attempt := slices.Concat([]string{sql.LimitWaits(brief)}, statements, []string{sql.LimitWaits(db.patience.bound())})
	set, keep, undo := sql.Savepoint()
	// Outside a transaction, a message is one by itself.
	inTransaction := db.conn.TxStatus() != 'I'
	if inTransaction {
		attempt = slices.Concat([]string{set}, attempt, []string{keep})
	}
	return db.persist(ctx, brief, func() error {
		err := db.Exec(ctx, script(attempt...))
		if inTransaction && errors.Is(err, ErrLocked) {
			return cmp.Or(db.Exec(ctx, undo), err)
		}
		return err
	})
}
