package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"time"

	"gatec/compiler"
)

// SQLServer is Microsoft SQL Server, from 2019.
type SQLServer struct {
	standard
	Names Names
}

// The numbers of the errors that gatec's own T-SQL raises.
const (
	SQLServerLockRefused = 51222
	SQLServerRowSecurity = 51223
)

// Settings implements Configurer.
func (e SQLServer) Settings() []string { return e.QuerySettings() }

// QuerySettings make any error end the batch and undo the transaction, and keep long values and results whole.
func (SQLServer) QuerySettings() []string {
	return []string{
		"SET XACT_ABORT, NOCOUNT, QUOTED_IDENTIFIER, ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT,\n" +
			"  CONCAT_NULL_YIELDS_NULL ON",
		"SET IMPLICIT_TRANSACTIONS, NUMERIC_ROUNDABORT OFF", "SET TEXTSIZE 2147483647", "SET ROWCOUNT 0",
	}
}

// A scan at the default level, READ COMMITTED with locks, can miss a row that moves while it runs, and that would
// look like a delete. So a read uses row versions where the database keeps them, and otherwise holds its locks.
const (
	readCommitted = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"
	holdsLocks    = "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"
	takesSnapshot = "SET TRANSACTION ISOLATION LEVEL SNAPSHOT"

	thisDatabaseHas  = "IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND "
	ifVersionsQuery  = thisDatabaseHas + "is_read_committed_snapshot_on = 1)\n  "
	ifAllowsSnapshot = thisDatabaseHas + "snapshot_isolation_state = 1)\n  "

	wholeStatements = ifVersionsQuery + readCommitted + "\nELSE " + holdsLocks
	wholeQuery      = ifVersionsQuery + readCommitted + "\nELSE " + ifAllowsSnapshot + takesSnapshot + "\nELSE " + holdsLocks
	// Babelfish changes the level only once the look at the catalog has been committed.
	wholeTransaction = ifAllowsSnapshot + "BEGIN BEGIN TRANSACTION COMMIT TRANSACTION " + takesSnapshot + " END\nELSE " + wholeStatements
)

// ScriptReadSettings are QuerySettings for a file that has one query, and no transaction.
func (e SQLServer) ScriptReadSettings() []string { return append(e.QuerySettings(), wholeQuery) }

// Begin gives each statement its own moment at best, as a SNAPSHOT transaction may not change a table's definition.
func (SQLServer) Begin(snapshot bool) []string {
	if snapshot {
		return []string{wholeStatements, "BEGIN TRANSACTION"}
	}
	return []string{readCommitted, "BEGIN TRANSACTION"}
}

// BeginRead implements Transactor.
func (SQLServer) BeginRead() []string { return []string{wholeTransaction, "BEGIN TRANSACTION"} }

// Commit implements Transactor.
func (SQLServer) Commit() []string { return []string{"COMMIT TRANSACTION", readCommitted} }

// Rollback allows for an error that has undone the transaction already.
func (SQLServer) Rollback() []string {
	return []string{"IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION", readCommitted}
}

// EndRead implements Transactor.
func (e SQLServer) EndRead() []string { return e.Rollback() }

// OwnBatch runs statements as a batch of their own, with their own variables.
func (SQLServer) OwnBatch(statements string) string {
	return "EXEC (N'" + strings.ReplaceAll(statements, "'", "''") + "')"
}

// nameLock leaves the name of a target's lock in @name. It has the database, as Babelfish's locks are the server's.
func (e SQLServer) nameLock(target compiler.Table) string {
	const hashBytes = 12
	sum := sha256.Sum256([]byte(strings.ToLower(ownName(target))))
	return "DECLARE @result int, @name nvarchar(255) = N'gatec." + hex.EncodeToString(sum[:hashBytes]) + ".' + LOWER(" +
		namePart(e.Names, target, 1, "SCHEMA_NAME()") + ") + N'.' + DB_NAME()\n  "
}

// askLock leaves in @result a number that is negative if the lock was not granted.
func (e SQLServer) askLock(target compiler.Table, ownerAndWait string) string {
	return e.nameLock(target) + "EXEC @result = sp_getapplock @name, 'Exclusive', " + ownerAndWait + "\n  "
}

// Release undoes one TryLock.
func (e SQLServer) Release(target compiler.Table) string {
	return e.nameLock(target) + "EXEC @result = sp_releaseapplock @name, 'Session'"
}

// Lock implements Locker.
func (e SQLServer) Lock(target compiler.Table) []string {
	refuse := fmt.Sprintf("IF @result < 0 THROW %d, 'another load has the target', 1", SQLServerLockRefused)
	return []string{e.OwnBatch(e.askLock(target, "'Transaction'") + refuse)}
}

// TryLock is a query that takes the lock of Lock until the session ends, and says whether it did.
func (e SQLServer) TryLock(target compiler.Table) string {
	return e.askLock(target, "'Session', 0") + "SELECT CASE WHEN @result >= 0 THEN 1 ELSE 0 END"
}

// HoldSource takes no lock: the server fails a snapshot's read of a table that was truncated or altered after it began.
// A security policy shows only to a user who may view its definition.
func (e SQLServer) HoldSource(tables []compiler.Table, acceptsRowSecurity bool) []string {
	if acceptsRowSecurity || len(tables) == 0 {
		return nil
	}
	check := fmt.Sprintf(`IF EXISTS (
  SELECT 1 FROM sys.security_predicates AS f JOIN sys.security_policies AS p ON p.object_id = f.object_id
  WHERE p.is_enabled = 1 AND f.predicate_type = 0 AND f.target_object_id IN (%s)
) THROW %d, 'a security policy filters the source', 1`, commas(each(tables, e.objectID)), SQLServerRowSecurity)
	return []string{"IF OBJECT_ID(N'sys.security_predicates') IS NOT NULL " + e.OwnBatch(check)}
}

