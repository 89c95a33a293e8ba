package connector

import (
	"cmp"
	"context"
	"time"
)

type sqlserverObserver struct {
	db      *sqlserverDB
	session int64
}

func (db *sqlserverDB) observe(ctx context.Context) (observer, error) {
	other, err := connectSQLServer(ctx, &identity{address: db.address, user: db.user, isSibling: true}, db.server)
	return sqlserverObserver{other, db.number}, err
}

func (o sqlserverObserver) waitOf(ctx context.Context, wait Wait) (Wait, bool) {
	rows, _ := o.db.Query(ctx, sqlserverSQL().Blocker(o.session)).All() // The user may lack the privilege.
	if len(rows) > 0 {
		wait.Holder = rows[0][0].Text
	}
	return wait, len(rows) > 0
}

func (o sqlserverObserver) hangUp() { _ = o.db.conn.Close() }

// execPolitely repeats one statement at a time. One that gives up on a lock leaves the transaction as it was.
func (db *sqlserverDB) execPolitely(ctx context.Context, statements []string) error {
	const brief = time.Second
	sql := sqlserverSQL()
	relax := script(sql.SurviveErrors(false), sql.LimitWaits(db.waitLimit()))
	err := db.Exec(ctx, script(sql.SurviveErrors(true), sql.LimitWaits(brief)))
	for _, statement := range statements {
		if err == nil {
			err = db.persist(ctx, brief, func() error { return db.Exec(ctx, statement) })
		}
	}
	return cmp.Or(err, db.Exec(ctx, relax))
}
