package sqlgen

import (
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/value"
)

// sqlite keeps a decimal of up to 15 digits as a number, which a double holds exactly enough to tell any two
// apart, and a wider one as its canonical text. Dates and timestamps are canonical text, which sorts rightly.
type sqlite struct{ standard }

const sqliteExactDigits = 15

func isWideDecimal(t value.Type) bool {
	return t.Kind == value.Decimal && t.Precision > sqliteExactDigits
}

func (sqlite) Name() string { return "sqlite" }

func (sqlite) Traits() Traits {
	return Traits{MaxName: 1000, FoldsNames: true, StoresNUL: true, Untyped: true, Embedded: true}
}

var sqliteTypes = [...]string{
	value.String: "TEXT", value.Int: "INTEGER", value.Decimal: "DECIMAL", value.Bool: "BOOLEAN", value.Date: "DATE",
	value.Timestamp: "TIMESTAMP", value.Float: "REAL", value.Bytes: "BLOB",
}

func (sqlite) StoredType(catalogType string) (value.Type, bool) {
	return namedType(sqliteTypes[:], strings.Replace(catalogType, "_TEXT", "", 1))
}

func (sqlite) qualify(table compiler.Table) compiler.Table { return table[len(table)-1:] }

func (d sqlite) text(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return plainText(s)
	}
	var parts []string
	for s != "" {
		plain := s
		if i := strings.IndexFunc(s, unicode.IsControl); i >= 0 {
			plain = s[:i]
		}
		if plain == "" {
			plain = string([]rune(s[:min(len(s), 2)])[0])
			parts = append(parts, "char("+number(int([]rune(plain)[0]))+")")
		} else {
			parts = append(parts, plainText(plain))
		}
		s = s[len(plain):]
	}
	return d.concat(parts...)
}

func (d sqlite) literal(t value.Type, canonical string) string {
	switch {
	case t.Kind == value.String, t.Kind == value.Date, t.Kind == value.Timestamp, isWideDecimal(t):
		return d.text(canonical)
	case t.Kind == value.Float:
		return d.float(canonical)
	default:
		return standardLiteral(t, canonical)
	}
}

func (sqlite) columnType(t value.Type, _ bool) string {
	name := sqliteTypes[t.Kind]
	if isWideDecimal(t) {
		name += "_TEXT"
	}
	if t.Kind == value.Decimal {
		name += "(" + number(t.Precision) + ", " + number(t.Scale) + ")"
	}
	return name
}

// rawType is none, so that a value stays as it was put in.
func (sqlite) rawType(value.Type) string { return "" }

func (sqlite) null(string) string { return "NULL" }

func (sqlite) cast(typed, _ string) string { return typed }

func (sqlite) extract(t value.Type, column string) string {
	if t.Kind == value.String {
		return "CAST(" + column + " AS TEXT)"
	}
	return column
}

func (sqlite) spell(_ value.Type, typed string) string { return typed }

func (sqlite) show(t value.Type, raw string) string {
	if t.Kind == value.Bytes {
		return "lower(hex(" + raw + "))"
	}
	return "CAST(" + raw + " AS TEXT)"
}

func (sqlite) addSeconds(timestamp, seconds string) string {
	sum := "datetime(substr(" + timestamp + ", 1, 19), " + seconds + " || ' seconds')"
	return when(sum+" >= '0001'", sum+" || substr("+timestamp+", 20)")
}

func (sqlite) midnight(date string) string { return "datetime(" + date + ")" }

func (sqlite) now() string { return "replace(strftime('%Y-%m-%d %H:%M:%f000', 'now'), '.000000', '')" }

func (sqlite) fence(query string) string { return query + "\nLIMIT -1 OFFSET 0" }

func (sqlite) exact(s string) string { return s + " COLLATE BINARY" }

func (sqlite) same(a, b string) string { return a + " IS " + b }

// compare orders wide decimals by sign, then length, then digits. Both have the scale of t.
func (d sqlite) compare(t value.Type, a, operator, b string) string {
	if !isWideDecimal(t) || operator == "=" {
		return d.standard.compare(t, a, operator, b)
	}
	sign := func(s string) string { return "(" + s + " >= '0')" }
	size := func(s string) string { return "(length(" + s + "), " + s + ")" }
	return cases(d.standard.compare(t, size(b), operator, size(a)),
		branch{sign(a) + " <> " + sign(b), d.standard.compare(t, sign(a), operator, sign(b))},
		branch{sign(a), d.standard.compare(t, size(a), operator, size(b))})
}

