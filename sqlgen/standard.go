package sqlgen

import (
	"encoding/hex"
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// standard is what most engines say.
type standard struct{}

func (standard) quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (standard) qualify(table compiler.Table) compiler.Table { return table }

func (standard) bounded(columnType string, _ int) string { return columnType }

func (standard) null(columnType string) string { return "CAST(NULL AS " + columnType + ")" }

func (standard) values(columns []string, rows [][]string) string {
	tuples := each(rows, func(row []string) string { return "(" + strings.Join(row, ", ") + ")" })
	return block("WITH v (" + commas(columns) + ") AS (VALUES " + strings.Join(tuples, ", ") + ")\nSELECT * FROM v")
}

func (standard) expose(column sourceColumn) string { return column.reference }

func (standard) isInstant(string) bool { return false }

func (standard) fits(value.Type, string) string { return always }

func (standard) cast(typed, columnType string) string {
	return "CAST(" + typed + " AS " + columnType + ")"
}

func (standard) midnight(date string) string { return "CAST(" + date + " AS timestamp)" }

func (standard) fence(query string) string { return query }

func (standard) exact(s string) string { return s }

func (standard) lacks(_ value.Type, column string) string { return isNull(column) }

func (standard) grouping(_ value.Type, typed string) []string { return []string{typed} }

func (standard) same(a, b string) string { return a + " IS NOT DISTINCT FROM " + b }

func (standard) compare(_ value.Type, a, operator, b string) string {
	return a + " " + operator + " " + b
}

func (standard) orderBy(_ value.Type, typed string, descending bool) string {
	if descending {
		return typed + " DESC"
	}
	return typed
}

func (standard) concat(parts ...string) string { return chain(parts, concatOperator) }

func (standard) position(s, part string) string { return "strpos(" + s + ", " + part + ")" }

func (standard) byteLength(s string) string { return "octet_length(" + s + ")" }

func (standard) call(function compiler.Function, s string) string {
	return string(function) + "(" + s + ")"
}

func (standard) float(number string) string { return "CAST(" + number + " AS DOUBLE PRECISION)" }

func (standard) tolerate(condition string) string { return condition }

func (standard) limits(*compiler.Feed) []limit { return nil }

func (standard) session() []string { return nil }

func (standard) querySession() []string { return nil }

func (standard) begin(bool) []string { return []string{"BEGIN"} }

func (standard) beginRead() []string { return []string{"BEGIN"} }

func (standard) commit() []string { return []string{"COMMIT"} }

func (standard) rollback() []string { return []string{"ROLLBACK"} }

func (standard) lock(compiler.Table) []string { return nil }

func (standard) unlock(compiler.Table) []string { return nil }

func (standard) tryLock(compiler.Table) string { return "" }

func (standard) uniqueKeysOf(compiler.Table) string { return "" }

func (standard) schemaExists(compiler.Table) string { return "" }

func (standard) createSchema(compiler.Table) []string { return nil }

func (standard) createTable(name string, definitions, primaryKey []string) []string {
	if len(primaryKey) > 0 {
		definitions = join(definitions, []string{"PRIMARY KEY (" + commas(primaryKey) + ")"})
	}
	return []string{"CREATE TABLE IF NOT EXISTS " + name + " " + listBlock(definitions)}
}

func (standard) addPrimaryKey(string, []string) string { return "" }

func (standard) createView(name, query string) []string {
	return []string{"CREATE OR REPLACE VIEW " + name + " AS\n" + query}
}

func (standard) addMissingColumns(string, []string) []string { return nil }

func (standard) scratchName(table, _ compiler.Table) compiler.Table { return table[len(table)-1:] }

func (standard) indexTerm(column string, _ int) string { return column }

func (standard) createScratch(name string, definitions []string) []string {
	return []string{"CREATE TEMPORARY TABLE " + name + " " + listBlock(definitions)}
}

func (standard) createScratchAs(name, query string, _ []string) []string {
	return []string{"CREATE TEMPORARY TABLE " + name + " AS\n" + query}
}

func (standard) prepareScratch(compiler.Table, []string) []string { return nil }

func (standard) dropScratch(names []string) []string {
	return each(names, func(name string) string { return "DROP TABLE " + name })
}

func (standard) joinInBulk(bool) []string { return nil }

func (standard) probe(table, on string) string { return innerJoin(table+" AS t", on) }

func (standard) updateFrom(table, query, on string, set []assignment) string {
	return update(table+" AS t", set, block(query)+" AS c", on)
}

func (standard) empty(table, _ string) string { return deleteFrom(table) }

// The letters whose case `lower` and `upper` change.
const smallLetters, capitals = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// plainText quotes a string that needs no escapes but that of the quote.
func plainText(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// standardLiteral spells a value of any kind but String.
func standardLiteral(t value.Type, canonical string) string {
	switch t.Kind {
	case value.Bool:
		return strings.ToUpper(canonical)
	case value.Date:
		return "DATE " + plainText(canonical)
	case value.Timestamp:
		return "TIMESTAMP " + plainText(canonical)
	case value.Bytes:
		return "X'" + hex.EncodeToString([]byte(canonical)) + "'"
	default:
		return canonical
	}
}

// standardLike is LIKE with an escape character that no engine gives another meaning.
func standardLike(d Dialect, s string, pattern []patternPart) string {
	escape := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")
	var text strings.Builder
	for _, part := range pattern {
		text.WriteString(part.wildcard + escape.Replace(part.plain))
	}
	return s + " LIKE " + d.text(text.String()) + " ESCAPE '!'"
}

// namedType reads a catalog type, given the name of each kind.
func namedType(names []string, catalogType string) (value.Type, bool) {
	for kind, name := range names {
		if name == catalogType && value.Kind(kind) != value.Decimal {
			return value.Type{Kind: value.Kind(kind)}, true
		}
	}
	return decimalType(catalogType, names[value.Decimal])
}

// decimalType reads the digits of a catalog type such as numeric(12,2).
func decimalType(catalogType, name string) (value.Type, bool) {
	t := value.Type{Kind: value.Decimal}
	_, err := fmt.Sscanf(strings.ReplaceAll(catalogType, " ", ""), name+"(%d,%d)", &t.Precision, &t.Scale)
	return t, err == nil && t.Scale >= 0 && t.Scale <= t.Precision
}
