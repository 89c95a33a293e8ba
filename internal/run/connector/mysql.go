package connector

import (
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

// mysqlConn is the driver's own connection. The pool of database/sql would replace a broken one unseen,
// and with it the session's settings, locks and transaction.
type mysqlConn interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
	driver.ConnPrepareContext
	driver.Validator
}

type mysqlDB struct {
	conn   mysqlConn
	server driver.Connector
	// name lets another session find this one. Its number would not do: behind a proxy, or after a restart, that may be another's.
	name string
	// locked lists the targets whose scratch tables are this session's to drop.
	locked []compiler.Table
}

func openMySQL(ctx context.Context, address Address, _ Access) (DB, error) {
	config, err := mysqlConfig(address.Server())
	if err != nil {
		return nil, err
	}
	server, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	// The driver's own time-out covers only the dialling, not a server that then says nothing.
	ctx, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	db, err := connectMySQL(ctx, server)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the server did not answer within %s", config.Timeout)
	} else if err != nil {
		return nil, err
	}
	_ = db.Exec(ctx, mysqlSQL().NameSession(db.name)) // A cluster without locks can still be a source.
	return db, nil
}

func connectMySQL(ctx context.Context, server driver.Connector) (*mysqlDB, error) {
	conn, err := server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &mysqlDB{conn: conn.(mysqlConn), server: server, name: "gatec.session." + rand.Text()}, nil
}

func (*mysqlDB) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("mysql") }

func (db *mysqlDB) Exec(ctx context.Context, statement string) error {
	_, err := db.conn.ExecContext(ctx, statement, nil)
	return explainMySQL(err)
}

// explainMySQL rewords the driver's "invalid connection" and "bad connection".
func explainMySQL(err error) error {
	if errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) {
		return errors.New("the connection to the server was lost")
	}
	return err
}

func (db *mysqlDB) Query(ctx context.Context, query string) Rows {
	return func(visit func(Row) error) error {
		result, err := db.conn.QueryContext(ctx, query, nil)
		if err != nil {
			return explainMySQL(err)
		}
		if err := readMySQL(result, visit); err != nil {
			db.abandon(result)
			return explainMySQL(err)
		}
		return explainMySQL(result.Close())
	}
}

func readMySQL(result driver.Rows, visit func(Row) error) error {
	var cells rowBuilder
	values := make([]driver.Value, len(result.Columns()))
	for {
		if err := result.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, cell := range values {
			switch cell := cell.(type) {
			case nil:
				cells.addNull()
			case []byte:
				cells.add(append(cells.text, cell...))
			case int64:
				cells.add(strconv.AppendInt(cells.text, cell, 10))
			default:
				cells.add(fmt.Append(cells.text, cell))
			}
		}
		if err := visit(cells.take()); err != nil {
			return err
		}
	}
}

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
	if other, err := connectMySQL(ctx, db.server); err == nil {
		defer other.conn.Close()
		if Run(ctx, other, sqlgen.Step{Statements: mysqlSQL().Settings()}) == nil {
			do(ctx, other)
		}
	}
}

func (db *mysqlDB) kill(ctx context.Context, name string, onlyStatement bool) error {
	session, err := db.number(ctx, mysqlSQL().FindSession(name))
	if err != nil || session == 0 {
		return err
	}
	if onlyStatement {
		return db.Exec(ctx, mysqlSQL().KillStatement(session))
	}
	return db.Exec(ctx, mysqlSQL().Kill(session))
}

// number runs a query that gives one, or null for 0.
func (db *mysqlDB) number(ctx context.Context, query string) (int64, error) {
	rows, err := db.Query(ctx, query).All()
	if err != nil || rows[0][0].State == value.Null {
		return 0, err
	}
	return strconv.ParseInt(rows[0][0].Text, 10, 64)
}

func (db *mysqlDB) TryLock(ctx context.Context, target compiler.Table) (bool, error) {
	locked, err := lockByQuery(ctx, db, mysqlSQL().TryLock(target))
	if locked {
		db.locked = append(db.locked, target)
	}
	return locked, err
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
		if err := Run(ctx, db, sqlgen.Step{Statements: mysqlSQL().Rollback()}); err != nil {
			return err
		}
		if err := db.tidy(ctx, target); err != nil {
			return err
		}
		if err := Run(ctx, db, sqlgen.Step{Statements: mysqlSQL().Unlock(target)}); err != nil {
			return err
		}
	}
	return nil
}
