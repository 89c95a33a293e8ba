package connector

import (
	"fmt"
	"testing"

	"gatec/compiler"
)

// summarize marks a column with ! if it is never null, and with ~ if it is inexact.
func summarize(catalog compiler.Catalog) string {
	var columns []string
	for _, column := range catalog.Columns {
		marks := map[bool]string{true: "!"}[column.NotNull] + map[bool]string{true: "~"}[column.Inexact]
		columns = append(columns, column.Name+marks)
	}
	return fmt.Sprint(columns, catalog.UniqueKeys)
}

func TestDescribeAll(t *testing.T) {
	type table struct{ name, want, definition string }
	common := []table{
		{"absent", "[] []", ""},
		{"pair", "[a! b! c] [[b a] [c]]", "CREATE TABLE pair (a int NOT NULL, b int NOT NULL, c int UNIQUE, PRIMARY KEY (b, a))"},
	}
	mysql := []table{
		{"texts", "[a~ b~ c] [[b]]", "CREATE TABLE texts (a varchar(20) COLLATE utf8mb4_general_ci, b varchar(9) COLLATE utf8mb4_bin, " +
			"c varchar(9) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, UNIQUE (a(3)), UNIQUE (b), INDEX (c))"},
		{"merged", "[a!] []", "CREATE TABLE merged (a int PRIMARY KEY) ENGINE = MERGE"},
	}
	for engine, tables := range map[string][]table{
		"mariadb": mysql,
		"mysql":   append(mysql, table{"sums", "[a b] []", "CREATE TABLE sums (a int, b int, UNIQUE (a, (b + 1)))"}),
		"sqlite": {
			{"rowids", "[id!] [[id]]", "CREATE TABLE rowids (id integer PRIMARY KEY)"},
			{"texts", "[a b~ c~] [[a] [c]]", "CREATE TABLE texts (a text PRIMARY KEY, b text COLLATE nocase, c text COLLATE rtrim UNIQUE, " +
				"UNIQUE (b COLLATE binary))"},
			{"seen", "[a b~ c~] []", "CREATE VIEW seen AS SELECT * FROM texts"},
			{"parts", "[a b] []", "CREATE TABLE parts (a, b); CREATE UNIQUE INDEX i ON parts (a) WHERE b; CREATE UNIQUE INDEX j ON parts (a, b + 1)"},
		},
		"postgres": {
			{"texts", "[a b~ c~] [[a]]", "CREATE DOMAIN code char(3); CREATE TABLE texts (a text, b char(3), c code, UNIQUE (a) INCLUDE (b))"},
			{"parts", "[a b] []", "CREATE TABLE parts (a int, b int UNIQUE DEFERRABLE); " +
				"CREATE UNIQUE INDEX ON parts (a) WHERE b > 0; CREATE UNIQUE INDEX ON parts (a, (b + 1))"},
			{"parent", "[a] []", "CREATE TABLE parent (a int PRIMARY KEY); CREATE TABLE child () INHERITS (parent)"},
			{"split", "[a! b] [[a]]", "CREATE TABLE split (a int PRIMARY KEY, b int) PARTITION BY RANGE (a); " +
				"CREATE TABLE rest PARTITION OF split DEFAULT; CREATE UNIQUE INDEX invalid ON ONLY split (b, a)"},
		},
	} {
		t.Run(engine, func(t *testing.T) {
			_, db := newDatabase(t, engine)
			tables = append(tables, common...)
			var names []compiler.Table
			for _, table := range tables {
				names = append(names, compiler.Table{table.name})
				if table.definition != "" {
					execute(t, db, table.definition)
				}
			}
			catalogs, err := DescribeAll(t.Context(), db, names)
			must(t, err)
			for i, table := range tables {
				if got := summarize(catalogs[i]); got != table.want {
					t.Errorf("%s is %s; want %s", table.name, got, table.want)
				}
			}
		})
	}
}
