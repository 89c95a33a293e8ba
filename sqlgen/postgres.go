package sqlgen

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/value"
)

type postgres struct{ standard }

func (postgres) Name() string { return "postgres" }

// A btree entry holds about 2,700 bytes.
func (postgres) Traits() Traits { return Traits{MaxName: 63, MaxKey: 2000, SendsText: true} }

func (postgres) StoredType(catalogType string) (value.Type, bool) {
	name, _, _ := strings.Cut(catalogType, "(")
	switch {
	case name == "text", name == "character varying":
		return value.Type{Kind: value.String}, true
	case name == "bigint", name == "integer", name == "smallint":
		return value.Type{Kind: value.Int}, true
	case name == "boolean":
		return value.Type{Kind: value.Bool}, true
	case name == "date":
		return value.Type{Kind: value.Date}, true
	case strings.HasPrefix(name, "timestamp") && strings.HasSuffix(catalogType, "without time zone"):
		return value.Type{Kind: value.Timestamp}, true
	case name == "double precision":
		return value.Type{Kind: value.Float}, true
	case name == "bytea":
		return value.Type{Kind: value.Bytes}, true
	}
	return decimalType(catalogType, "numeric")
}

// text uses the E form for a backslash, whose meaning otherwise depends on standard_conforming_strings.
func (postgres) text(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return plainText(s)
	}
	var escaped strings.Builder
	for _, r := range s {
		switch {
		case r == '\\':
			escaped.WriteString(`\\`)
		case unicode.IsControl(r):
			fmt.Fprintf(&escaped, `\u%04X`, r)
		default:
			escaped.WriteRune(r)
		}
	}
	return "E" + plainText(escaped.String())
}

func (d postgres) literal(t value.Type, canonical string) string {
	switch t.Kind {
	case value.String:
		return d.text(canonical)
	case value.Bytes:
		return "decode('" + hex.EncodeToString([]byte(canonical)) + "', 'hex')"
	case value.Float:
		return d.float(canonical)
	default:
		return standardLiteral(t, canonical)
	}
}

func (postgres) columnType(t value.Type, isKey bool) string {
	switch {
	case t.Kind == value.Decimal:
		return "numeric(" + number(t.Precision) + ", " + number(t.Scale) + ")"
	case t.Kind == value.String && isKey:
		return `text COLLATE "C"`
	}
	return [...]string{
		value.String: "text", value.Int: "bigint", value.Bool: "boolean", value.Date: "date",
		value.Timestamp: "timestamp", value.Float: "double precision", value.Bytes: "bytea",
	}[t.Kind]
}

func (postgres) rawType(t value.Type) string {
	if t.Kind == value.Bytes {
		return "bytea"
	}
	return "text"
}

func (d postgres) extract(t value.Type, column string) string { return column + "::" + d.rawType(t) }

// expose respells the types whose own text would not convert. It asks pg_typeof where the catalog is not known,
// so each branch must be valid for a column of any type.
func (d postgres) expose(c sourceColumn) string {
	text := d.extract(stringType, c.reference)
	isOneOf := func(types ...string) string {
		if c.catalogType != "" {
			return boolean(slices.Contains(types, c.catalogType))
		}
		return "pg_typeof(" + c.reference + ") = ANY ('{" + strings.Join(types, ",") + "}'::regtype[])"
	}
	var branches []branch
	switch c.Type.Kind {
	case value.Int, value.Decimal:
		// A real is written with an exponent from a million up, and money with a symbol.
		branches = []branch{
			{allOf(isOneOf("real", "double precision"), text+" LIKE '%e%'"), text + "::numeric::text"},
			{isOneOf("money"), text + "::money::numeric::text"},
		}
	case value.Date, value.Timestamp:
		// gatec sets DateStyle, but whoever runs the files may have any. JSON always has ISO 8601.
		if c.catalogType == "" {
			isMisspelt := allOf(isOneOf("date", "timestamp", "timestamptz"), "current_setting('DateStyle') NOT LIKE 'ISO%'")
			branches = []branch{{isMisspelt, "to_json(" + c.reference + ") #>> '{}'"}}
		}
	}
	if mended := cases(text, branches...); mended != text {
		return mended
	}
	return c.reference
}

