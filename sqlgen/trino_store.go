package sqlgen

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

func (trino) begin(bool) []string { return nil }

func (trino) commit() []string { return nil }

// beginRead makes Iceberg answer each later query from the version of the table that the first one saw.
func (trino) beginRead() []string { return []string{"START TRANSACTION READ ONLY"} }

func (trino) stopIf(summary string, _ []string) []string {
	return []string{query{columns: []string{"fail(error)"}, from: summary, where: []string{notNull("error")}}.String()}
}

// described is a view of information_schema, in a table's catalog, and the test for the table's schema.
func (d trino) described(view string, table compiler.Table) (from, inSchema string) {
	from, inSchema = "information_schema."+view, "table_schema = "+d.namePart(table, 1, "current_schema")
	if len(table) > 2 {
		from = d.quote(table[0]) + "." + from
	}
	return from, inSchema
}

// namePart is a part of a table's name as the catalog has it, counted from the end.
func (d trino) namePart(table compiler.Table, fromEnd int, otherwise string) string {
	if fromEnd >= len(table) {
		return otherwise
	}
	return d.text(strings.ToLower(table[len(table)-1-fromEnd]))
}

// describe is a query for some facts about each column of a table.
func (d trino) describe(table compiler.Table, facts ...string) query {
	from, inSchema := d.described("columns", table)
	return query{columns: facts, from: from, where: []string{inSchema, "table_name = " + d.namePart(table, 0, "")}, orderBy: []string{"ordinal_position"}}
}

func (d trino) columnsOf(table compiler.Table) string {
	return d.describe(table, "column_name", "data_type").String()
}

func (trino) tables() query {
	return query{columns: []string{"''", "table_name"}, from: "information_schema.tables", where: []string{"table_schema = current_schema"}}
}

func (d trino) declarations(table compiler.Table) query {
	return d.describe(table, "column_name", "is_nullable = 'NO'", "0")
}

func (d trino) schemaExists(table compiler.Table) string {
	from, _ := d.described("schemata", table)
	return query{columns: []string{"1"}, from: from, where: []string{"schema_name = " + d.namePart(table, 1, "current_schema")}}.String()
}

func (d trino) createSchema(table compiler.Table) []string {
	if len(table) < 2 {
		return nil
	}
	return []string{"CREATE SCHEMA IF NOT EXISTS " + tableName(d, table[:len(table)-1])}
}

func (d trino) createTable(name string, definitions, _ []string) []string {
	return d.standard.createTable(name, definitions, nil)
}

func (trino) addMissingColumns(table string, definitions []string) []string {
	return each(definitions, func(definition string) string {
		return "ALTER TABLE IF EXISTS " + table + " ADD COLUMN IF NOT EXISTS " + definition
	})
}

// widen takes one statement, so that a kill cannot leave the table without the column.
// Iceberg itself can only give a decimal more whole digits.
func (d trino) widen(table, column string, from, to value.Type) []string {
	wider := d.columnType(to, false)
	if from.Kind == value.Decimal && from.Scale == to.Scale {
		return []string{"ALTER TABLE " + table + " ALTER COLUMN " + column + " SET DATA TYPE " + wider}
	}
	const spare = "_gate_widened"
	replace := func(from, dropped, added string) string {
		return "TABLE(exclude_columns(TABLE(SELECT *, " + added + " FROM " + from + "), DESCRIPTOR(" + dropped + ")))"
	}
	widened := replace(replace(table, column, d.cast(column, wider)+" AS "+spare), spare, spare+" AS "+column)
	return []string{"CREATE OR REPLACE TABLE " + table + " AS\nSELECT * FROM " + widened}
}

// scratchPrefix starts the names of one target's scratch tables and of no other table, so all that have it may be dropped.
func scratchPrefix(target compiler.Table) string {
	sum := sha256.Sum256([]byte(strings.ToLower(target[len(target)-1])))
	return "gatec_" + hex.EncodeToString(sum[:5]) + "_"
}

func (trino) scratchName(table, target compiler.Table) compiler.Table {
	return beside(table, scratchPrefix(target)+table[len(table)-1])
}

func (d trino) scratchesOf(target compiler.Table) string {
	from, inSchema := d.described("tables", target)
	return query{columns: []string{"table_name"}, from: from, where: []string{inSchema, "starts_with(table_name, '" + scratchPrefix(target) + "')"}}.String()
}

func (d trino) createScratch(name string, definitions []string) []string {
	return append(d.dropScratch([]string{name}), "CREATE TABLE "+name+" "+listBlock(definitions))
}

func (d trino) createScratchAs(name, query string, _ []string) []string {
	return append(d.dropScratch([]string{name}), "CREATE TABLE "+name+" AS\n"+query)
}

// dropScratch drops the summary, which was made last, before the tables that it vouches for.
func (trino) dropScratch(names []string) []string {
	drops := each(names, func(name string) string { return "DROP TABLE IF EXISTS " + name })
	slices.Reverse(drops)
	return drops
}

// TrinoInsert fills an inlet from a JSON array of rows, whose cells are canonical text, or hex for bytes.
// Trino plans that many times faster than a list of VALUES.
func TrinoInsert(inlet Inlet, rows string) string {
	var d trino
	set := make([]assignment, len(inlet.Fields))
	for i, field := range inlet.Fields {
		cell := "cells[" + number(i+1) + "]"
		if set[i] = (assignment{field.Name, d.cast(cell, d.columnType(field.Type, false))}); field.Type.Kind == value.Bytes {
			set[i].value = "from_hex(" + cell + ")"
		}
	}
	return insertAssigned(inlet.Table, set, query{from: "UNNEST(CAST(json_parse(" + plainText(rows) + ") AS array(array(varchar)))) AS u (cells)"})
}
