package session

import (
	"fmt"
	"math"
	"time"

	"gatec/compiler"
)

// LimitTableWaits bounds each wait for a table's metadata lock. MySQL waits for a second at least.
func (MySQL) LimitTableWaits(limit time.Duration) string {
	return fmt.Sprintf("SET SESSION lock_wait_timeout = %s", wholeSeconds(limit))
}

// LimitRowWaits bounds each wait for a row's lock.
func (MySQL) LimitRowWaits(limit time.Duration) string {
	return fmt.Sprintf("SET SESSION innodb_lock_wait_timeout = %s", wholeSeconds(limit))
}

func wholeSeconds(limit time.Duration) string {
	if limit == 0 {
		return "1 /*M! - 1 */"
	}
	return fmt.Sprint(min(int64(math.Ceil(limit.Seconds())), mysqlYear))
}

// TableWait is a query with a row if a session of the same user waits for a table's lock. It needs no privilege.
func (MySQL) TableWait(session int64) string {
	return fmt.Sprintf("SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = %d AND STATE LIKE 'Waiting for %%lock'", session)
}

// Blockers are queries for what a session waits for, and who is in its way. Each works only on some servers,
// and with some privileges.
func (MySQL) Blockers(session int64) []string {
	const holder = "CONCAT('session ', %s, ' (user ', %s, ')')"
	processHolder := fmt.Sprintf(holder, "p.ID", "p.USER")
	return []string{
		fmt.Sprintf(`SELECT CONCAT_WS('.', w.OBJECT_SCHEMA, w.OBJECT_NAME), %s
FROM performance_schema.threads AS me
JOIN performance_schema.metadata_locks AS w ON w.OWNER_THREAD_ID = me.THREAD_ID AND w.LOCK_STATUS = 'PENDING'
JOIN performance_schema.metadata_locks AS h ON h.OBJECT_TYPE = w.OBJECT_TYPE AND h.OBJECT_SCHEMA <=> w.OBJECT_SCHEMA
  AND h.OBJECT_NAME <=> w.OBJECT_NAME AND h.LOCK_STATUS = 'GRANTED' AND h.OWNER_THREAD_ID <> me.THREAD_ID
JOIN performance_schema.threads AS t ON t.THREAD_ID = h.OWNER_THREAD_ID
WHERE me.PROCESSLIST_ID = %d LIMIT 1`, fmt.Sprintf(holder, "t.PROCESSLIST_ID", "t.PROCESSLIST_USER"), session),
		fmt.Sprintf(`SELECT CONCAT('a row of ', w.OBJECT_SCHEMA, '.', w.OBJECT_NAME), %s
FROM performance_schema.threads AS me
JOIN performance_schema.data_lock_waits AS l ON l.REQUESTING_THREAD_ID = me.THREAD_ID
JOIN performance_schema.data_locks AS w ON w.ENGINE_LOCK_ID = l.REQUESTING_ENGINE_LOCK_ID
JOIN information_schema.INNODB_TRX AS h ON h.trx_id = l.BLOCKING_ENGINE_TRANSACTION_ID
JOIN information_schema.PROCESSLIST AS p ON p.ID = h.trx_mysql_thread_id
WHERE me.PROCESSLIST_ID = %d LIMIT 1`, processHolder, session),
		fmt.Sprintf(`SELECT CONCAT('a row of ', w.lock_table), %s
FROM information_schema.INNODB_TRX AS me
JOIN information_schema.INNODB_LOCK_WAITS AS l ON l.requesting_trx_id = me.trx_id
JOIN information_schema.INNODB_LOCKS AS w ON w.lock_id = l.requested_lock_id
JOIN information_schema.INNODB_TRX AS h ON h.trx_id = l.blocking_trx_id
JOIN information_schema.PROCESSLIST AS p ON p.ID = h.trx_mysql_thread_id
WHERE me.trx_mysql_thread_id = %d LIMIT 1`, processHolder, session),
	}
}

// A server that is at work on a statement does not notice that its client has died, but one that is idle does.
// So a run keeps an idle session, its lifeline, whose lock is freed at once, and ties the working one to it.

// HoldLifeline makes this session the lifeline of another.
func (MySQL) HoldLifeline(session int64) string {
	return fmt.Sprintf("SELECT GET_LOCK('gatec.lifeline.%d', 0)", session)
}

// Tie says that this session has a lifeline.
func (MySQL) Tie(session int64) string {
	return fmt.Sprintf("DO GET_LOCK('gatec.tied.%d', 0)", session)
}

// DeadHolder is a query for the number of the session that has a target's lock and has lost its lifeline, or null.
func (e MySQL) DeadHolder(target compiler.Table) string {
	return "SELECT IF(IS_USED_LOCK(CONCAT('gatec.tied.', id)) = id AND IS_FREE_LOCK(CONCAT('gatec.lifeline.', id)), id, NULL)\n" +
		"FROM (SELECT IS_USED_LOCK(" + e.lockName(target) + ") AS id LIMIT 1) AS holder"
}

// NameSession takes a lock whose only use is to let another session find this one.
func (e MySQL) NameSession(name string) string { return "DO GET_LOCK(" + e.Names.Text(name) + ", 0)" }

// FindSession is a query for the number of a named session, or null if this server has none.
func (e MySQL) FindSession(name string) string {
	return "SELECT IS_USED_LOCK(" + e.Names.Text(name) + ")"
}

// AwaitSession waits until a named session has ended.
func (e MySQL) AwaitSession(name string) string { return "DO GET_LOCK(" + e.Names.Text(name) + ", 60)" }

// Kill ends a session.
func (MySQL) Kill(session int64) string { return fmt.Sprintf("KILL CONNECTION %d", session) }

// KillStatement ends the statement that a session is running.
func (MySQL) KillStatement(session int64) string { return fmt.Sprintf("KILL QUERY %d", session) }
