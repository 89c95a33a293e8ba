package draft

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/run/runner"
	"gatec/internal/run/store"
	"gatec/internal/test/testdb"
)

// typeCase is a column with some values. Each is SQL, and after " => " what the target must hold if that is
// other than the SQL without its quotes. Bytes are in hexadecimal.
type typeCase struct {
	declared, drafted string
	values            []string
}

func of(declared, drafted string, values ...string) typeCase {
	return typeCase{declared, drafted, values}
}

const forty = "1234567890123456789012345678901234567890"

var postgresTypes = []typeCase{
	of("smallint", "int", "-32768", "32767"),
	of("integer", "int", "2147483647"),
	of("bigint", "int", "'-9223372036854775808'", "9223372036854775807"),
	of("oid", "int", "4294967295"),
	of("numeric(38, 10)", "decimal(38, 10)", "-1234567890123456789012345678.0123456789"),
	of("numeric(3, -2)", "decimal(5, 0)", "99900"),
	of("numeric(2, 5)", "decimal(5, 5)", "0.00099"),
	of("numeric(5, 2)", "string", "'NaN'", "1.50"),
	of("numeric(60, 2)", "string", forty+".25"),
	of("numeric", "decimal(22, 2)", "12345678901234567.89", "1 => 1.00"),
	of("numeric", "string", "12345678901234567.89", "0."+forty),
	of("numeric", "string", "'Infinity'", "1"),
	of("real", "float", "0.1", "3.4028235e+38", "1e-45"),
	of("double precision", "float", "0.30000000000000004", "1e+300"),
	of("double precision", "string", "'-Infinity'", "'NaN'", "1.7976931348623157e+308"),
	of("money", "decimal(19, 2)", "-1234.50", "92233720368547758.07"),
	of("boolean", "bool", "true", "false"),
	of("text", "string", "''", "' é 😀 '", "'007'"),
	of("varchar(3)", "string(3)", "'a '"),
	of("char(3)", "string(3)", "'a'"),
	of(`"char"`, "string", "'x'"),
	of("name", "string", "'n'"),
	of("bytea", "bytes", `'\x00ff' => 00ff`, "''"),
	of("date", "date", "'0001-01-01'", "'9999-12-31'"),
	of("date", "string", "'infinity'", "'0044-03-15 BC'", "'2024-01-31'"),
	of("timestamp", "timestamp", "'2024-01-31 10:00:00.000001'"),
	of("timestamp(3)", "string", "'-infinity'", "'12345-01-01 00:00:00'"),
	of("timestamptz", "instant", "'2024-01-31 10:00:00+05:30' => 2024-01-31 04:30:00"),
	of("time", "string", "'24:00:00'", "'01:02:03.000004'"),
	of("timetz", "string", "'01:02:03+05:30'"),
	of("interval", "string", "'1 year 2 mons -3 days +04:05:06.000007'"),
	of("bit(4)", "string", "'0010'"),
	of("varbit", "string", "'101'", "''"),
	of("uuid", "uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"),
	of("json", "json", `'{"b":1,  "a":1.0}'`),
	of("json", "string", `'{"a":1,"a":2}'`),
	of("jsonb", "json", `'{"a": 1.10}'`, "'null'"),
	of("jsonpath", "string", `'$."a"'`),
	of("xml", "string", "'<a>é</a>'"),
	of("inet", "string", "'10.0.0.1/8'", "'::1' => ::1/128"),
	of("cidr", "string", "'10.0.0.0/8'"),
	of("macaddr", "string", "'08:00:2b:01:02:03'"),
	of("macaddr8", "string", "'08:00:2b:01:02:03:04:05'"),
	of("point", "string", "'(0.30000000000000004,2)'"),
	of("line", "string", "'{1,2,3}'"),
	of("lseg", "string", "'[(1,2),(3,4)]'"),
	of("box", "string", "'(3,4),(1,2)'"),
	of("path", "string", "'[(1,2),(3,4)]'"),
	of("polygon", "string", "'((1,2),(3,4),(5,0))'"),
	of("circle", "string", "'<(1,2),3>'"),
	of("tsvector", "string", "'a:1' => 'a':1"),
	of("tsquery", "string", "'a & b' => 'a' & 'b'"),
	of("pg_lsn", "string", "'16/B374D848'"),
	of("pg_snapshot", "string", "'10:20:14'"),
	of("xid8", "string", "'18446744073709551615'"),
	of("regclass", "string", "'pg_class'"),
	of("int4range", "string", "'[1,5)'", "'empty'"),
	of("numrange", "string", "'(,1.50]'"),
	of("tstzrange", "string", `'["2024-01-01 00:00:00+00",)'`),
	of("datemultirange", "string", "'{[2024-01-01,2024-02-01)}'"),
	of("integer[]", "string", "'{{1,NULL},{3,4}}'", "'[0:1]={1,2}'", "'{}'"),
	of("integer[]", "int[]", "'{1,NULL}'", "'{}'"),
	of("varchar(3)[]", "string[]", `'{a,"b c"}'`),
	of("numeric(4, 2)[]", "decimal(4, 2)[]", "'{1.50}'"),
	of("bytea[]", "string[]", `'{"\\x00"}'`),
	of("mood", "string", "'sad'"),
	of("pair", "string", `'(1,"a b")'`, "'(,)'"),
	of("price", "decimal(6, 2)", "1.50"),
	of("net_price", "decimal(6, 2)", "2.50"),
	of("fee", "decimal(19, 2)", "-1234.50"),
	of("ratio", "float", "0.1", "2e+06"),
	of("moment", "instant", "'2024-01-31 10:00:00+05:30' => 2024-01-31 04:30:00"),
	of("picture", "bytes", `'\xff' => ff`),
	of(`"year"`, "string", "'2024'"),
}

