package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// Stored is one of the tables that a target keeps between loads. Each has every declared column.
type Stored struct {
	Role  Role
	Table compiler.Table
	// Typed is set unless its columns hold raw values.
	Typed bool

	purpose    string
	extras     []dialect.Definition
	primaryKey []sql.Name
}

const longestKeyText = 200

var quarantineKey = []sql.Name{keyTextColumn, copyColumn}

// Stored lists the target's tables.
func (t *Target) Stored() []Stored {
	batch, since := t.define(BatchColumn, value.Int), t.define(sinceColumn, value.Timestamp)
	tables := []Stored{
		{
			Role: RowsRole, Typed: true, primaryKey: t.key,
			purpose: "Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.",
			extras:  []dialect.Definition{batch, t.define(flagsColumn, value.String), t.define(deletedAtColumn, value.Timestamp)},
		},
		{
			Role: TrapRole, Typed: true, primaryKey: t.key, extras: []dialect.Definition{batch, since},
			purpose: "Rows that passed the source's gate but are not included, waiting for a decision.",
		},
		{
			Role: QuarantineRole, primaryKey: quarantineKey,
			purpose: "Rows that broke a rule. A value that does not fit its type is kept as it came.",
			extras: []dialect.Definition{
				t.define(rulesColumn, value.String), {Name: keyTextColumn, Type: t.d.Bounded(stringType, longestKeyText)},
				t.define(copyColumn, value.Int), t.define(escapedColumn, value.String), batch, since,
			},
		},
	}
	if t.sendsChanges() {
		tables = append(tables, Stored{
			Role: SentRole, Typed: true, primaryKey: t.key, extras: []dialect.Definition{batch},
			purpose: "The live rows as of the last published file. The next file holds what differs from these.",
		})
	}
	for i := range tables {
		tables[i].Table = t.Table(tables[i].Role)
	}
	return tables
}

func (t *Target) definition(table Stored, c *compiler.Column) dialect.Definition {
	if !table.Typed {
		return t.rawDefinition(c)
	}
	definition := t.typedDefinition(c)
	definition.NotNull = slices.Contains(t.feed.Key, c)
	return definition
}

// Create makes a table if it is missing. Where that is faster, the first load adds the primary key of the table
// of rows and, with trapKeyLater, that of the trap.
func (t *Target) Create(table Stored, trapKeyLater bool) Step {
	columns := each(t.feed.Columns, func(c *compiler.Column) dialect.Definition { return t.definition(table, c) })
	if t.d.Traits().KeysLater && (table.Role == RowsRole || table.Role == TrapRole && trapKeyLater) {
		table.primaryKey = nil
	}
	return step(table.purpose, t.d.CreateTable(t.own(table.Role), append(columns, table.extras...), table.primaryKey)...)
}

// AddColumn adds a declared column to a table that lacks it.
func (t *Target) AddColumn(table Stored, c *compiler.Column) Step {
	return step("", t.d.AddColumn(t.own(table.Role), t.definition(table, c)))
}

// Widen gives a column its declared type, which Holds its stored one. It goes inside RemakeView.
func (t *Target) Widen(table Stored, c *compiler.Column, stored value.Type) Step {
	return step("", t.d.Widen(t.own(table.Role), t.name(c), stored, c.Type)...)
}

// ViewColumns are all that the view of the live rows shows.
func (t *Target) ViewColumns() []string {
	declared := each(t.feed.Columns, func(c *compiler.Column) string { return c.Name })
	return append(declared, BatchColumn, string(flagsColumn), string(deletedAtColumn))
}

func (t *Target) view(columns []string) dialect.View {
	shown := each(columns, func(name string) sql.Value { return t.d.Quote(name).Value() })
	live := sql.Select{Columns: sql.Unnamed(shown...), From: sql.Table(t.all), Where: sql.IsNull(deletedAtColumn.Value())}
	return dialect.View{Table: t.View(), Columns: columns, Query: live}
}

// CreateView makes the view of the live rows.
func (t *Target) CreateView() Step {
	return step("The live rows.", t.d.CreateView(t.view(t.ViewColumns()))...)
}

// RemakeView gives the view, which is there, ViewColumns in some order, around steps that it would be in the way of.
func (t *Target) RemakeView(columns []string, meanwhile []Step) Step {
	return step("", t.d.RemakeView(t.view(columns), slices.Concat(each(meanwhile, func(s Step) []string { return s.Statements })...))...)
}

// Upgrade brings the target's own tables from format version 1 to 2. It is safe to run again.
func (t *Target) Upgrade() Step {
	version := []sql.Column{sql.Int(FormatVersion).As(versionColumn)}
	return step("Tables of format version 1 become version 2.", t.d.EnsureIdentity(t.quarantine)...).
		then(sql.Update(sql.Table(t.registry), version, sql.Relation{}, t.isMine, sql.Equal(versionColumn.Value(), one)))
}

// StandIn is a stored table as it will be once it fits the spec, so that rows can be judged before anything is changed.
// The table has the given columns now, with those types, or is missing if it has none.
func (t *Target) StandIn(table Stored, has map[*compiler.Column]value.Type) sql.Relation {
	alias := t.as("o")
	columns := each(t.feed.Columns, func(c *compiler.Column) sql.Column {
		stored, isStored := has[c]
		switch {
		case !isStored && table.Typed:
			return t.null(c.Type).As(t.name(c))
		case !isStored:
			return t.null(rawFieldType(c)).As(t.name(c))
		case table.Typed && stored != c.Type:
			return t.d.Widened(alias.Col(t.name(c)), stored, c.Type).As(t.name(c))
		default:
			return alias.Col(t.name(c)).As(t.name(c))
		}
	})
	for _, extra := range table.extras {
		column := alias.Col(extra.Name)
		if len(has) == 0 {
			kind, _ := t.d.StoredType(extra.Type)
			column = t.null(kind)
		}
		columns = append(columns, column.As(extra.Name))
	}
	if len(has) == 0 {
		return sql.Derived(sql.Select{Columns: columns, From: oneRow, Where: sql.False})
	}
	return sql.Derived(sql.Select{Columns: columns, From: sql.Table(t.own(table.Role)).As(alias)})
}

var oneRow = sql.Derived(sql.Select{Columns: []sql.Column{one.As("one")}}).As("o")

func (t *Target) setup(plan Plan) []Step {
	steps := slices.Concat([]Step{t.settings(), Begin(t.d)}, t.CreateShared(), []Step{t.Register()})
	var additions []string
	later := filter(t.feed.Columns, func(c *compiler.Column) bool { return !slices.Contains(t.feed.Key, c) })
	for _, table := range t.Stored() {
		steps = append(steps, t.Create(table, false))
		if len(later) > 0 {
			columns := each(later, func(c *compiler.Column) dialect.Definition { return t.definition(table, c) })
			additions = append(additions, t.d.EnsureColumns(t.own(table.Role), columns)...)
		}
	}
	return slices.Concat(steps, t.createStages(plan), []Step{
		step("Columns that the spec has gained since the tables were made.", append(additions, t.growLeftovers(later)...)...),
		t.Upgrade(), t.CreateView(), Commit(t.d),
	})
}

func (t *Target) settings() Step {
	return step("Settings for this session alone, so that the server's defaults cannot change a result.", t.d.LoadSettings()...)
}
