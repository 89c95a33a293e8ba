package session

import (
	"fmt"

	"gatec/compiler"
)

// DuckDB is reached only by built SQL.
type DuckDB struct {
	standard
	Names Names
}

// Settings implements Configurer.
func (DuckDB) Settings() []string { return []string{"SET default_collation = 'C'"} }

// QuerySettings make a TIMESTAMPTZ at midnight UTC read as that date.
func (e DuckDB) QuerySettings() []string { return append(e.Settings(), "SET TimeZone = 'UTC'") }

// Describe cannot tell a column's collation, which DuckDB's catalog leaves out.
func (e DuckDB) Describe(tables []compiler.Table) string {
	const query = `SELECT %[1]d AS place, 0 AS key_rank, 0 AS key_name, column_index, column_name, data_type,
  NOT is_nullable AS not_null, NULL AS collation_name, FALSE AS inexact
FROM duckdb_columns() WHERE %[2]s
UNION ALL
SELECT %[1]d, if(constraint_type = 'UNIQUE', 2, 1), constraint_index, generate_subscripts(constraint_column_names, 1),
  unnest(constraint_column_names), '', FALSE, NULL, FALSE
FROM duckdb_constraints() WHERE %[2]s AND constraint_type IN ('PRIMARY KEY', 'UNIQUE')`
	return describeEach(tables, func(place int, table compiler.Table) string {
		return fmt.Sprintf(query, place, fmt.Sprintf(
			"lower(database_name) = lower(%s) AND lower(schema_name) = lower(%s) AND lower(table_name) = lower(%s)",
			namePart(e.Names, table, 2, "current_database()"),
			namePart(e.Names, table, 1, "current_schema()"),
			e.Names.Text(ownName(table))))
	})
}

// Tables implements Describer.
func (DuckDB) Tables() string {
	return "SELECT nullif(table_schema, current_schema()), table_name FROM information_schema.tables " +
		"WHERE table_catalog = current_database()"
}
