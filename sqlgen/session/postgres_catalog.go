package session

import (
	"fmt"

	"gatec/compiler"
)

// Describe trusts no constraint of a foreign table, which nothing enforces, or of a table that others inherit
// from, whose rows it does not cover. A deferrable key is not checked while a replica applies changes.
// A domain has the output function of its base type, which is how char and citext are known under one.
func (e Postgres) Describe(tables []compiler.Table) string {
	rows := make([]string, len(tables))
	for place, table := range tables {
		rows[place] = fmt.Sprintf("(%d, to_regclass(%s))", place, e.Names.Text(e.Names.Table(table)))
	}
	return `WITH t AS (
  SELECT v.place, c.oid, c.relkind = 'p' OR c.relkind IN ('r', 'm')
    AND NOT (c.relhassubclass AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)) AS is_enforced
  FROM (VALUES ` + commas(rows) + `) AS v (place, oid) JOIN pg_class AS c ON c.oid = v.oid
)
SELECT t.place, 0, ''::name, a.attnum::bigint, a.attname, format_type(a.atttypid, a.atttypmod),
  a.attnotnull AND t.is_enforced AND NOT EXISTS (
    SELECT FROM pg_constraint WHERE conrelid = t.oid AND contype = 'n' AND NOT convalidated AND conkey[1] = a.attnum),
  (SELECT collname FROM pg_collation WHERE oid = a.attcollation),
  a.attcollation <> 0 AND (
    (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation)
    OR (SELECT typoutput::text ~ '(^|[.])(bpchar|citext)out$' FROM pg_type WHERE oid = a.atttypid))
FROM t JOIN pg_attribute AS a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
UNION ALL
SELECT t.place, CASE WHEN i.indisprimary THEN 1 ELSE 2 END, (SELECT relname FROM pg_class WHERE oid = i.indexrelid), k.n,
  (SELECT attname FROM pg_attribute WHERE attrelid = t.oid AND attnum = i.indkey[k.n]), '', FALSE,
  COALESCE(
    (SELECT opcname FROM pg_opclass WHERE oid = i.indclass[k.n] AND NOT opcdefault),
    (SELECT collname FROM pg_collation WHERE oid = i.indcollation[k.n])),
  FALSE
FROM t JOIN pg_index AS i ON i.indrelid = t.oid, generate_series(0, i.indnkeyatts - 1) AS k (n)
WHERE t.is_enforced AND i.indisunique AND i.indisvalid AND i.indimmediate AND i.indpred IS NULL` + factOrder
}

// Tables leaves out partitions, whose rows their parents have, and what the user may not read.
func (Postgres) Tables() string {
	return `SELECT nullif(n.nspname, current_schema()), c.relname
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND c.relpersistence <> 't'
  AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND has_any_column_privilege(c.oid, 'SELECT')`
}
