package connector

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-sql-driver/mysql"

	"gatec/compiler"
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

// mysqlRows is the driver's result of several statements.
type mysqlRows = driver.RowsNextResultSet

type mysqlDB struct {
	*identity
	conn   mysqlConn
	server driver.Connector
	// name lets another session end this one. Its number would not do: behind a proxy, or after a restart, that may be another's.
	name   string
	number int64
	// packet is how many bytes the server takes in one message.
	packet int
	// locked lists the targets whose scratch tables are this session's to drop.
	locked   []compiler.Table
	lifeline *lifeline
}

func openMySQL(ctx context.Context, self *identity) (DB, error) {
	config, isTLSByDefault, err := mysqlConfig(self.address.Server())
	if err != nil {
		return nil, err
	}
	self.user = config.User
	server, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	// The driver's own time-out covers only the dialling, not a server that then says nothing.
	timed, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	db, err := connectMySQL(timed, self, server)
	switch {
	case err == nil:
		return db, nil
	case ctx.Err() == nil && timed.Err() != nil:
		return nil, fmt.Errorf("the server did not answer within %s", config.Timeout)
	case errors.Is(err, mysql.ErrCleartextPassword):
		return nil, errors.New("the server asks for the password in clear text, which needs ssl-mode=verify-identity or verify-ca")
	case isTLSByDefault:
		return nil, explainTLS(err, "ssl-ca", "ssl-mode=required to check nothing, or ssl-mode=disabled")
	default:
		return nil, err
	}
}

func connectMySQL(ctx context.Context, self *identity, server driver.Connector) (*mysqlDB, error) {
	conn, err := server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	db := &mysqlDB{identity: self, conn: conn.(mysqlConn), server: server, name: "gatec.session." + rand.Text()}
	if err := db.setUp(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return db, nil
}

func (db *mysqlDB) setUp(ctx context.Context) error {
	sql, wait := mysqlSQL(), db.patience.bound()
	if db.isSibling {
		wait = 0
	}
	settings := sql.Settings()
	if db.access == Read {
		settings = sql.QuerySettings()
	}
	settings = append(settings, sql.LimitTableWaits(wait), sql.LimitRowWaits(wait), sql.Introduce(), sql.NameSession(db.name))
	result, err := db.conn.QueryContext(ctx, script(settings...), nil)
	if err != nil {
		return err
	}
	defer result.Close() // It fails on a cluster without locks, which can still be a source.
	return readMySQL(result, func(row Row) error {
		number, numberErr := strconv.ParseInt(row[0].Text, 10, 64)
		packet, packetErr := strconv.Atoi(row[1].Text)
		db.number, db.packet = number, packet
		return errors.Join(numberErr, packetErr)
	})
}

// another opens a session that serves this one, and waits for nothing.
func (db *mysqlDB) another(ctx context.Context) (*mysqlDB, error) {
	return connectMySQL(ctx, &identity{address: db.address, user: db.user, access: db.access, isSibling: true}, db.server)
}

func (*mysqlDB) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("mysql") }

func (db *mysqlDB) Stores(text string) bool { return len(text) <= db.packet && utf8.ValidString(text) }

func (db *mysqlDB) StoresBytes(size int) bool { return size <= db.packet }

// Exec needs no look at the warnings, as the strict SQL mode makes errors of them in a statement that writes.
func (db *mysqlDB) Exec(ctx context.Context, statement string) error {
	db.tie(ctx)
	stop := db.watch(ctx, db.observe)
	_, err := db.conn.ExecContext(ctx, statement, nil)
	return db.explain(ctx, err, stop())
}

func (db *mysqlDB) execAll(ctx context.Context, statements []string) error {
	for len(statements) > 0 {
		count, size := 1, len(statements[0])
		for ; count < len(statements) && size+len(statements[count]) < db.packet/2; count++ {
			size += len(statements[count])
		}
		if err := db.Exec(ctx, script(statements[:count]...)); err != nil {
			return err
		}
		statements = statements[count:]
	}
	return nil
}

// Query fails, after its rows, if the server warns that it has changed a value.
func (db *mysqlDB) Query(ctx context.Context, query string) Rows {
	return func(visit func(Row) error) error {
		db.tie(ctx)
		stop := db.watch(ctx, db.observe)
		result, err := db.conn.QueryContext(ctx, script(strings.TrimRight(query, "; \n"), mysqlSQL().Warnings()), nil)
		wait := stop()
		if err != nil {
			return db.explain(ctx, err, wait)
		}
		if !result.(mysqlRows).HasNextResultSet() && isWarnings(result) {
			return db.explain(ctx, result.Close(), wait) // The statement has no result of its own.
		}
		caller := visitor{visit: visit}
		err = readMySQL(result, caller.take)
		if err == nil {
			err = readWarnings(result.(mysqlRows))
		}
		if err != nil {
			db.abandon(result)
			return cmp.Or(caller.err, db.explain(ctx, err, wait))
		}
		return db.explain(ctx, result.Close(), wait)
	}
}

func isWarnings(result driver.Rows) bool {
	return slices.Equal(result.Columns(), []string{"Level", "Code", "Message"})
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
			case uint64:
				cells.add(strconv.AppendUint(cells.text, cell, 10))
			default:
				cells.add(fmt.Append(cells.text, cell))
			}
		}
		if err := visit(cells.take()); err != nil {
			return err
		}
	}
}
