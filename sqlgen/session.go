package sqlgen

import (
	"gatec/compiler"
	"gatec/sqlgen/session"
)

// SessionOf gives a dialect's statements about a session.
func SessionOf(d Dialect) session.Engine { return session.For(d.Name(), NamesOf(d)) }

// NamesOf gives a dialect's quoting.
func NamesOf(d Dialect) session.Names { return quoting{d} }

type quoting struct{ d Dialect }

func (q quoting) Table(table compiler.Table) string { return tableName(q.d, table) }

func (q quoting) Name(name string) string { return q.d.quote(name) }

func (q quoting) Text(text string) string { return q.d.text(text) }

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

// TableName is a table's name as SQL spells it.
func TableName(d Dialect, table compiler.Table) string { return tableName(d, table) }

// Quote spells a column's name.
func Quote(d Dialect, name string) string { return d.quote(name) }
