package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Stored is one of the tables that a target keeps between loads.
type Stored struct {
	Table compiler.Table
	// Columns are the declared ones that it has.
	Columns []*compiler.Column
	// Typed is set unless its columns hold raw values.
	Typed bool

	purpose    string
	extras     []string
	primaryKey []string
}

// Stored lists the target's tables. The first holds its rows, and the second is the trap.
func (t *Target) Stored() []Stored {
	history := []string{t.define(BatchColumn, value.Int), t.define(sinceColumn, value.Timestamp)}
	tables := []Stored{
		{
			Table: t.table(allSuffix), Columns: t.feed.Columns, Typed: true, primaryKey: t.key,
			purpose: "Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.",
			extras:  []string{t.define(BatchColumn, value.Int), t.define(flagsColumn, value.String), t.define(deletedAtColumn, value.Timestamp)},
		},
		{
			Table: t.table(trapSuffix), Columns: t.feed.Columns, Typed: true, primaryKey: t.key, extras: history,
			purpose: "Rows that passed the source's gate but are not included, waiting for a decision.",
		},
		{
			Table: t.table(quarantineSuffix), Columns: t.feed.Columns,
			purpose: "Rows that broke a rule. A value that does not fit its type is kept as it came.",
			extras: join([]string{
				t.define(rulesColumn, value.String), keyTextColumn + " " + t.d.bounded(t.typeOf(value.String), longestKeyText),
				t.define(copyColumn, value.Int), t.define(escapedColumn, value.String),
			}, history),
		},
		{
			Table: t.table(stageSuffix), Columns: t.feed.Columns,
			purpose: "The rows of extract.sql go here. It takes any text, so that one bad value cannot stop the copy.",
		},
	}
	if t.d.Traits().NeedsIndexes {
		tables[2].primaryKey = rejectIdentity
	}
	if t.feed.Incremental {
		tables = append(tables, Stored{Table: t.table(keysSuffix), Columns: NarrowColumns(t.feed), purpose: "The rows of keys.sql go here."})
	}
	if t.sendsChanges() {
		tables = append(tables, t.storedSent())
	}
	return tables
}

// View is the name that users query.
func (t *Target) View() compiler.Table { return t.table("") }

// Registry is the table that says which feed each target in the schema belongs to.
func (t *Target) Registry() compiler.Table {
	return t.d.qualify(beside(t.feed.Target.Table, registryTable))
}

func (t *Target) definitions(table Stored, columns []*compiler.Column) []string {
	if !table.Typed {
		return each(columns, t.rawDefinition)
	}
	return each(columns, func(c *compiler.Column) string {
		if slices.Contains(t.feed.Key, c) {
			return t.typedDefinition(c) + " NOT NULL"
		}
		return t.typedDefinition(c)
	})
}

// longestName bounds, on engines that need a bound, the name of a feed or target in the shared tables.
const longestName = 255

func (t *Target) defineName(column string) string {
	return column + " " + t.d.bounded(t.d.columnType(stringType, true), longestName) + " NOT NULL"
}

func (t *Target) logDefinitions() []string {
	return join([]string{t.defineName("feed"), t.defineName("target"), t.define("batch", value.Int) + " NOT NULL"},
		each(logColumns, func(c logColumn) string { return t.define(c.name, c.kind) }))
}

func (t *Target) registryDefinitions() []string {
	return []string{t.defineName("target"), t.define("feed", value.String), t.define("key_columns", value.String), t.define("format_version", value.Int)}
}

// CreateShared makes the tables that all feeds in the schema share. It needs a transaction.
func (t *Target) CreateShared() []Step {
	return []Step{
		step("", join(t.d.lock(t.Registry()), t.d.createSchema(t.Registry()))...),
		step("One row for each run of each feed in this schema.", t.d.createTable(t.log, t.logDefinitions(), []string{"target", "batch"})...),
		step("A row here lets the next load of a target do what it would refuse: 'allow-deletes' or 'accept-stale'.",
			t.d.createTable(t.overrides, []string{t.defineName("target"), t.defineName("override")}, nil)...),
		step("Which feed and key each target was made for.", t.d.createTable(t.registry, t.registryDefinitions(), []string{"target"})...),
		step("", t.d.unlock(t.Registry())...),
	}
}

// Create makes a table if it is missing. With keyLater, the load adds its primary key where that is faster.
func (t *Target) Create(table Stored, keyLater bool) Step {
	name := tableName(t.d, table.Table)
	if keyLater && t.d.addPrimaryKey(name, t.key) != "" {
		return step(table.purpose, t.d.createTable(name, join(each(table.Columns, t.typedDefinition), table.extras), nil)...)
	}
	return step(table.purpose, t.d.createTable(name, join(t.definitions(table, table.Columns), table.extras), table.primaryKey)...)
}

// AddColumn adds a declared column to a table that lacks it.
func (t *Target) AddColumn(table Stored, c *compiler.Column) Step {
	return step("", "ALTER TABLE "+tableName(t.d, table.Table)+" ADD COLUMN "+t.definitions(table, []*compiler.Column{c})[0])
}

// Widen gives a column its declared type, which Holds its stored one. The view must be made again afterwards.
func (t *Target) Widen(table Stored, c *compiler.Column, stored value.Type) Step {
	return step("", join([]string{"DROP VIEW IF EXISTS " + t.view}, t.d.widen(tableName(t.d, table.Table), t.d.quote(c.Name), stored, c.Type))...)
}

// CreateView makes the view of the live rows, or gives it the columns that were added.
func (t *Target) CreateView() Step {
	live := query{columns: []string{"*"}, from: t.all, where: []string{isNull(deletedAtColumn)}}
	return step("The live rows.", t.d.createView(t.view, live.String())...)
}

// Register records whose the target is, unless that is recorded.
func (t *Target) Register() Step {
	return step("", insertAssigned(t.registry, []assignment{
		{"target", t.d.text(t.name())},
		{"feed", t.d.text(t.feed.Name)},
		{"key_columns", t.d.text(t.KeyNames())},
		{"format_version", number(FormatVersion)},
	}, query{from: "(SELECT 1 AS one) AS o", where: []string{not(exists(anyRow(t.registry, t.thisTarget)))}}))
}

// Unregister forgets whose the target was, once its tables have been dropped.
func (t *Target) Unregister() Step { return step("", deleteFrom(t.registry, t.thisTarget)) }

// Registration is a query for the target's feed, key names and format version.
func (t *Target) Registration() string {
	return query{columns: []string{"feed", "key_columns", "format_version"}, from: t.registry, where: []string{t.thisTarget}}.String()
}

func (t *Target) setup() []Step {
	steps := slices.Concat([]Step{Session(t.d), Begin(t.d)}, t.CreateShared(), []Step{t.Register()})
	var additions []string
	for _, table := range t.Stored() {
		steps = append(steps, t.Create(table, false))
		if later := filter(table.Columns, func(c *compiler.Column) bool { return !slices.Contains(t.feed.Key, c) }); len(later) > 0 {
			additions = append(additions, t.d.addMissingColumns(tableName(t.d, table.Table), t.definitions(table, later))...)
		}
	}
	return append(steps, step("Columns that the spec has gained since the tables were made.", append(additions, t.growLeftovers()...)...),
		t.CreateView(), Commit(t.d))
}
