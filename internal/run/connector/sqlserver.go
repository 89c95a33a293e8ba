package connector

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	mssql "github.com/microsoft/go-mssqldb"

	"gatec/compiler"
	"gatec/sqlgen"
)

// sqlserverDB has the driver's own connection. The pool of database/sql would replace a broken one unseen,
// and with it the session's settings, locks and transaction.
type sqlserverDB struct {
	*identity
	conn   *mssql.Conn
	server *mssql.Connector
	number int64
	// locked has a target for each time that its lock was taken.
	locked []compiler.Table
}

func openSQLServer(ctx context.Context, self *identity) (DB, error) {
	config, isTLSByDefault, err := sqlserverConfig(self.address.Server())
	if err != nil {
		return nil, err
	}
	self.user = config.User
	// The driver's own time-out covers only the dialling, not a server that then says nothing.
	timed, cancel := context.WithTimeout(ctx, config.DialTimeout)
	defer cancel()
	db, err := connectSQLServer(timed, self, mssql.NewConnectorConfig(config))
	switch {
	case err == nil:
		return db, nil
	case ctx.Err() == nil && timed.Err() != nil:
		return nil, fmt.Errorf("the server did not answer within %s", config.DialTimeout)
	case isTLSByDefault:
		if strings.Contains(err.Error(), "does not support encryption") {
			err = fmt.Errorf("TLS: %w", err)
		}
		return nil, explainTLS(err, "certificate", "trustservercertificate=true to check nothing, or encrypt=disable")
	default:
		return nil, err
	}
}

func connectSQLServer(ctx context.Context, self *identity, server *mssql.Connector) (*sqlserverDB, error) {
	conn, err := server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	db, sql := &sqlserverDB{identity: self, conn: conn.(*mssql.Conn), server: server}, sqlserverSQL()
	err = db.read(ctx, script(append(sql.Settings(), sql.LimitWaits(db.waitLimit()), sql.Introduce())...), func(row Row) (err error) {
		db.number, err = strconv.ParseInt(row[0].Text, 10, 64)
		return err
	})
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return db, nil
}

func (db *sqlserverDB) waitLimit() time.Duration {
	if db.isSibling {
		return shortestWait
	}
	return db.patience.bound()
}

func (*sqlserverDB) Dialect() sqlgen.Dialect { return sqlgen.MustLookup("sqlserver") }

// sqlserverLargestValue is in bytes, of which a string takes up to two for each of UTF-8.
const sqlserverLargestValue = 1<<31 - 1

// Stores refuses a zero byte, which the server's functions and tools take for nothing, or for the end of the text.
func (*sqlserverDB) Stores(text string) bool {
	return len(text) <= sqlserverLargestValue/2 && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

func (*sqlserverDB) StoresBytes(size int) bool { return size <= sqlserverLargestValue }

func (db *sqlserverDB) Exec(ctx context.Context, statement string) error {
	return db.call(ctx, statement, nil)
}

// call runs a batch or, with arguments, a procedure.
func (db *sqlserverDB) call(ctx context.Context, text string, arguments []driver.NamedValue) error {
	stop := db.watch(ctx, db.observe)
	statement, err := db.conn.PrepareContext(ctx, text)
	if err == nil {
		_, err = statement.(driver.StmtExecContext).ExecContext(ctx, arguments)
	}
	return db.explain(ctx, err, stop())
}

// execAll gives each statement a batch. The server compiles a batch against the tables as they are before it runs.
func (db *sqlserverDB) execAll(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if err := db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (db *sqlserverDB) Query(ctx context.Context, query string) Rows {
	return func(visit func(Row) error) error {
		stop := db.watch(ctx, db.observe)
		caller := visitor{visit: func(row Row) error {
			stop()
			return visit(row)
		}}
		err := db.read(ctx, query, caller.take)
		return cmp.Or(caller.err, db.explain(ctx, err, stop()))
	}
}

// read visits the rows of each result of a batch.
func (db *sqlserverDB) read(ctx context.Context, batch string, visit func(Row) error) error {
	statement, err := db.conn.PrepareContext(ctx, batch)
	if err != nil {
		return err
	}
	opened, err := statement.(driver.StmtQueryContext).QueryContext(ctx, nil)
	if err != nil {
		return err
	}
	result := opened.(*mssql.Rows)
	err = readSQLServer(result, visit)
	for err == nil && result.NextResultSet() == nil {
		err = readSQLServer(result, visit)
	}
	return cmp.Or(err, result.Close())
}

func readSQLServer(result *mssql.Rows, visit func(Row) error) error {
	var cells rowBuilder
	values := make([]driver.Value, len(result.Columns()))
	timeLayouts := make([]string, len(values))
	for i := range values {
		timeLayouts[i] = time.DateTime + ".9999999"
		if result.ColumnTypeDatabaseTypeName(i) == "DATE" {
			timeLayouts[i] = time.DateOnly
		}
	}
	for {
		err := result.Next(values)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, cell := range values {
			switch cell := cell.(type) {
			case nil:
				cells.addNull()
			case string:
				cells.add(append(cells.text, cell...))
			case []byte:
				cells.add(append(cells.text, cell...))
			case int64:
				cells.add(strconv.AppendInt(cells.text, cell, 10))
			case time.Time:
				cells.add(cell.UTC().AppendFormat(cells.text, timeLayouts[i]))
			default:
				cells.add(fmt.Append(cells.text, cell))
			}
		}
		if err := visit(cells.take()); err != nil {
			return err
		}
	}
}

func (db *sqlserverDB) TryLock(ctx context.Context, target compiler.Table) (bool, error) {
	locked, err := lockByQuery(ctx, db, sqlserverSQL().TryLock(target))
	if locked {
		db.locked = append(db.locked, target)
	}
	return locked, err
}

// Close frees the locks at once, where a closed socket would leave them until the server notices.
func (db *sqlserverDB) Close() error {
	if len(db.locked) > 0 && db.conn.IsValid() {
		const releaseTimeout = time.Minute
		ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
		defer cancel()
		release := sqlserverSQL().Rollback()
		for _, target := range db.locked {
			release = append(release, sqlserverSQL().Release(target))
		}
		_ = db.execAll(ctx, release) // The end of the session does the same.
	}
	return db.conn.Close()
}
