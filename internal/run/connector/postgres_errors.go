package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrRowSecurity says that a policy could hide rows from the reader.
var ErrRowSecurity = errors.New("rows that a policy hides would count as deleted, so read as a user with BYPASSRLS, " +
	"or add `row_security \"accept\"` to the source's options if the feed is meant to have only the rows that this user sees")

// The SQLSTATEs that gatec acts on.
const (
	stateUntranslatable  = "22P05"
	stateNoPrivilege     = "42501"
	stateWrongObjectType = "42809"
	stateLockTimeout     = "55P03"
)

// postgresClassesWithoutCells are the classes of SQLSTATE that are about the server, the session or its locks.
var postgresClassesWithoutCells = []string{"08", "25", "28", "2B", "3D", "40", "53", "54", "55", "57", "58"}

func hasSQLState(err error, states ...string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(states, failure.Code)
}

func (db *postgresDB) explain(ctx context.Context, err error, wait Wait) error {
	db.hasFailed = db.hasFailed || err != nil || ctx.Err() != nil
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return db.blame(ctx, err)
	}
	failure.Message = string(db.encoding.appendDecoded(nil, []byte(failure.Message)))
	switch {
	case failure.Code == stateLockTimeout:
		err = &LockError{wait, db.patience.Limit}
	case failure.Routine == "check_enable_rls":
		err = fmt.Errorf("%w; %w", err, ErrRowSecurity)
	case mayQuoteCell(failure):
		err = quotingError{err, describeSQLState(failure.Code)}
	}
	return db.blame(ctx, err)
}

// mayQuoteCell holds for any error from inside a function, which can choose its code and its words.
// An error with a position is about the statement's own text, and came before any row was read.
func mayQuoteCell(failure *pgconn.PgError) bool {
	isAboutServer := slices.Contains(postgresClassesWithoutCells, sqlStateClass(failure.Code)) || failure.Code == stateNoPrivilege
	isAboutText := failure.Position > 0 && sqlStateClass(failure.Code) == "42"
	return failure.Where != "" || !isAboutServer && !isAboutText
}