func (postgres) cast(typed, columnType string) string { return typed + "::" + columnType }

func (d postgres) parse(t value.Type, raw string) string {
	matches := func(pattern string) string { return d.exact(raw) + " ~ '^" + pattern + "$'" }
	// Thousands of zeros would match, and overflow numeric.
	isNumber := func(pattern string) string { return allOf("length("+raw+") < 1000", matches(pattern)) }
	within := func(typed, low, high string) string { return typed + " BETWEEN " + low + " AND " + high }
	exact := raw + "::numeric"
	switch t.Kind {
	case value.Int:
		return when(isNumber(decimalPattern(intDigits, 0)), when(within(exact, leastInt, largestInt), exact+"::bigint"))
	case value.Decimal:
		return when(isNumber(decimalPattern(t.Precision, t.Scale)), d.cast(raw, d.columnType(t, false)))
	case value.Float:
		inRange := or(exact+" = 0", within("abs("+exact+")", "1e-300", "1e300"))
		return when(isNumber(floatPattern), when(inRange, exact+"::double precision"))
	case value.Bool:
		return parseBool(d.call(compiler.Lower, raw))
	case value.Date:
		return when(matches(datePattern), "left("+raw+", 10)::date")
	case value.Timestamp:
		// The server's parser has no room for a long run of zeros.
		short := "regexp_replace(" + d.exact(raw) + ", '(?<=[.][0-9]{6})0+', '')"
		utc := "(" + short + "::timestamptz AT TIME ZONE 'UTC')"
		return cases("", branch{matches(zonelessTimePattern), short + "::timestamp"}, branch{matches(zonedTimePattern), when(d.fits(t, utc), utc)})
	default:
		return raw
	}
}

func (d postgres) fits(t value.Type, column string) string {
	switch t.Kind {
	case value.Decimal:
		return column + " <> 'NaN'"
	case value.Float:
		return or(column+" = 0", "abs("+column+") BETWEEN 1e-300 AND 1e300")
	case value.Date:
		return column + " BETWEEN " + d.literal(t, firstDate) + " AND " + d.literal(t, lastDate)
	case value.Timestamp:
		return column + " BETWEEN " + d.literal(t, firstTime) + " AND " + d.literal(t, lastTime)
	default:
		return always
	}
}

func (d postgres) spell(t value.Type, typed string) string {
	switch t.Kind {
	case value.String, value.Bytes:
		return typed
	case value.Date:
		return "to_char(" + typed + "::timestamp, 'YYYY-MM-DD')"
	case value.Timestamp:
		return "replace(to_char(" + typed + ", 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '')"
	default:
		return d.extract(t, typed)
	}
}

func (postgres) show(t value.Type, raw string) string {
	if t.Kind == value.Bytes {
		return "encode(" + raw + ", 'hex')"
	}
	return raw
}

func (d postgres) addSeconds(timestamp, seconds string) string {
	sum := "(" + timestamp + " + " + seconds + " * INTERVAL '1 second')"
	return when(d.fits(timestampType, sum), sum)
}

func (postgres) now() string { return "(clock_timestamp() AT TIME ZONE 'UTC')" }

func (postgres) fence(query string) string { return query + "\nOFFSET 0" }

func (postgres) exact(s string) string { return s + ` COLLATE "C"` }

func (d postgres) like(s string, pattern []patternPart) string { return standardLike(d, s, pattern) }

func (d postgres) call(function compiler.Function, s string) string {
	if function == compiler.Lower || function == compiler.Upper {
		s = d.exact(s)
	}
	return d.standard.call(function, s)
}

func (postgres) exactNumber(_ value.Type, typed string) (string, int) {
	return "CAST(" + typed + " AS numeric)", 0
}

func (postgres) session() []string {
	return []string{"SET client_encoding = 'UTF8'", "SET TIME ZONE 'UTC'", "SET DateStyle = 'ISO'", "SET extra_float_digits = 3", "SET bytea_output = 'hex'"}
}

