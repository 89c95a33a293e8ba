package sqlgen

import (
	"slices"
	"strings"

	sq "github.com/Masterminds/squirrel"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Intake is a scratch table that source rows arrive in, by one of several ways that all give the same rows.
type Intake struct {
	load    *Load
	suffix  string
	Columns []*compiler.Column
}

// Rows takes the batch's rows.
func (l *Load) Rows() Intake { return Intake{l, l.arrivals(), l.feed.Columns} }

// Keys takes the narrow list that makes a batch incremental.
func (l *Load) Keys() Intake { return Intake{l, presentScratch, NarrowColumns(l.feed)} }

// Inlet is a table for a connector to fill.
type Inlet struct {
	// Table is quoted.
	Table  string
	Fields []Field
}

// Field is a column of an Inlet.
type Field struct {
	// Name is quoted.
	Name string
	// Type says how to read the text that goes into it.
	Type value.Type
}

func (inlet Inlet) names() []string {
	return each(inlet.Fields, func(f Field) string { return f.Name })
}

// Insert is a statement that takes some rows, with a ? for each field of each.
func (inlet Inlet) Insert(rows int) string {
	row := "(" + sq.Placeholders(len(inlet.Fields)) + ")"
	return insertInto(inlet.Table, inlet.names(), "VALUES "+strings.Join(slices.Repeat([]string{row}, rows), ", "))
}

// rawInlet has a field for each column's raw value.
func rawInlet(d Dialect, table string, columns []*compiler.Column) Inlet {
	return Inlet{table, each(columns, func(c *compiler.Column) Field { return Field{d.quote(c.Name), rawFieldType(c)} })}
}

func rawFieldType(c *compiler.Column) value.Type {
	if c.Type.Kind == value.Bytes {
		return c.Type
	}
	return stringType
}

// NeedsSQL reports whether some column has a format or a zone, which only the SQL applies.
func (in Intake) NeedsSQL() bool {
	return slices.ContainsFunc(in.Columns, func(c *compiler.Column) bool { return c.Format != nil || in.load.converter().isLocal(c) })
}

// Typed takes rows that the caller has converted: a field for each column, then one for the text of each
// column that can be a misfit, whose places are also returned, and last _gate_escaped.
func (in Intake) Typed() (inlet Inlet, rawField map[*compiler.Column]int) {
	l := in.load
	inlet, rawField = typedInlet(l.d, l.scratch(in.suffix), in.Columns), map[*compiler.Column]int{}
	for _, c := range l.withRaw(in.Columns) {
		rawField[c] = len(inlet.Fields)
		inlet.Fields = append(inlet.Fields, Field{derived(l.d, "raw", c), rawFieldType(c)})
	}
	inlet.Fields = append(inlet.Fields, Field{escapedColumn, stringType})
	return inlet, rawField
}

// Raw takes rows as they came, with _gate_escaped last. The first step makes the inlet, and the second converts its rows.
func (in Intake) Raw() (create Step, inlet Inlet, convert Step) {
	l, suffix := in.load, in.suffix+rawScratch
	inlet = rawInlet(l.d, l.scratch(suffix), in.Columns)
	inlet.Fields = append(inlet.Fields, Field{escapedColumn, stringType})
	create = step("", l.declare(suffix, append(each(in.Columns, l.rawDefinition), l.define(escapedColumn, value.String)))...)
	return create, inlet, step("", in.insert(l.converter().rows(inlet.Table, in.Columns, true)))
}

// Move makes the engine copy rows that are on the target's own connection.
func (in Intake) Move(rows Selection) Step { return step("", in.insert(rows.typed())) }

func (in Intake) fromStage(stage string) Step {
	return step("Convert what was staged in "+stage+".", in.insert(in.load.converter().rows(stage, in.Columns, false)))
}

func (in Intake) insert(set []assignment, q query) string {
	return insertAssigned(in.load.scratch(in.suffix), set, q)
}

func (t *Target) converter() converter { return converter{d: t.d, feed: t.feed} }

// SeesExcluded reports whether the load must be told which stored keys have become excluded, because
// their absence from the batch would not retire them.
func (l *Load) SeesExcluded() bool { return l.Managed && l.KeepsAbsent() }

// NoteExcluded takes excluded keys as they came, and keeps only those that the target already holds.
func (l *Load) NoteExcluded(keys [][]string) Step {
	rows := each(keys, func(key []string) []string {
		literals := make([]string, len(key))
		for i, c := range l.feed.Key {
			literals[i] = l.d.literal(rawFieldType(c), key[i])
		}
		return literals
	})
	return l.noteExcluded(l.converter().rows(l.d.values(l.key, rows), l.feed.Key, false))
}

// MoveExcluded is NoteExcluded for a source on the target's own connection.
func (l *Load) MoveExcluded(keys Selection) Step { return l.noteExcluded(keys.typed()) }

func (l *Load) noteExcluded(set []assignment, keys query) Step {
	keys.columns = aliased(set[:len(l.key)])
	return step("", insertAssigned(l.scratch(excludedScratch), copied("e", l.key), query{
		distinct: true,
		from:     keys.block() + " AS e",
		joins: []string{
			leftJoin(l.all+" AS t", append(matching("t", "e", l.key), l.isLive("t"))...),
			leftJoin(l.scratch(heldScratch)+" AS h", matching("h", "e", l.key)...),
		},
		where: []string{or(notNull("t."+l.key[0]), notNull("h."+l.key[0]))},
	}))
}

func spaced(name, columnType string) string { return strings.TrimSpace(name + " " + columnType) }
