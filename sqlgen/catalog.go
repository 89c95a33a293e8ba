package sqlgen

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// declarer is a dialect whose catalog tells of its tables, and of their nulls and primary keys.
type declarer interface {
	tables() query
	declarations(table compiler.Table) query
}

// TablesOf is a query for the schema and the name of each table and view. The schema is empty where a
// spec need not give it. The query is empty if the engine does not say.
func TablesOf(d Dialect) string {
	if catalog, ok := d.(declarer); ok {
		return catalog.tables().String()
	}
	return ""
}

func (sqlite) tables() query {
	return query{columns: []string{"''", "name"}, from: "sqlite_master", where: []string{"type IN ('table', 'view')", "name NOT LIKE 'sqlite%'"}}
}

func (postgres) tables() query {
	return query{
		columns: []string{cases("table_schema", branch{"table_schema = current_schema()", "''"}), "table_name"},
		from:    "information_schema.tables", where: []string{"table_schema NOT IN ('pg_catalog', 'information_schema')"},
	}
}

func (mysql) tables() query {
	return query{columns: []string{"''", "TABLE_NAME"}, from: "information_schema.TABLES", where: []string{"TABLE_SCHEMA = DATABASE()"}}
}

// DeclarationsOf is a query for each column of a table: its name, whether it is NOT NULL, and its place in the
// primary key from 1, or else 0. It is empty if the engine does not say.
func DeclarationsOf(d Dialect, table compiler.Table) string {
	if catalog, ok := d.(declarer); ok {
		return catalog.declarations(d.qualify(table)).String()
	}
	return ""
}

func (d sqlite) declarations(table compiler.Table) query {
	return query{columns: []string{"name", `"notnull"`, "pk"}, from: "pragma_table_xinfo(" + d.text(table[0]) + ")"}
}

func (d postgres) declarations(table compiler.Table) query {
	return query{
		columns: []string{"a.attname", "a.attnotnull", "COALESCE(array_position(k.conkey, a.attnum), 0)"},
		from:    "pg_catalog.pg_attribute AS a",
		joins:   []string{leftJoin("pg_catalog.pg_constraint AS k", "k.conrelid = a.attrelid", "k.contype = 'p'")},
		where:   []string{"a.attrelid = " + d.oid(table), "a.attnum > 0", "NOT a.attisdropped"},
	}
}

func (d mysql) declarations(table compiler.Table) query {
	place := scalar("SEQ_IN_INDEX", "information_schema.STATISTICS AS k", append(d.names(table), "INDEX_NAME = 'PRIMARY'", "k.COLUMN_NAME = c.COLUMN_NAME")...)
	return query{columns: []string{"COLUMN_NAME", "IS_NULLABLE = 'NO'", "COALESCE(" + place + ", 0)"}, from: "information_schema.COLUMNS AS c", where: d.names(table)}
}

// typeWords are the first words of SQL's type names, for the types that are not strings.
var typeWords = [...]string{
	value.Int:       "int integer bigint smallint tinyint mediumint int2 int4 int8 year unsigned",
	value.Decimal:   "decimal numeric number",
	value.Bool:      "bool boolean",
	value.Date:      "date",
	value.Timestamp: "timestamp timestamptz datetime",
	value.Float:     "float real double",
	value.Bytes:     "blob tinyblob mediumblob longblob bytea binary varbinary",
}

// LikelyType is the type that a spec would give a column of the catalog. It reports false where only the
// values can tell: the column has no type, or is a decimal of no size or of too large a one.
func LikelyType(d Dialect, catalogType string) (value.Type, bool) {
	t, isKnown := d.StoredType(catalogType)
	if !isKnown {
		lower := strings.ToLower(catalogType)
		word, _, _ := strings.Cut(strings.ReplaceAll(lower, "(", " "), " ")
		if word == "" || word == "any" {
			return t, false
		}
		t = value.Type{Kind: value.Kind(max(slices.IndexFunc(typeWords[:], func(words string) bool { return slices.Contains(strings.Fields(words), word) }), 0))}
		if strings.HasSuffix(lower, "]") {
			return stringType, true
		} else if t.Kind == value.Decimal {
			t, _ = decimalType(lower, word)
		}
	}
	return t, t.Kind != value.Decimal || t.Precision > 0 && t.Precision <= compiler.MaxPrecision && t.Scale >= 0 && t.Scale <= t.Precision
}