func (postgres) begin(snapshot bool) []string {
	// Compiling a long list of values takes longer than the query that it would speed up.
	const noJIT = "SET LOCAL jit = off"
	if snapshot {
		return []string{"BEGIN ISOLATION LEVEL REPEATABLE READ", noJIT}
	}
	return []string{"BEGIN ISOLATION LEVEL READ COMMITTED", noJIT}
}

func (d postgres) beginRead() []string { return append(d.begin(true), "SET TRANSACTION READ ONLY") }

func (d postgres) lockKey(table compiler.Table) string {
	schema := "current_schema()"
	if len(table) > 1 {
		schema = d.text(table[len(table)-2])
	}
	return "hashtextextended(" + schema + " || " + d.text(".gatec."+table[len(table)-1]) + ", 0)"
}

func (d postgres) lock(table compiler.Table) []string {
	return []string{"SELECT pg_advisory_xact_lock(" + d.lockKey(table) + ")"}
}

func (d postgres) tryLock(table compiler.Table) string {
	return "SELECT pg_try_advisory_lock(" + d.lockKey(table) + ")"
}

// do runs PL/pgSQL, between dollar quotes that no name inside can close.
func (postgres) do(body string) string {
	tag := "$$"
	for strings.Contains(body, tag) {
		tag = "$x" + tag[1:]
	}
	return "DO " + tag + "\n" + body + "\n" + tag
}

func (d postgres) stopIf(summary string, _ []string) []string {
	return []string{d.do("DECLARE reason text := " + scalar("error", summary) + ";\n" +
		"BEGIN\n  IF reason IS NOT NULL THEN RAISE EXCEPTION '%', reason; END IF;\nEND")}
}

func (d postgres) oid(table compiler.Table) string {
	return "to_regclass(" + d.text(tableName(d, table)) + ")"
}

func (d postgres) columnsOf(table compiler.Table) string {
	return query{
		columns: []string{"attname", "format_type(atttypid, atttypmod)"},
		from:    "pg_catalog.pg_attribute",
		where:   []string{"attrelid = " + d.oid(table), "attnum > 0", "NOT attisdropped"},
		orderBy: []string{"attnum"},
	}.String()
}

// uniqueKeysOf leaves out a table that others inherit from, as its indexes do not cover their rows.
func (d postgres) uniqueKeysOf(table compiler.Table) string {
	return query{
		columns: []string{"i.indexrelid", "a.attname"},
		from:    "pg_catalog.pg_index AS i",
		joins: []string{
			innerJoin("pg_catalog.pg_class AS c", "c.oid = i.indrelid"),
			innerJoin("pg_catalog.pg_attribute AS a", "a.attrelid = c.oid", "a.attnum = ANY (i.indkey)"),
		},
		where: []string{
			"c.oid = " + d.oid(table), "i.indisunique", "i.indisvalid", "i.indpred IS NULL", "i.indexprs IS NULL",
			or("c.relkind = 'p'", "NOT c.relhassubclass"),
		},
	}.String()
}

// createSchema avoids IF NOT EXISTS, which needs a privilege on the database even when the schema is there.
func (d postgres) createSchema(table compiler.Table) []string {
	if len(table) < 2 {
		return nil
	}
	schema := d.quote(table[len(table)-2])
	return []string{d.do("BEGIN\n  IF to_regnamespace(" + d.text(schema) + ") IS NULL THEN CREATE SCHEMA " + schema + "; END IF;\nEND")}
}

// With a little room in each page, an update stays in its page and leaves the index alone.
func (d postgres) createTable(name string, definitions, primaryKey []string) []string {
	return []string{d.standard.createTable(name, definitions, primaryKey)[0] + " WITH (fillfactor = 96)"}
}

func (postgres) addPrimaryKey(table string, columns []string) string {
	return "ALTER TABLE " + table + " ADD PRIMARY KEY (" + commas(columns) + ")"
}

// The planner expects one row from an anti-join of two tables that have as many keys, and then loops over the next table for each.
func (postgres) joinInBulk(isOn bool) []string {
	if isOn {
		return []string{"SET LOCAL enable_nestloop = off"}
	}
	return []string{"SET LOCAL enable_nestloop TO DEFAULT"}
}

