package session

import (
	"strings"

	"gatec/compiler"
)

// A shell's session holds a target for several files in a row, each of which takes the lock of Lock again.

// LockSession waits for the lock of Lock, and holds it until the session ends.
func (e Postgres) LockSession(target compiler.Table) string {
	return "SELECT pg_advisory_lock(" + e.lockKey(target) + ")"
}

// LockSession is a query that waits so many seconds for the lock of Lock, and says whether it got it.
func (e MySQL) LockSession(target compiler.Table, seconds string) string {
	return "SELECT COALESCE(GET_LOCK(" + e.lockName(target) + ", " + seconds + "), 0)"
}

// Flag is a variable of the session, which is null until SetFlag.
func (MySQL) Flag(name string) string { return "@gatec_" + strings.ReplaceAll(name, "-", "_") }

// SetFlag gives a Flag a value.
func (e MySQL) SetFlag(name string) string { return "SET " + e.Flag(name) + " = 1" }