func (e SQLServer) objectID(table compiler.Table) string {
	return "OBJECT_ID(" + e.Names.Text(e.Names.Table(table)) + ")"
}

// SQLServerColumnType spells the type of a row of sys.columns, as c. An alias type is spelled as the one under it.
const SQLServerColumnType = `CASE TYPE_NAME(c.system_type_id) WHEN 'numeric' THEN 'decimal' WHEN 'timestamp' THEN 'rowversion'
    ELSE COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)) END + CASE
    WHEN TYPE_NAME(c.system_type_id) IN ('decimal', 'numeric') THEN CONCAT('(', c.precision, ',', c.scale, ')')
    WHEN TYPE_NAME(c.system_type_id) IN ('datetime2', 'datetimeoffset', 'time') THEN CONCAT('(', c.scale, ')')
    WHEN TYPE_NAME(c.system_type_id) IN ('varchar', 'nvarchar', 'varbinary') AND c.max_length < 0 THEN '(max)'
    WHEN TYPE_NAME(c.system_type_id) IN ('nchar', 'nvarchar') THEN CONCAT('(', c.max_length / 2, ')')
    WHEN TYPE_NAME(c.system_type_id) IN ('char', 'varchar', 'binary', 'varbinary') THEN CONCAT('(', c.max_length, ')')
    ELSE '' END`

// SQLServerIsUnique holds for a row of sys.indexes, as i, that keeps all of a table's rows apart.
const SQLServerIsUnique = "i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0"

// Describe calls each string column inexact, since every collation pads.
func (e SQLServer) Describe(tables []compiler.Table) string {
	const query = `SELECT %[1]d, 0, CAST(N'' AS nvarchar(128)), c.column_id, c.name, %[3]s,
  CASE WHEN c.is_nullable = 0 AND OBJECTPROPERTY(c.object_id, 'IsUserTable') = 1 THEN 1 ELSE 0 END,
  c.collation_name, CASE WHEN c.collation_name IS NULL THEN 0 ELSE 1 END
FROM sys.columns AS c WHERE c.object_id = %[2]s
UNION ALL
SELECT %[1]d, CASE WHEN i.is_primary_key = 1 THEN 1 ELSE 2 END, i.name, k.key_ordinal,
  COL_NAME(k.object_id, k.column_id), NULL, 0, NULL, 0
FROM sys.indexes AS i JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
WHERE i.object_id = %[2]s AND k.object_id = %[2]s AND k.key_ordinal > 0 AND %[4]s`
	return describeEach(tables, func(place int, table compiler.Table) string {
		return fmt.Sprintf(query, place, e.objectID(table), SQLServerColumnType, SQLServerIsUnique)
	})
}

// Tables implements Describer.
func (SQLServer) Tables() string {
	return "SELECT NULLIF(SCHEMA_NAME(schema_id), SCHEMA_NAME()), name FROM sys.objects WHERE type IN ('U', 'V') AND is_ms_shipped = 0"
}

// Introduce is a query for the session's number.
func (SQLServer) Introduce() string { return "SELECT @@SPID" }

// LimitWaits bounds each wait for a lock.
func (SQLServer) LimitWaits(limit time.Duration) string {
	return fmt.Sprintf("SET LOCK_TIMEOUT %d", min(max(limit.Milliseconds(), 1), math.MaxInt32))
}

// SurviveErrors says whether a failed statement, such as one that gave up on a lock, leaves the transaction open.
func (SQLServer) SurviveErrors(survives bool) string {
	if survives {
		return "SET XACT_ABORT OFF"
	}
	return "SET XACT_ABORT ON"
}

// Blocker is a query with the session that another waits for, if any. It needs VIEW SERVER STATE.
func (SQLServer) Blocker(session int64) string {
	return fmt.Sprintf(`SELECT CONCAT('session ', s.session_id, ' (user ', s.login_name, ')')
FROM sys.dm_exec_requests AS r JOIN sys.dm_exec_sessions AS s ON s.session_id = r.blocking_session_id
WHERE r.session_id = %d`, session)
}

// Insert is a statement for some rows, and the declaration of its parameters: @v1, @v2 and so on, row by row.
// Each column has the type of its parameters, and the type to which they are cast.
func (SQLServer) Insert(table string, columns, sent, cast []string, rows int) (statement, parameters string) {
	var tuples, declared []string
	for range rows {
		cells := make([]string, len(columns))
		for i := range columns {
			name := fmt.Sprintf("@v%d", len(declared)+1)
			cells[i], declared = name, append(declared, name+" "+sent[i])
			if cast[i] != sent[i] {
				cells[i] = "CAST(" + name + " AS " + cast[i] + ")"
			}
		}
		tuples = append(tuples, "("+commas(cells)+")")
	}
	return "INSERT INTO " + table + " (" + commas(columns) + ") VALUES " + commas(tuples), commas(declared)
}

// View gives the statement that made the view, which is null unless the user may view its definition.
func (e SQLServer) View(name compiler.Table) string {
	return "SELECT OBJECT_DEFINITION(object_id) FROM sys.views WHERE object_id = " + e.objectID(name)
}
