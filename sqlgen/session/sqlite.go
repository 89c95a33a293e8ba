package session

import (
	"fmt"
	"strings"

	"gatec/compiler"
)

// SQLite has no settings that outlive a session, and its readers never see half of a change.
type SQLite struct {
	standard
	Names Names
}

// Begin takes the one lock for writing at once, as a transaction that has read cannot wait for it.
func (SQLite) Begin(bool) []string { return []string{"BEGIN IMMEDIATE"} }

// Describe cannot tell a column's collation: see Compare. A primary key may hold nulls unless it is the rowid,
// and that of a virtual table proves nothing.
func (e SQLite) Describe(tables []compiler.Table) string {
	rows := make([]string, len(tables))
	for place, table := range tables {
		rows[place] = fmt.Sprintf("(%d, %s)", place, e.Names.Text(ownName(table)))
	}
	return `WITH t (place, name) AS (VALUES ` + strings.Join(rows, ", ") + `),
c AS MATERIALIZED (
  SELECT t.place, x.cid, x.name, x.type, x."notnull", x.pk,
    x.pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk')
      AND EXISTS (SELECT 1 FROM pragma_table_list(t.name) WHERE type = 'table') AS is_rowid
  FROM t, pragma_table_xinfo(t.name) AS x
)
SELECT place, 0, '', cid, name, type, "notnull" OR is_rowid, NULL, FALSE FROM c
UNION ALL
SELECT place, 1, '', pk, name, '', FALSE, NULL, FALSE FROM c WHERE is_rowid
UNION ALL
SELECT t.place, iif(i.origin = 'pk', 1, 2), i.name, k.seqno, k.name, '', FALSE, upper(k.coll), FALSE
FROM t, pragma_index_list(t.name) AS i, pragma_index_xinfo(i.name) AS k
WHERE i."unique" AND NOT i.partial AND k."key"` + factOrder
}

// Compare is a query for the name of a column's collation, found by trying it. It reads no rows, and fails
// if the collation is an application's own.
func (e SQLite) Compare(table compiler.Table, column string) string {
	return "SELECT CASE WHEN c = 'A' THEN 'NOCASE' WHEN c = 'a ' THEN 'RTRIM' ELSE 'BINARY' END FROM (SELECT " +
		e.Names.Name(column) + " AS c FROM " + e.Names.Table(table) + " WHERE FALSE UNION ALL SELECT 'a' LIMIT -1 OFFSET 0)"
}

// Tables implements Describer.
func (SQLite) Tables() string {
	return "SELECT NULL, name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
}

// CacheSettings keep on disk what outgrows caches of the given size.
func (SQLite) CacheSettings(kilobytes int) []string {
	return []string{
		"PRAGMA temp_store = file",
		fmt.Sprintf("PRAGMA cache_size = -%d", kilobytes),
		fmt.Sprintf("PRAGMA temp.cache_size = -%d", kilobytes),
	}
}

// ReadOnly refuses each later statement that writes.
func (SQLite) ReadOnly() string { return "PRAGMA query_only = TRUE" }
