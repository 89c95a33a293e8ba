package dialect

import (
	"slices"

	"gatec/sqlgen/sql"
)

func (d postgres) CreateView(view View) []string { return []string{replaceView(d, view)} }

// RemakeView first revokes what default privileges gave the new view, which someone may have taken from the old one.
func (d postgres) RemakeView(view View, meanwhile []string) []string {
	name := TableName(d, view.Table)
	forEachGrant := func(template string) string {
		return sql.Statementf(`(
  SELECT COALESCE(string_agg(format(?1, g.privilege_type, a.part, ?2,
    CASE WHEN g.grantee = 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END,
    CASE WHEN g.is_grantable THEN 'WITH GRANT OPTION' END), ''), '')
  FROM (
    SELECT COALESCE(relacl, acldefault('r', relowner)) AS acl, '' AS part FROM pg_class WHERE oid = ?2
    UNION ALL SELECT attacl, format('(%I)', attname) FROM pg_attribute WHERE attrelid = ?2
  ) AS a, aclexplode(a.acl) AS g
)`, sql.Quoted(template), d.oid(name))
	}
	return slices.Concat(
		[]string{"SELECT set_config('gatec.grants', " + forEachGrant("GRANT %s %s ON %s TO %s %s;") + ", TRUE)", "DROP VIEW " + string(name)},
		meanwhile,
		[]string{replaceView(d, view), do("BEGIN\n  EXECUTE " + forEachGrant("REVOKE %s %s ON %s FROM %s;") + " || current_setting('gatec.grants');\nEND")})
}
