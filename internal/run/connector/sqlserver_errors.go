package connector

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"

	mssql "github.com/microsoft/go-mssqldb"

	"gatec/sqlgen/session"
)

const sqlserverLockTimeout = 1222

// sqlserverErrorsWithoutCells are about the server, privileges, locks, room and the definitions of tables.
var sqlserverErrorsWithoutCells = []int32{
	207, 208, 229, 230, 262, 297, 300, 511, 701, 916, 1101, 1105, 1205, 2714, 2760, 3906, 3952, 3960, 3961,
	4060, 5074, 8623, 8632, 9002, 18456,
}

func (db *sqlserverDB) explain(ctx context.Context, err error, wait Wait) error {
	failure, ok := errors.AsType[mssql.Error](err)
	is := func(numbers ...int32) bool {
		return slices.ContainsFunc(append(failure.All, failure), func(e mssql.Error) bool { return slices.Contains(numbers, e.Number) })
	}
	mayQuote := func(e mssql.Error) bool { return !slices.Contains(sqlserverErrorsWithoutCells, e.Number) }
	switch {
	case errors.Is(err, driver.ErrBadConn), errors.Is(err, io.EOF):
		err = errors.New("the connection to the server was lost")
	case !ok:
	case is(sqlserverLockTimeout, session.SQLServerLockRefused):
		err = &LockError{wait, db.patience.Limit}
	case is(session.SQLServerRowSecurity):
		err = fmt.Errorf("%s; %w", failure.Message, ErrRowSecurity)
	case mayQuote(failure) || slices.ContainsFunc(failure.All, mayQuote):
		err = quotingError{err, fmt.Sprintf("a statement failed (error %d)", failure.Number)}
	}
	return db.blame(ctx, err)
}