func (d sqlite) orderBy(t value.Type, typed string, descending bool) string {
	if !isWideDecimal(t) {
		return d.standard.orderBy(t, typed, descending)
	}
	negative, length := typed+" < '0'", "length("+typed+")"
	return strings.Join([]string{
		d.standard.orderBy(t, cases(length, branch{negative, "-" + length}), descending),
		d.standard.orderBy(t, when(negative, typed), !descending),
		d.standard.orderBy(t, typed, descending),
	}, ", ")
}

// like uses GLOB, because LIKE ignores letter case.
func (d sqlite) like(s string, pattern []patternPart) string {
	if len(pattern) == 2 && pattern[0].plain != "" && pattern[1] == anyText {
		return d.position(s, d.text(pattern[0].plain)) + " = 1"
	}
	wildcards, escape := strings.NewReplacer("%", "*", "_", "?"), strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")
	var glob strings.Builder
	for _, part := range pattern {
		glob.WriteString(wildcards.Replace(part.wildcard) + escape.Replace(part.plain))
	}
	return s + " GLOB " + d.text(glob.String())
}

func (sqlite) position(s, part string) string { return "instr(" + s + ", " + part + ")" }

func (sqlite) byteLength(s string) string { return "length(CAST(" + s + " AS BLOB))" }

func (sqlite) exactNumber(t value.Type, typed string) (string, int) {
	switch {
	case isWideDecimal(t):
		return "CAST(replace(" + typed + ", '.', '') AS NUMERIC)", t.Scale
	case t.Scale > 0:
		return "CAST(round(" + typed + " * 1e" + number(t.Scale) + ") AS INTEGER)", t.Scale
	default:
		return typed, 0
	}
}

func (sqlite) float(number string) string { return "CAST(" + number + " AS REAL)" }

func (sqlite) limits(feed *compiler.Feed) []limit {
	const int64Digits = 18
	var found []limit
	for _, operand := range computedColumns(feed) {
		if operand.Column.Type.Precision > int64Digits {
			found = append(found, limit{operand.Range, "SQLite computes exactly with at most 18 digits, and " +
				operand.Column.Name + " is a " + operand.Column.Type.String(),
				"compare the column with a constant or a column of its own type, or give it fewer digits"})
		}
	}
	return found
}

func (sqlite) begin(bool) []string { return []string{"BEGIN IMMEDIATE"} }

// stopIf rolls back by itself, because the sqlite3 shell goes on after an error. That drops the scratch
// tables, and each later statement reads one, so none of them can run.
func (d sqlite) stopIf(summary string, _ []string) []string {
	return []string{
		query{columns: []string{"error"}, from: summary, where: []string{notNull("error")}}.String(),
		`CREATE TEMPORARY TABLE gatec_stop (error CONSTRAINT "the batch failed for the reason above, and changed nothing" CHECK (error IS NULL))`,
		"INSERT OR ROLLBACK INTO gatec_stop SELECT error FROM " + summary,
		"DROP TABLE gatec_stop",
	}
}

func (d sqlite) columnsOf(table compiler.Table) string {
	return query{columns: []string{"name", "type"}, from: "pragma_table_xinfo(" + d.text(table[0]) + ")"}.String()
}

func (sqlite) createView(name, query string) []string {
	return []string{"CREATE VIEW IF NOT EXISTS " + name + " AS\n" + query}
}

func (d sqlite) widen(table, column string, from, to value.Type) []string {
	const spare, alter = "_gate_widened", "ALTER TABLE "
	exact := column
	if from.Kind == value.Decimal && !isWideDecimal(from) {
		exact = "printf('%." + number(from.Scale) + "f', " + column + ")"
	}
	return []string{
		alter + table + " ADD COLUMN " + spare + " " + d.columnType(to, false),
		update(table, []assignment{{spare, d.parse(to, exact)}}, "", notNull(column)),
		alter + table + " DROP COLUMN " + column,
		alter + table + " RENAME COLUMN " + spare + " TO " + column,
	}
}

func (d sqlite) createScratchAs(name, query string, key []string) []string {
	return append(d.standard.createScratchAs(name, query, key), d.index(name, key)...)
}

func (d sqlite) prepareScratch(table compiler.Table, key []string) []string {
	return d.index(tableName(d, table), key)
}

func (sqlite) index(quotedName string, key []string) []string {
	if len(key) == 0 {
		return nil
	}
	return []string{"CREATE INDEX " + strings.TrimSuffix(quotedName, `"`) + `_key" ON ` + quotedName + " (" + commas(key) + ")"}
}

func (sqlite) empty(table, summary string) string { return deleteFrom(table, exists(anyRow(summary))) }
