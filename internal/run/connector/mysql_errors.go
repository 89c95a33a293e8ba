package connector

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-sql-driver/mysql"
)

const mysqlLockTimeout = 1205

// mysqlErrorsWithoutCells are about the server, privileges, locks, room and the definitions of tables.
var mysqlErrorsWithoutCells = []uint16{
	1021, 1030, 1037, 1038, 1040, 1044, 1045, 1046, 1049, 1050, 1053, 1054, 1114, 1118, 1142, 1143, 1146, 1153, 1203,
	1213, 1226, 1227, 1290, 1301, 1317, 1356, 1412, 1449, 1665, 1792, 1836, 1927, 3750,
}

func (db *mysqlDB) explain(ctx context.Context, err error, wait Wait) error {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	switch {
	case errors.Is(err, mysql.ErrInvalidConn), errors.Is(err, driver.ErrBadConn):
		err = errors.New("the connection to the server was lost")
	case ok && failure.Number == mysqlLockTimeout:
		err = &LockError{wait, db.patience.Limit}
	case ok && !slices.Contains(mysqlErrorsWithoutCells, failure.Number):
		err = quotingError{err, fmt.Sprintf("error %d: %s", failure.Number, describeSQLState(string(failure.SQLState[:])))}
	}
	return db.blame(ctx, err)
}

// lossOf says what a warning means for the result, if that is a null, a cut or a changed value, or missing rows.
func lossOf(code string) (loss string, ok bool) {
	switch code {
	case "1301", "1256":
		return "gave null for a value that outgrew max_allowed_packet; raise that setting", true
	case "1260":
		return "cut a value at group_concat_max_len or max_allowed_packet", true
	case "1300", "1977", "3854":
		return "changed text that it could not convert; declare the column as bytes, or mend the value", true
	case "1931":
		return "stopped before it had read all rows", true
	case "1205", "1684":
		return "left out a table whose definition is being changed; run again", true
	case "1139":
		return "could not finish matching a pattern", true
	default:
		return "", false
	}
}

func readWarnings(result mysqlRows) error {
	if err := result.NextResultSet(); errors.Is(err, io.EOF) {
		return errors.New("the server did not say whether it had warnings")
	} else if err != nil {
		return err
	}
	return readMySQL(result, func(warning Row) error {
		code, message := warning[1].Text, warning[2].Text
		loss, ok := lossOf(code)
		if !ok {
			return nil
		}
		safe := fmt.Sprintf("the server %s (warning %s)", loss, code)
		return quotingError{errors.New(safe + ": " + message), safe}
	})
}