func (d postgres) probe(table, on string) string {
	return "CROSS JOIN LATERAL " + block(d.fence(query{columns: []string{"*"}, from: table + " AS t", where: []string{on}}.String())) + " AS t"
}

func (postgres) moveRows(table, where string, inserts ...string) string {
	statement, last := "WITH moved AS "+block(deleteFrom(table+" AS t", where)+"\nRETURNING *"), len(inserts)-1
	for i, insert := range inserts[:last] {
		statement += ", moved_" + number(i+1) + " AS " + block(insert)
	}
	return statement + "\n" + inserts[last]
}

func (postgres) addMissingColumns(table string, definitions []string) []string {
	additions := each(definitions, func(definition string) string { return "ADD COLUMN IF NOT EXISTS " + definition })
	return []string{"ALTER TABLE " + table + indent("\n"+lines(additions))}
}

func (d postgres) widen(table, column string, _, to value.Type) []string {
	return []string{"ALTER TABLE " + table + " ALTER COLUMN " + column + " TYPE " + d.columnType(to, false)}
}

// keepGrants first revokes what default privileges gave the new view, which someone may have taken from the old one.
func (d postgres) keepGrants(view compiler.Table) (before, after string) {
	const setting = "'gatec.grants'"
	acls := block("SELECT COALESCE(relacl, acldefault('r', relowner)) AS acl, '' AS part FROM pg_catalog.pg_class WHERE oid = " + d.oid(view) +
		"\nUNION ALL SELECT attacl, format('(%I)', attname) FROM pg_catalog.pg_attribute WHERE attrelid = " + d.oid(view))
	forEachGrant := func(template string) string {
		arguments := []string{
			plainText(template), "g.privilege_type", "a.part", d.oid(view),
			cases("g.grantee::regrole::text", branch{"g.grantee = 0", "'PUBLIC'"}), when("g.is_grantable", "'WITH GRANT OPTION'"),
		}
		return scalar("COALESCE(string_agg(format("+commas(arguments)+"), ''), '')", acls+" AS a, aclexplode(a.acl) AS g")
	}
	return "SELECT set_config(" + setting + ", " + forEachGrant("GRANT %s %s ON %s TO %s %s;") + ", TRUE)",
		d.do("BEGIN\n  EXECUTE " + forEachGrant("REVOKE %s %s ON %s FROM %s;") + " || current_setting(" + setting + ");\nEND")
}

// Scratch tables are unlogged, not temporary, because only then can several cores read one.
// They are made and dropped inside the load's transaction, so nobody else ever sees them.
func (postgres) scratchName(table, _ compiler.Table) compiler.Table { return table }

func (postgres) createScratch(name string, definitions []string) []string {
	return []string{"CREATE UNLOGGED TABLE " + name + " " + listBlock(definitions)}
}

func (postgres) createScratchAs(name, query string, key []string) []string {
	statements := []string{"CREATE UNLOGGED TABLE " + name + " AS\n" + query}
	if len(key) > 0 {
		statements = append(statements, "ANALYZE "+name+" ("+commas(key)+")")
	}
	return statements
}

func (d postgres) prepareScratch(table compiler.Table, key []string) []string {
	return []string{"ANALYZE " + tableName(d, table) + " (" + commas(key) + ")"}
}

func (postgres) dropScratch(names []string) []string {
	return []string{"DROP TABLE " + indent(commas(names))}
}

func (postgres) empty(table, _ string) string { return "TRUNCATE " + table }

// CopyFrom is PostgreSQL's statement to fill an inlet, in the format text or binary. The table was made
// in this transaction, so FREEZE saves its first reader from marking each row as visible.
func CopyFrom(inlet Inlet, format string) string {
	return "COPY " + inlet.Table + " (" + commas(inlet.names()) + ") FROM STDIN (FORMAT " + format + ", FREEZE)"
}

// CopyTo is PostgreSQL's statement to send a query's rows in its binary format.
func CopyTo(query string) string { return "COPY " + block(query) + " TO STDOUT (FORMAT binary)" }
