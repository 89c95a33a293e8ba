package logsql

import "fmt"

func (l *Log) slot() string {
	return "(" + l.names.Text(l.Name+"_") + " || (SELECT oid FROM pg_database WHERE datname = current_database()))::name"
}

// serverProblem is null if the server can keep the log.
const serverProblem = `CASE
    WHEN current_setting('server_version_num')::int < 150000 THEN 'the change log needs PostgreSQL 15 or later'
    WHEN pg_is_in_recovery() THEN 'the server is a standby; the change log is read at the primary'
    WHEN current_setting('wal_level') <> 'logical'
      THEN 'the server keeps no logical log; its owner must run ALTER SYSTEM SET wal_level = logical, and restart it'
  END`

// Slot is a query for one row: what keeps the server from having a log, the slot's name, whether the slot is valid (null
// if there is none), its position, the first position that it holds back, and the end of the log.
func (l *Log) Slot() string {
	return `SELECT ` + serverProblem + `, n.name, s.wal_status <> 'lost' AND s.plugin = 'pgoutput' OR s.slot_name <> n.name,
  s.confirmed_flush_lsn, s.restart_lsn, CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_flush_lsn() END
FROM (SELECT ` + l.slot() + ` AS name) AS n LEFT JOIN pg_replication_slots AS s ON s.slot_name = n.name`
}

// Moment is a query for the transaction's snapshot, the end of the log, the date, the server's encoding, and a text that
// changes when the server recovers from a crash, and so may have lost commits that it had already shown.
func (*Log) Moment() string {
	return `SELECT pg_current_snapshot(), pg_current_wal_flush_lsn(), (now() AT TIME ZONE 'UTC')::date,
  current_setting('server_encoding'), pg_stat_get_bgwriter_stat_reset_time()`
}

func (l *Log) peek(upTo, most string) string {
	return fmt.Sprintf("pg_logical_slot_peek_binary_changes(%s, %s, %s, 'proto_version', '1', 'publication_names', %s)",
		l.slot(), upTo, most, l.names.Text(l.Name))
}

// Messages is a query for the slot's messages up to a position, or only for those that begin a transaction. It leaves
// the slot where it is. Its last row has, in a second column, where that is.
func (l *Log) Messages(upTo string, onlyBegins bool) string {
	where := ""
	if onlyBegins {
		where = " WHERE get_byte(data, 0) = ascii('B')"
	}
	return "SELECT data, NULL FROM " + l.peek(l.names.Text(upTo), "NULL") + where +
		"\nUNION ALL SELECT NULL, confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = " + l.slot()
}

// Poll is a query for the end of the log, and for whether the slot has a change. It decodes nothing if the log still
// ends where it did.
func (l *Log) Poll(lastEnd string) string {
	return "SELECT position, CASE WHEN position <> " + l.names.Text(lastEnd) + " THEN EXISTS (SELECT FROM " + l.peek("position", "1") +
		") ELSE FALSE END FROM pg_current_wal_flush_lsn() AS position"
}

// Advance lets the server drop its log up to a position.
func (l *Log) Advance(to string) string {
	return fmt.Sprintf("SELECT pg_replication_slot_advance(slot_name, %[1]s) FROM pg_replication_slots\n"+
		"WHERE slot_name = %[2]s AND confirmed_flush_lsn < %[1]s", l.names.Text(to), l.slot())
}
