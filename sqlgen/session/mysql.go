package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"gatec/compiler"
)

// MySQL is MySQL and MariaDB. The few words in which they differ are in comments that only one of them
// executes: MariaDB skips one with a version of MySQL 5.7 or 8, and MySQL skips any that starts with M.
type MySQL struct {
	standard
	Names Names
}

// MySQLCollation compares code points and does not pad. Neither server knows the other's name for it.
const MySQLCollation = "COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */"

// mysqlYear is the longest time, in seconds, that both servers take for a wait.
const mysqlYear = 31536000

// Settings implements Configurer.
func (e MySQL) Settings() []string {
	// At any stricter level, INSERT … SELECT locks the rows that it reads.
	return append(e.QuerySettings(),
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE",
		"SET SESSION sql_safe_updates = 0, unique_checks = 1")
}

// QuerySettings replace the whole SQL mode, many of whose flags change what a query means. They need no privilege.
func (MySQL) QuerySettings() []string {
	return []string{"SET NAMES utf8mb4 " + MySQLCollation, `SET SESSION
  sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', sql_auto_is_null = 0,
  autocommit = 1, completion_type = 'NO_CHAIN', sql_notes = 0, lc_messages = 'en_US', div_precision_increment = 4,
  sql_select_limit = 18446744073709551615, max_join_size = 18446744073709551615, sql_big_selects = 1,
  group_concat_max_len = 1073741824, max_sort_length = 3072, sort_buffer_size = 33554432,
  wait_timeout = 2147483, net_read_timeout = 86400, net_write_timeout = 86400
  /*!80017 , max_execution_time = 0 */
  /*M! , max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
  idle_write_transaction_timeout = 0, max_error_count = 65535, system_versioning_asof = DEFAULT,
  default_regex_flags = '', in_predicate_conversion_threshold = 0 */`}
}

// Begin implements Transactor.
func (MySQL) Begin(bool) []string { return []string{"START TRANSACTION"} }

// BeginRead leaves the snapshot to the first read of a row, so that HoldSource comes before it.
func (MySQL) BeginRead() []string {
	return []string{"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"}
}

// HoldSource opens the tables, which takes their metadata locks, and reads no row. There is no row-level security.
func (e MySQL) HoldSource(tables []compiler.Table, _ bool) []string {
	return []string{"DO " + commas(each(tables, func(table compiler.Table) string {
		return "(SELECT 1 FROM " + e.Names.Table(table) + " WHERE FALSE)"
	}))}
}

func (e MySQL) schemaOf(table compiler.Table) string {
	return namePart(e.Names, table, 1, "DATABASE()")
}

// lockName is a hash, as a name may have 64 characters and is shared by all databases of the server.
func (e MySQL) lockName(target compiler.Table) string {
	name := "CONCAT(" + e.schemaOf(target) + ", " + e.Names.Text("."+ownName(target)) + ")"
	return "CONCAT('gatec.', SHA2(LOWER(" + name + "), 224))"
}

// Lock implements Locker.
func (e MySQL) Lock(target compiler.Table) []string {
	return []string{fmt.Sprintf("DO GET_LOCK(%s, %d)", e.lockName(target), mysqlYear)}
}

// Unlock implements Locker.
func (e MySQL) Unlock(target compiler.Table) []string {
	return []string{"DO RELEASE_LOCK(" + e.lockName(target) + ")"}
}

// TryLock is a query that takes the lock of Lock, and says whether it did.
func (e MySQL) TryLock(target compiler.Table) string {
	return "SELECT GET_LOCK(" + e.lockName(target) + ", 0)"
}

// Describe trusts the keys only of storage engines that hold their own rows.
func (e MySQL) Describe(tables []compiler.Table) string {
	const query = `SELECT %[1]d, 0, '', ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE = 'NO', COLLATION_NAME,
  COALESCE(COLLATION_NAME NOT LIKE '%%nopad_bin' AND COLLATION_NAME NOT LIKE '%%0900_bin', FALSE)
FROM information_schema.COLUMNS WHERE %[2]s
UNION ALL
SELECT %[1]d, IF(INDEX_NAME = 'PRIMARY', 1, 2), INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME,
  '', FALSE, NULL, SUB_PART IS NOT NULL
FROM information_schema.STATISTICS WHERE %[2]s AND NON_UNIQUE = 0 AND (
  SELECT MAX(UPPER(ENGINE)) FROM information_schema.TABLES WHERE %[2]s
) IN ('INNODB', 'MYISAM', 'ARIA', 'MEMORY', 'ROCKSDB', 'NDBCLUSTER')`
	return describeEach(tables, func(place int, table compiler.Table) string {
		return fmt.Sprintf(query, place, "TABLE_SCHEMA = "+e.schemaOf(table)+" AND TABLE_NAME = "+e.Names.Text(ownName(table)))
	})
}

// Tables implements Describer.
func (MySQL) Tables() string {
	return "SELECT NULL, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()"
}

// ScratchPrefix starts the names of one target's scratch tables, and of no other table.
func (e MySQL) ScratchPrefix(target compiler.Table) string {
	const hashBytes = 6
	sum := sha256.Sum256([]byte(e.Names.Table(target)))
	return "_gate_" + hex.EncodeToString(sum[:hashBytes]) + "_"
}

// Leftovers is a query for statements that drop whatever scratch tables earlier loads of a target left.
func (e MySQL) Leftovers(target compiler.Table) string {
	quoted := func(name string) string { return "'`', REPLACE(" + name + ", '`', '``'), '`'" }
	prefix := e.ScratchPrefix(target)
	return strings.Join([]string{
		"SELECT CONCAT('DROP TABLE IF EXISTS ', " + quoted("TABLE_SCHEMA") + ", '.', " + quoted("TABLE_NAME") + ")",
		"FROM information_schema.TABLES WHERE TABLE_SCHEMA IN (" + e.schemaOf(target) + ", DATABASE())",
		fmt.Sprintf("AND LEFT(TABLE_NAME, %d) = %s", len(prefix), e.Names.Text(prefix)),
	}, "\n")
}

// Introduce is a query for the session's number, and how many bytes the server takes in one message.
func (MySQL) Introduce() string { return "SELECT CONNECTION_ID(), @@max_allowed_packet" }

// Warnings is a query for the level, code and text of each warning of the last statement.
func (MySQL) Warnings() string { return "SHOW WARNINGS" }
