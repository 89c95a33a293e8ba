// Package schema writes the queries that tell how a database is laid out: its tables, their foreign keys, and its own types.
package schema

// Queries are one engine's. An engine that lacks a thing has a query with no rows.
type Queries struct {
	// Current gives the schema of a table that is named without one.
	Current string
	// Relations gives the schema, name and Kind of each table and view.
	Relations string
	// ForeignKeys gives a row for each column of each key: a name for the key, the schema, table and column that
	// refer, and the schema, table and column referred to. The last is null if it is the primary key's at that place.
	ForeignKeys string
	// BaseTypes gives the name of each type that is defined over another, and the name of that other.
	BaseTypes string
}

// Kind is a sort of relation.
type Kind string

// The kinds.
const (
	Table     Kind = "table"
	View      Kind = "view"
	Partition Kind = "partition"
	// Internal is a table in which the engine keeps a part of another.
	Internal Kind = "internal table"
)

const nothing = "SELECT 1 FROM (SELECT 1 AS one) AS t WHERE 1 = 0"

// For returns an engine's queries, by the name of its dialect.
func For(engine string) Queries {
	switch engine {
	case "postgres":
		return postgres
	case "mysql", "mariadb":
		return mysql
	case "sqlserver":
		return sqlserver
	case "sqlite":
		return sqlite
	default:
		return Queries{"SELECT current_schema", standardRelations, nothing, nothing}
	}
}

const standardRelations = `SELECT table_schema, table_name, CASE WHEN table_type LIKE '%VIEW' THEN 'view' ELSE 'table' END
FROM information_schema.tables`

// A foreign key of a partition, or to one, counts as its root's.
var postgres = Queries{
	Current: "SELECT current_schema()",
	Relations: `SELECT n.nspname, c.relname,
  CASE WHEN c.relispartition THEN 'partition' WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'`,
	ForeignKeys: `SELECT k.oid::text, cn.nspname, c.relname, ca.attname, pn.nspname, p.relname, pa.attname
FROM pg_constraint AS k
CROSS JOIN generate_subscripts(k.conkey, 1) AS i
JOIN pg_class AS c ON c.oid = COALESCE(pg_partition_root(k.conrelid), k.conrelid)
JOIN pg_class AS p ON p.oid = COALESCE(pg_partition_root(k.confrelid), k.confrelid)
JOIN pg_namespace AS cn ON cn.oid = c.relnamespace
JOIN pg_namespace AS pn ON pn.oid = p.relnamespace
JOIN pg_attribute AS ca ON ca.attrelid = k.conrelid AND ca.attnum = k.conkey[i]
JOIN pg_attribute AS pa ON pa.attrelid = k.confrelid AND pa.attnum = k.confkey[i]
WHERE k.contype = 'f' AND k.conparentid = 0
ORDER BY k.conname, k.oid, i`,
	BaseTypes: "SELECT format_type(oid, NULL), format_type(typbasetype, typtypmod) FROM pg_type WHERE typtype = 'd'",
}

var mysql = Queries{
	Current: "SELECT DATABASE()",
	Relations: `SELECT TABLE_SCHEMA, TABLE_NAME,
  CASE WHEN TABLE_TYPE LIKE '%VIEW' THEN 'view' WHEN TABLE_TYPE = 'SEQUENCE' THEN 'internal table' ELSE 'table' END
FROM information_schema.TABLES`,
	ForeignKeys: `SELECT CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME,
  REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL
ORDER BY TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, ORDINAL_POSITION`,
	BaseTypes: nothing,
}

var sqlite = Queries{
	Current: "SELECT 'main'",
	Relations: `SELECT 'main', name, CASE type WHEN 'view' THEN 'view' WHEN 'shadow' THEN 'internal table' ELSE 'table' END
FROM pragma_table_list WHERE schema = 'main' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'`,
	ForeignKeys: `SELECT k.id, 'main', t.name, k."from", 'main', k."table", k."to"
FROM sqlite_master AS t, pragma_foreign_key_list(t.name) AS k WHERE t.type = 'table'
ORDER BY t.name, k.id DESC, k.seq`,
	BaseTypes: nothing,
}
