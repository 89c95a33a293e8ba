package sqlrows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/internal/review/sqlread"
	"gatec/lang"
)

// Model says what the names in a feed's queries stand for. A column that the feed lacks gets a stand-in, with the
// type that the catalog or the query's constants give it.
type Model struct {
	// Feed is left as it is, unless IsDraft: it then gains the lookups and columns that the queries need.
	Feed    *compiler.Feed
	IsDraft bool
	// Catalog describes a table that a query at one side reads. It may be nil, and may return nil.
	Catalog func(side Side, table []string) *compiler.Catalog

	standIns []*compiler.Column
	guesses  map[*compiler.Column]*guess
	// taken has the names of the columns and lookups, in lower case.
	taken map[string]bool
}

// Read reads a query that runs at one side of the feed.
func (m *Model) Read(source *lang.Source, side Side, options sqlread.Options) (*Query, *sqlread.Error) {
	q := &Query{Side: side, model: m, lookups: map[*sqlread.Table]*compiler.Lookup{}}
	options.Has = func(table []string, column string) bool { return m.has(options.Dialect, side, table, column) }
	options.GuessesTables = m.IsDraft && m.Catalog == nil
	if side == Source {
		options.IsMain = func(table []string) bool { return options.Dialect.SameTable(table, m.Feed.Source.Table) }
	}
	var err *sqlread.Error
	if q.Selection, err = sqlread.Read(source, options); err != nil {
		return nil, err
	}
	q.obstacles = q.Obstacles
	if m.IsDraft && side == Source {
		m.Feed.Source.Table = q.Main.Name
	}
	q.bindJoins()
	return q, nil
}

func (m *Model) has(d sqlread.Dialect, side Side, table []string, name string) bool {
	if catalog := m.catalog(side, table); catalog != nil {
		_, found := catalog.Find(name)
		return found
	}
	isLookup := false
	for _, lookup := range m.Feed.Lookups {
		if !d.SameTable(lookup.Table, table) {
			continue
		}
		isLookup = true
		if m.find(d, lookup, name) != nil {
			return true
		}
	}
	if side == Target {
		return !isLookup && m.landed(name) != nil
	}
	return d.SameTable(m.Feed.Source.Table, table) && m.find(d, nil, name) != nil
}

func (m *Model) catalog(side Side, table []string) *compiler.Catalog {
	if m.Catalog == nil || len(table) == 0 {
		return nil
	}
	return m.Catalog(side, table)
}

func (q *Query) catalog(table *sqlread.Table) *compiler.Catalog {
	return q.model.catalog(q.Side, table.Name)
}

// stored returns what the catalog says of a column, which is nothing if there is no catalog.
func (q *Query) stored(e *sqlread.Expr) (column compiler.CatalogColumn) {
	if catalog := q.catalog(e.Table); catalog != nil {
		column, _ = catalog.Find(e.Text)
	}
	return column
}

func (m *Model) first(matches func(*compiler.Column) bool) *compiler.Column {
	for _, columns := range [...][]*compiler.Column{m.Feed.Columns, m.Feed.Private, m.standIns} {
		if at := slices.IndexFunc(columns, matches); at >= 0 {
			return columns[at]
		}
	}
	return nil
}

// find returns the column that is read under a name from a lookup, or with nil from the feed's own table.
func (m *Model) find(d sqlread.Dialect, lookup *compiler.Lookup, name string) *compiler.Column {
	return m.first(func(c *compiler.Column) bool {
		return c.Lookup == lookup && c.Computed == nil && d.SameName(c.From, name)
	})
}

// landed returns the column that has a name at the target. A tool that lands rows may change its case, or keep the source's.
func (m *Model) landed(name string) *compiler.Column {
	return cmp.Or(m.first(func(c *compiler.Column) bool { return strings.EqualFold(c.Name, name) }),
		m.first(func(c *compiler.Column) bool { return c.Lookup == nil && strings.EqualFold(c.From, name) }))
}

func (q *Query) known(table *sqlread.Table, name string) *compiler.Column {
	if table == q.Main && q.Side == Target {
		return q.model.landed(name)
	}
	return q.model.find(q.Dialect, q.lookups[table], name)
}

// Column returns what a name in the query stands for, or nil if its table is not modelled.
func (q *Query) Column(e *sqlread.Expr) *compiler.Column { return q.columnNamed(e, "") }