const postgresOwnTypes = `CREATE TYPE mood AS ENUM ('sad'); CREATE TYPE pair AS (n integer, s text); CREATE DOMAIN price AS numeric(6, 2);
CREATE DOMAIN net_price AS price; CREATE DOMAIN picture AS bytea; CREATE DOMAIN "year" AS text;
CREATE DOMAIN fee AS money; CREATE DOMAIN ratio AS real; CREATE DOMAIN moment AS timestamptz`

const pointBytes = "000000000101000000000000000000f03f0000000000000040"

var mysqlFamilyTypes = []typeCase{
	of("tinyint", "int", "-128"),
	of("tinyint(1)", "bool", "1 => true", "0 => false"),
	of("tinyint(1)", "int", "0", "2"),
	of("smallint unsigned", "int", "65535"),
	of("mediumint", "int", "-8388608"),
	of("int(6) zerofill", "int", "42"),
	of("bigint", "int", "-9223372036854775808"),
	of("bigint unsigned", "decimal(20, 0)", "18446744073709551615", "1"),
	of("decimal(38, 4)", "decimal(38, 4)", "-1234567890123456789012345678901234.5678"),
	of("decimal(6, 2) zerofill", "decimal(6, 2)", "1.50"),
	of("decimal(65, 2)", "string", forty+".25"),
	of("decimal(65, 2)", "decimal(12, 2)", "1.25"),
	of("float", "float", "0.5", "16777216 => 1.6777216e+07"),
	of("float", "float", "0.1", "19.99", "1.2345678"),
	of("float", "float", "1e-10", "3.4e+38"),
	of("float(7, 2)", "float", "19.99"),
	of("float(7, 2)", "float", "12345.5"),
	of("double", "float", "0.30000000000000004", "1e+300"),
	of("double", "string", "1.7976931348623157e308"),
	of("bit(1)", "bool", "1 => true", "0 => false"),
	of("bit(8)", "int", "255", "49", "0"),
	of("bit(64)", "decimal(20, 0)", "18446744073709551615", "49"),
	of("year", "int", "2155", "0"),
	of("date", "date", "'1000-01-01'", "'9999-12-31'"),
	of("date", "string", "'0000-00-00'", "'2024-01-00'", "'2024-01-31'"),
	of("datetime(6)", "timestamp", "'9999-12-31 23:59:59.999999'"),
	of("timestamp(3) NULL", "instant", "'2024-01-31 10:00:00.125000'"),
	of("time(6)", "string", "'-838:59:58.000001'"),
	of("char(3)", "string(3)", "'a'"),
	of("varchar(9) CHARACTER SET utf8mb4", "string(9)", "''", "' é 😀 '", "'007'"),
	of("varchar(9) CHARACTER SET latin1", "string(9)", "'é€'"),
	of("varchar(9) CHARACTER SET utf16", "string(9)", "'é😀'"),
	of("longtext", "string", "'a'"),
	of("enum('', '2', '1')", "string", "'1'", "''"),
	of("set('a', 'b')", "string", "'a,b'", "''"),
	of("binary(3)", "bytes", "x'ff' => ff0000"),
	of("varbinary(3)", "bytes", "x'00ff' => 00ff"),
	of("longblob", "bytes", "'a' => 61", "''"),
	of("geometry", "bytes", "POINT(1, 2) => "+pointBytes),
	of("point", "bytes", "POINT(1, 2) => "+pointBytes),
	of("geometrycollection", "bytes", "GEOMETRYCOLLECTION(POINT(1, 2)) => 00000000010700000001000000"+pointBytes[8:]),
}

var mysqlTypes = []typeCase{of("json", "json", `'{"a": [1, "é"]}'`)}

// MariaDB's json is another name for longtext.
var mariadbTypes = []typeCase{
	of("json", "string", `'{"a": [1, "é"]}'`),
	of("uuid", "uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"),
	of("inet4", "string", "'10.0.0.1'"),
	of("inet6", "string", "'2001:db8::1'"),
}

