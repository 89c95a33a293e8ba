package sqlgen

import (
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Where DDL commits, a dry run cannot make or change the stored tables and then take that back.
// It judges the rows against scratch tables that stand in for them. These methods come before Open.

const standInScratch = "__stand_in"

// SchemaExists is a query with a row if the target's schema exists, or empty if there is no need to ask.
func (t *Target) SchemaExists() string { return t.d.schemaExists(t.View()) }

// AvoidSchema puts the scratch tables in the connection's own schema, because the target's is missing.
func (l *Load) AvoidSchema() { l.avoidsSchema, l.scratchNames = true, map[string]string{} }

// ownTarget lets the load rename tables without doing so for the target's other users.
func (l *Load) ownTarget() {
	target := *l.Target
	l.Target = &target
}

// StandInLog stands in for the log and the overrides of a schema that has none.
func (l *Load) StandInLog() Step {
	const log, overrides = "__log" + standInScratch, "__overrides" + standInScratch
	l.ownTarget()
	l.log, l.overrides = l.scratch(log), l.scratch(overrides)
	return step("", join(l.declare(log, l.logDefinitions()), l.declare(overrides, []string{l.defineName("target"), l.defineName("override")}))...)
}

// StandInRegistry stands in for the registration of a new target.
func (l *Load) StandInRegistry() Step {
	const registry = "__feeds" + standInScratch
	l.ownTarget()
	l.registry = l.scratch(registry)
	return step("", append(l.declare(registry, l.registryDefinitions()), l.Register().Statements...)...)
}

// StandIn stands in for a table as it would be once it fits the spec. The table has the given columns now, or is missing if it has none.
func (l *Load) StandIn(table Stored, has []*compiler.Column) Step {
	l.ownTarget()
	stored := tableName(l.d, table.Table)
	for suffix, name := range map[string]*string{allSuffix: &l.all, trapSuffix: &l.trap, quarantineSuffix: &l.quarantine} {
		if *name != stored {
			continue
		}
		suffix += standInScratch
		*name = l.scratch(suffix)
		l.compared = l.all
		statements := l.declare(suffix, join(l.definitions(table, table.Columns), table.extras))
		if len(has) > 0 {
			statements = append(statements, insertAssigned(*name, l.widened(table, has), query{from: stored + " AS t"}))
		}
		if len(table.primaryKey) > 0 {
			statements = append(statements, l.d.prepareScratch(l.scratchTable(suffix), table.primaryKey)...)
		}
		return step("", statements...)
	}
	return Step{} // Judging reads no other table.
}

func (l *Load) widened(table Stored, has []*compiler.Column) []assignment {
	set := copied("t", columnNames(l.d, has))
	for i, c := range has {
		if table.Typed && (c.Type.Kind == value.Decimal || c.Type.Kind == value.Timestamp) {
			set[i].value = l.d.cast(set[i].value, l.d.columnType(c.Type, false))
		}
	}
	return append(set, copied("t", each(table.extras, definedName))...)
}

// definedName is the name in the definition of one of gatec's own columns.
func definedName(definition string) string { return strings.Fields(definition)[0] }