func (q *Query) columnNamed(e *sqlread.Expr, name string) *compiler.Column {
	lookup := q.lookups[e.Table]
	if lookup == nil && e.Table != q.Main {
		return nil
	}
	if column := q.known(e.Table, e.Text); column != nil {
		return column
	}
	stored := q.stored(e)
	column := &compiler.Column{From: cmp.Or(stored.Name, e.Text), Lookup: lookup, Nullable: !stored.NotNull || lookup != nil}
	if name == "" && lookup != nil {
		name = lookup.Name + "_" + column.From
	}
	q.model.add(column, cmp.Or(name, column.From))
	q.model.typeFromCatalog(column, q.Dialect, stored)
	return column
}

func (m *Model) add(column *compiler.Column, name string) {
	column.Name, column.Index = m.unusedName(name), len(m.Feed.Columns)+len(m.Feed.Private)+len(m.standIns)
	if m.IsDraft {
		m.Feed.Columns = append(m.Feed.Columns, column)
	} else {
		m.standIns = append(m.standIns, column)
	}
}

func (m *Model) addLookup(table *sqlread.Table, on []compiler.Join, catalog *compiler.Catalog) *compiler.Lookup {
	name := plainName(table.Name[len(table.Name)-1])
	isTaken := func(l *compiler.Lookup) bool { return strings.EqualFold(l.Name, name) }
	for n := 2; slices.ContainsFunc(m.Feed.Lookups, isTaken); n++ {
		name = plainName(cmp.Or(table.Alias, "lookup")) + "_" + strconv.Itoa(n)
	}
	lookup := &compiler.Lookup{Name: name, Table: table.Name, On: on, Pinned: catalog}
	m.Feed.Lookups = append(m.Feed.Lookups, lookup)
	return lookup
}

func (m *Model) unusedName(name string) string {
	if m.taken == nil {
		m.taken = map[string]bool{}
		for _, column := range m.Feed.Declared() {
			m.taken[strings.ToLower(column.Name)] = true
		}
	}
	isAwkward := func(r rune) bool { return r == '`' || !unicode.IsPrint(r) }
	if name == "" || strings.ContainsFunc(name, isAwkward) ||
		strings.HasPrefix(strings.ToLower(name), compiler.ReservedPrefix) {
		name = plainName(name)
	}
	unused := name
	for n := 2; m.taken[strings.ToLower(unused)]; n++ {
		unused = name + "_" + strconv.Itoa(n)
	}
	m.taken[strings.ToLower(unused)] = true
	return unused
}

// plainName keeps the letters and digits of a text.
func plainName(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.Join(words, "_"), "unnamed")
}

// Select declares the columns of a draft that a query selects, under their names in its result. It returns them,
// and the outputs that the language cannot say.
func (q *Query) Select() (columns []*compiler.Column, leftOut []sqlread.Output) {
	for _, output := range q.expandedOutputs() {
		var column *compiler.Column
		switch e := output.Value; {
		case output.All != nil:
		case withoutCast(e).Op == sqlread.Column:
			column = q.columnNamed(withoutCast(e), output.Name)
		default:
			q.guessFrom(e, nil)
			if operand := q.operand(e); operand != nil && len(inputsOf(operand)) > 0 {
				column = q.model.computed(operand, output.Name)
			}
		}
		if column == nil {
			leftOut = append(leftOut, output)
		} else {
			columns = append(columns, column)
		}
	}
	return columns, leftOut
}

func (q *Query) expandedOutputs() (outputs []sqlread.Output) {
	for _, output := range q.Outputs {
		if output.All == nil || q.catalog(output.All) == nil {
			outputs = append(outputs, output)
			continue
		}
		for _, stored := range q.catalog(output.All).Columns {
			outputs = append(
				outputs,
				sqlread.Output{
					Name:  stored.Name,
					Value: &sqlread.Expr{Op: sqlread.Column, Text: stored.Name, Table: output.All},
				},
			)
		}
	}
	return outputs
}

// withoutCast sees through a cast to text of any length, which changes no value.
func withoutCast(e *sqlread.Expr) *sqlread.Expr {
	if e.Op == sqlread.Cast && e.Text == sqlread.TextType && len(e.Sizes) == 0 {
		return e.Args[0]
	}
	return e
}
