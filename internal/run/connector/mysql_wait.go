package connector

import (
	"cmp"
	"context"
	"time"
)

type mysqlObserver struct {
	db      *mysqlDB
	session int64
}

func (db *mysqlDB) observe(ctx context.Context) (observer, error) {
	other, err := db.another(ctx)
	return mysqlObserver{other, db.number}, err
}

func (o mysqlObserver) waitOf(ctx context.Context, wait Wait) (Wait, bool) {
	for _, query := range mysqlSQL().Blockers(o.session) {
		rows, _ := o.db.Query(ctx, query).All() // The next may work.
		if len(rows) > 0 {
			wait.Object, wait.Holder = rows[0][0].Text, cmp.Or(rows[0][1].Text, wait.Holder)
			return wait, true
		}
	}
	rows, _ := o.db.Query(ctx, mysqlSQL().TableWait(o.session)).All()
	wait.Object = "a table"
	return wait, len(rows) > 0
}

func (o mysqlObserver) hangUp() { _ = o.db.conn.Close() }

// execPolitely repeats one statement at a time, since each that changes a table commits.
func (db *mysqlDB) execPolitely(ctx context.Context, statements []string) error {
	const brief = time.Second
	hurry, relax := mysqlSQL().LimitTableWaits(brief), mysqlSQL().LimitTableWaits(db.patience.bound())
	for _, statement := range statements {
		err := db.persist(ctx, brief, func() error { return db.Exec(ctx, script(hurry, statement, relax)) })
		if err != nil {
			_ = db.Exec(ctx, relax) // It fails only if the session is of no more use.
			return err
		}
	}
	return nil
}