// In SQLite, a column takes values of any storage class.
var sqliteTypes = []typeCase{
	of("INTEGER", "int", "-9223372036854775808", "9223372036854775807"),
	of("UNSIGNED BIG INT", "int", "1"),
	of("INT", "decimal(12, 1)", "1 => 1.0", "2.5"),
	of("INT", "string", "1", "'n/a'"),
	of("REAL", "float", "0.30000000000000004", "1e+300"),
	of("DOUBLE PRECISION", "string", "9e999 => Inf", "1.5"),
	of("NUMERIC", "decimal(24, 2)", "1234567890123456789 => 1234567890123456789.00", "0.25"),
	of("DECIMAL(5, 2)", "decimal(5, 2)", "1.50"),
	of("DECIMAL(5, 2)", "decimal(21, 17)", "0.30000000000000004"),
	of("BOOLEAN", "bool", "1 => true", "'false'"),
	of("DATE", "date", "'2024-01-31'"),
	of("DATE", "timestamp", "'2024-01-31 10:00:00'"),
	of("DATETIME", "timestamp", "'2024-01-31T10:00:00.5Z' => 2024-01-31 10:00:00.500000"),
	of("DATETIME", "int", "1706735100"),
	of("DATETIME", "string", "'2024-01-31 10:00:00.123456789'"),
	of("TEXT", "string", "''", "' é 😀 '", "'007'"),
	of("NVARCHAR(3)", "string", "'longer'"),
	of("TEXT", "bytes", "x'ff' => ff", "'a' => 61"),
	of("JSON", "json", `'{"a":1}'`),
	of("JSON", "string", "'{'"),
	of("BLOB", "bytes", "x'00ff' => 00ff", "'a' => 61"),
	of("", "string", "1", "'a'", "1.5"),
	of("", "float", "1.5e+100", "0.1"),
	of("", "bytes", "x'ff' => ff"),
}

func TestEveryTypeLoadsExactly(t *testing.T) {
	for engine, cases := range map[string][]typeCase{
		"postgres": postgresTypes, "mysql": slices.Concat(mysqlFamilyTypes, mysqlTypes),
		"mariadb": slices.Concat(mysqlFamilyTypes, mariadbTypes), "sqlite": sqliteTypes,
	} {
		t.Run(engine, func(t *testing.T) {
			location, dir := testdb.URL(t, engine), t.TempDir()
			prepare := map[string]string{"postgres": postgresOwnTypes, "sqlite": "SELECT 1"}[engine]
			if prepare == "" {
				prepare = "SET sql_mode = 'STRICT_ALL_TABLES', time_zone = '+00:00'"
			}
			execute(t, location, slices.Concat(strings.Split(prepare, ";"), fillTable(cases))...)
			feed := write(t, Request{Dir: dir, From: location, Tables: []string{"t"}}).Feeds[0]
			runner.Run(t.Context(), []*compiler.Feed{feed}, runner.Options{}, func(_ *compiler.Feed, result store.Result) {
				if result.Err != nil {
					t.Fatal(result.Err)
				}
			})
			target := open(t, "sqlite:"+filepath.Join(dir, "build", "dwh.db"))
			rows, err := target.Query(t.Context(), "SELECT * FROM t ORDER BY id").All()
			if err != nil || len(rows) != mostValues+1 {
				held, _ := target.Query(t.Context(), "SELECT _gate_failed FROM t__quarantine").All()
				t.Fatalf("got %d rows, %v; quarantined by %v", len(rows), err, held)
			}
			for i, c := range cases {
				c.check(t, feed.Columns[i+1].Type, rows, i+1)
			}
		})
	}
}

const mostValues = 3

// fillTable gives a table whose last row is all nulls.
func fillTable(cases []typeCase) []string {
	columns := []string{"id integer PRIMARY KEY"}
	for i, c := range cases {
		columns = append(columns, fmt.Sprintf("c%d %s", i, c.declared))
	}
	statements := []string{"CREATE TABLE t (" + strings.Join(columns, ", ") + ")"}
	for row := range mostValues + 1 {
		cells := []string{fmt.Sprint(row)}
		for _, c := range cases {
			cell := "NULL"
			if row < len(c.values) {
				cell, _, _ = strings.Cut(c.values[row], " => ")
			}
			cells = append(cells, cell)
		}
		statements = append(statements, "INSERT INTO t VALUES ("+strings.Join(cells, ", ")+")")
	}
	return statements
}

func (c typeCase) check(t *testing.T, drafted value.Type, rows []connector.Row, place int) {
	t.Helper()
	if drafted.String() != c.drafted {
		t.Errorf("%s with %s is drafted as %s, want %s", c.declared, c.values, drafted, c.drafted)
		return
	}
	for i, row := range rows {
		got, want := drafted.Read(row[place].Text), value.Value{}
		if drafted.IsDocument() {
			got.Text = row[place].Text
		}
		if row[place].State == value.Null {
			got = value.Value{}
		} else if drafted.Kind == value.Bytes {
			got.Text = hex.EncodeToString([]byte(got.Text))
		}
		if i < len(c.values) {
			sql, stored, isOther := strings.Cut(c.values[i], " => ")
			if !isOther {
				stored = strings.Trim(sql, "'")
			}
			want = value.Of(stored)
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", c.declared, got, want)
		}
	}
}
