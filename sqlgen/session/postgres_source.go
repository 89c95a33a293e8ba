package session

import "gatec/compiler"

// A snapshot that is older than a TRUNCATE or a rewrite sees the table as empty. Only LOCK TABLE takes a lock
// without taking the snapshot, and it refuses materialized views, foreign tables and readers who may select
// only some columns. A query locks all of those, but after its snapshot, so what it locked is then checked.

// HoldSource does without LOCK TABLE, since a script cannot go on after that is refused.
func (e Postgres) HoldSource(tables []compiler.Table, acceptsRowSecurity bool) []string {
	check := "IF EXISTS (" + e.Rewritten() + ") THEN\n" +
		"    RAISE EXCEPTION 'a source table was rewritten as the read began; run the load again';\n  END IF"
	touches := each(tables, func(table compiler.Table) string { return perform(e.noRows(table)) })
	return []string{e.RowSecurity(acceptsRowSecurity), doBlock(append(touches, check))}
}

// RowSecurity makes any query of the transaction fail to which a policy would apply, unless that is accepted.
func (Postgres) RowSecurity(isAccepted bool) string {
	if isAccepted {
		return "SET LOCAL row_security = on"
	}
	return "SET LOCAL row_security = off"
}

// LockToRead locks a table with its partitions, or a view with its tables, and takes no snapshot.
func (e Postgres) LockToRead(table compiler.Table) string {
	return "LOCK TABLE " + e.Names.Table(table) + " IN ACCESS SHARE MODE"
}

// Touch takes the locks, and meets the checks, that a read of the whole table would.
func (e Postgres) Touch(table compiler.Table) string { return selectOf(e.noRows(table)) }

func (e Postgres) noRows(table compiler.Table) string {
	return "FROM " + e.Names.Table(table) + " LIMIT 0"
}

// Rewritten is a query for the tables that this session has locked, and whose file or name is not the one in
// its snapshot. The functions read the catalog as it is now.
func (Postgres) Rewritten() string {
	return `SELECT o.identity
    FROM pg_locks AS l, pg_identify_object('pg_class'::regclass, l.relation, 0) AS o
    WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation'
      AND o.type IN ('table', 'materialized view') AND o.schema <> 'pg_catalog'
      AND NOT EXISTS (
        SELECT FROM pg_class AS c
        WHERE c.oid = l.relation AND quote_ident(c.relname) = o.name
          AND c.relfilenode = COALESCE(pg_relation_filenode(l.relation), 0))`
}
