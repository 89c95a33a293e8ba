package session

import (
	"fmt"

	"gatec/compiler"
)

// ViewReader is an Engine that can give the text of its views.
type ViewReader interface {
	// View is a query for one cell: a CREATE VIEW statement, or empty if the user may not see it. It has no row
	// if there is no such view.
	View(name compiler.Table) string
}

func createView(names Names, name compiler.Table) string {
	return names.Text("CREATE VIEW " + names.Table(name) + " AS ")
}

// View implements ViewReader, for materialized views too.
func (e Postgres) View(name compiler.Table) string {
	return fmt.Sprintf("SELECT %s || ltrim(pg_get_viewdef(oid)) FROM pg_class WHERE oid = to_regclass(%s) AND relkind IN ('v', 'm')",
		createView(e.Names, name), e.Names.Text(e.Names.Table(name)))
}

// View implements ViewReader. Without the SHOW VIEW privilege, the definition is empty.
func (e MySQL) View(name compiler.Table) string {
	return fmt.Sprintf(`SELECT IF(view_definition = '', '', CONCAT(%s, CONVERT(view_definition USING utf8mb4)))
FROM information_schema.views WHERE table_schema = %s AND table_name = %s`,
		createView(e.Names, name), namePart(e.Names, name, 1, "DATABASE()"), e.Names.Text(ownName(name)))
}

// View implements ViewReader.
func (e SQLite) View(name compiler.Table) string {
	return "SELECT sql FROM sqlite_master WHERE type = 'view' AND name = " + e.Names.Text(ownName(name)) + " COLLATE NOCASE"
}

// View implements ViewReader.
func (e Trino) View(name compiler.Table) string {
	views := compiler.Table{"information_schema", "views"}
	if len(name) == 3 {
		views = append(compiler.Table{name[0]}, views...)
	}
	return fmt.Sprintf("SELECT %s || view_definition FROM %s WHERE table_schema = lower(%s) AND table_name = lower(%s)",
		createView(e.Names, name), e.Names.Table(views), namePart(e.Names, name, 1, "current_schema"), e.Names.Text(ownName(name)))
}
