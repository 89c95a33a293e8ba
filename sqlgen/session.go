package sqlgen

import "gatec/compiler"

const sessionPurpose = "Settings for this session alone, so that the server's defaults cannot change a result."

// Session is what a new connection runs first.
func Session(d Dialect) Step { return step(sessionPurpose, d.session()...) }

// Begin starts a transaction that writes.
func Begin(d Dialect) Step { return step("", d.begin(false)...) }

// BeginSnapshot starts a transaction that writes, and whose reads all see one moment.
func BeginSnapshot(d Dialect) Step { return step("", d.begin(true)...) }

// BeginRead starts a transaction that only reads, from one snapshot.
func BeginRead(d Dialect) Step { return step("", d.beginRead()...) }

// Commit ends a transaction.
func Commit(d Dialect) Step { return step("", d.commit()...) }

// Rollback undoes a transaction.
func Rollback(d Dialect) Step { return step("", d.rollback()...) }

// TryLock is a query that says whether it got the lock on a target, which lasts until the session ends.
func TryLock(d Dialect, target compiler.Table) string { return d.tryLock(d.qualify(target)) }

// ColumnsOf is a query for the name and type of each column of a table or view. It has no rows if there is none.
func ColumnsOf(d Dialect, table compiler.Table) string { return d.columnsOf(d.qualify(table)) }

// UniqueKeysOf is a query with a row for each column of each constraint that makes a table's rows unique:
// something that identifies the constraint, then the column's name. It is empty if the engine proves no such thing.
func UniqueKeysOf(d Dialect, table compiler.Table) string { return d.uniqueKeysOf(d.qualify(table)) }

// TableName is a table's name as SQL spells it.
func TableName(d Dialect, table compiler.Table) string { return tableName(d, table) }

// Quote spells a column's name.
func Quote(d Dialect, name string) string { return d.quote(name) }

// Unlock frees the lock of TryLock before the session ends, on an engine whose locks outlive a transaction.
func Unlock(d Dialect, target compiler.Table) Step { return step("", d.unlock(d.qualify(target))...) }
