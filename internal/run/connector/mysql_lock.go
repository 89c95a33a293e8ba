package connector

import (
	"context"
	"database/sql/driver"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

// abandon closes a result, which reads the rest of it. If that takes a while, it stops the query.
func (db *mysqlDB) abandon(result driver.Rows) {
	const patience = 100 * time.Millisecond
	stopped := make(chan struct{})
	timer := time.AfterFunc(patience, func() {
		defer close(stopped)
		db.fromOutside(func(ctx context.Context, other *mysqlDB) { _ = other.kill(ctx, db.name, true) })
	})
	if _ = result.Close(); !timer.Stop() {
		<-stopped // Or it might stop the next statement.
	}
}

// fromOutside does what a busy or broken session cannot, if the server can be reached.
func (db *mysqlDB) fromOutside(do func(context.Context, *mysqlDB)) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if other, err := db.another(ctx); err == nil {
		defer other.conn.Close()
		do(ctx, other)
	}
}

func (db *mysqlDB) kill(ctx context.Context, name string, onlyStatement bool) error {
	session, err := db.queryNumber(ctx, mysqlSQL().FindSession(name))
	if err != nil || session == 0 {
		return err
	}
	if onlyStatement {
		return db.Exec(ctx, mysqlSQL().KillStatement(session))
	}
	return db.Exec(ctx, mysqlSQL().Kill(session))
}

// queryNumber runs a query that gives one, or null for 0.
func (db *mysqlDB) queryNumber(ctx context.Context, query string) (int64, error) {
	rows, err := db.Query(ctx, query).All()
	if err != nil || rows[0][0].State == value.Null {
		return 0, err
	}
	return strconv.ParseInt(rows[0][0].Text, 10, 64)
}

func (db *mysqlDB) TryLock(ctx context.Context, target compiler.Table) (bool, error) {
	locked, err := lockByQuery(ctx, db, mysqlSQL().TryLock(target))
	if err != nil {
		return false, err
	}
	if !locked {
		db.endDeadHolder(ctx, target)
		return false, nil
	}
	db.locked = append(db.locked, target)
	if db.lifeline == nil && !db.isSibling {
		db.lifeline = db.throwLifeline()
	}
	return true, nil
}

// endDeadHolder stops what a killed run has left at work. If that is refused, the lock is free once the work ends.
func (db *mysqlDB) endDeadHolder(ctx context.Context, target compiler.Table) {
	session, err := db.queryNumber(ctx, mysqlSQL().DeadHolder(target))
	if err == nil && session != 0 {
		_ = db.Exec(ctx, mysqlSQL().Kill(session))
	}
}

// lifeline is an idle session by which others can tell that this process lives: see session.MySQL.HoldLifeline.
// It connects in the background, and a run does without it if the server has no room.
type lifeline struct {
	isHeld atomic.Bool
	cut    context.CancelFunc
}

func (db *mysqlDB) throwLifeline() *lifeline {
	ctx, cancel := context.WithCancel(context.Background())
	line := &lifeline{cut: cancel}
	go func() {
		other, err := db.another(ctx)
		if err != nil {
			return
		}
		defer other.conn.Close()
		// Asking again keeps a proxy from taking the session for abandoned.
		const interval = 20 * time.Second
		for isFirst := true; ctx.Err() == nil; pause(ctx, interval) {
			isHeld, _ := lockByQuery(ctx, other, mysqlSQL().HoldLifeline(db.number))
			if isFirst {
				line.isHeld.Store(isHeld)
			}
			isFirst = false
		}
	}()
	return line
}

// tie comes before each statement, and acts once, when the lifeline is there.
func (db *mysqlDB) tie(ctx context.Context) {
	if db.lifeline != nil && db.lifeline.isHeld.Swap(false) {
		_, _ = db.conn.ExecContext(ctx, mysqlSQL().Tie(db.number), nil) // The next statement reports a broken connection.
	}
}

// tidy drops the scratch tables of this load, and any that a killed one left.
func (db *mysqlDB) tidy(ctx context.Context, target compiler.Table) error {
	drops, err := db.Query(ctx, mysqlSQL().Leftovers(target)).All()
	for _, drop := range drops {
		err = errors.Join(err, db.Exec(ctx, drop[0].Text))
	}
	return err
}

func (db *mysqlDB) Close() error {
	if db.lifeline != nil {
		defer db.lifeline.cut()
	}
	if !db.conn.IsValid() {
		// When a context ends, the driver only closes the socket. That leaves the server at work, and holding the lock.
		db.fromOutside(func(ctx context.Context, other *mysqlDB) {
			if other.kill(ctx, db.name, false) == nil && other.Exec(ctx, mysqlSQL().AwaitSession(db.name)) == nil {
				for _, target := range db.locked {
					_, _ = other.TryLock(ctx, target)
				}
				_ = other.release(ctx)
			}
		})
		return db.conn.Close()
	}
	const releaseTimeout = time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	return errors.Join(db.release(ctx), db.conn.Close())
}

// release frees the locks at once, where a closed socket would leave them until the server notices.
func (db *mysqlDB) release(ctx context.Context) error {
	for _, target := range db.locked {
		// Dropping a table would commit.
		if err := db.execAll(ctx, mysqlSQL().Rollback()); err != nil {
			return err
		}
		if err := db.tidy(ctx, target); err != nil {
			return err
		}
		if err := db.execAll(ctx, mysqlSQL().Unlock(target)); err != nil {
			return err
		}
	}
	return nil
}
