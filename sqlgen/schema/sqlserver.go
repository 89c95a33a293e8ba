package schema

// An alias type needs no query, as the catalog gives a column the type under it.
var sqlserver = Queries{
	Current: "SELECT SCHEMA_NAME()",
	Relations: `SELECT SCHEMA_NAME(schema_id), name, CASE type WHEN 'V' THEN 'view' ELSE 'table' END
FROM sys.objects WHERE type IN ('U', 'V') AND is_ms_shipped = 0`,
	ForeignKeys: `SELECT constraint_object_id,
  OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id), COL_NAME(parent_object_id, parent_column_id),
  OBJECT_SCHEMA_NAME(referenced_object_id), OBJECT_NAME(referenced_object_id),
  COL_NAME(referenced_object_id, referenced_column_id)
FROM sys.foreign_key_columns ORDER BY constraint_object_id, constraint_column_id`,
	BaseTypes: nothing,
}
