package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/internal/run/connector"
	"gatec/lang"
	"gatec/sqlgen"
)

// table is the draft of one feed.
type table struct {
	draft *Draft
	// source has the options that the feed will declare.
	source compiler.Source
	feed   string
	// isOnlyOne is set if no other table is being drafted, so that each flag must be about this one.
	isOnlyOne bool

	columns  []*column
	key      []*column
	modified *column
	gates    []*column
	// otherGates could have been gates too.
	otherGates []*column
	// keyOrigin says where the key came from, if it is a guess.
	keyOrigin string
	rows      int
	// isSampled is set if the table may have more rows than were read.
	isSampled bool
	// totalsLine is the first row of totals, if there is one.
	totalsLine int
	leftOut    []string
	// offers are comments that each hold a `follows` line.
	offers []string
}

// column is a column of the draft. Its Column reads the source's values as text.
type column struct {
	*compiler.Column
	// isDeclared is set if a catalog says whether the column takes nulls.
	isDeclared, isNotNull bool
	// keyPlace is its place in the primary key from 1, or else 0.
	keyPlace int
	profile  profile
	drafted  value.Type
	format   string
	remark   string
	// values are those of a gate, in order.
	values []string
	domain *domain
}

// sampleRows is how many rows of a database the types are drawn from. The key and the gates' values come from all of them.
const sampleRows = 1_000_000

func (t *table) read(ctx context.Context) (err error) {
	if feed := t.draft.feedOf(t.source.Table); feed != nil {
		return fmt.Errorf("feed %s already exists, and reads this table", feed.Name)
	}
	source, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.DB.Close()) }()
	for _, stage := range []func(context.Context, *connector.Source) error{t.readSample, t.chooseKey, t.chooseGates} {
		if err := stage(ctx, source); err != nil {
			return err
		}
	}
	t.chooseModified()
	return nil
}

// open finds the columns, and opens the source with all of them.
func (t *table) open(ctx context.Context) (*connector.Source, error) {
	if t.draft.from.IsCSV() {
		probe, err := t.readCSV(ctx)
		if err != nil {
			return nil, err
		}
		return probe.openCopy(t.rawFeed())
	}
	if err := t.readCatalog(ctx); err != nil {
		return nil, err
	}
	return connector.OpenSource(ctx, t.draft.from, t.rawFeed())
}

// rawFeed reads every row and column.
func (t *table) rawFeed() *compiler.Feed {
	feed := &compiler.Feed{Source: t.source}
	for i, c := range t.columns {
		c.Index, feed.Columns = i, append(feed.Columns, c.Column)
	}
	return feed
}

func (t *table) addColumn(name, from string, taken map[string]bool) *column {
	c := &column{Column: &compiler.Column{Name: columnName(name, taken), From: from}}
	t.columns = append(t.columns, c)
	return c
}

func (t *table) readCatalog(ctx context.Context) error {
	from := t.draft.from
	catalog, err := connector.DescribeSource(ctx, from, t.source)
	if err != nil {
		return err
	}
	engine := from.Scheme
	if t.draft.isFolder() {
		engine = "sqlite" // Its rows are read through a copy in one.
	}
	dialect, err := sqlgen.Lookup(engine)
	if err != nil {
		return err
	}
	unreadable, err := connector.UnreadableColumns(from, t.source)
	if err != nil {
		return err
	}
	for _, c := range unreadable {
		t.leftOut = append(t.leftOut, fmt.Sprintf("column %s, as its type %s cannot be read", lang.QuoteName(c.Name), c.Type))
	}
	if !catalog.Exists() {
		names, _ := connector.Tables(ctx, from) // They only make a hint.
		wanted := strings.Join(t.source.Table, ".")
		return fmt.Errorf("%s has no table %s%s", from, sqlgen.TableName(dialect, t.source.Table), hint(wanted, names))
	}
	taken := map[string]bool{}
	for i, stored := range catalog.Columns {
		if slices.ContainsFunc(unreadable, func(c compiler.CatalogColumn) bool { return c.Name == stored.Name }) {
			continue
		}
		if stored.Name == "" {
			t.leftOut = append(t.leftOut, fmt.Sprintf("column %d, which has no name", i+1))
			continue
		}
		c := t.addColumn(stored.Name, stored.Name, taken)
		c.isNotNull, c.isDeclared = stored.NotNull, true
		p := &c.profile
		p.catalogType = t.draft.layout.BaseType(stored.Type)
		p.likely, p.hasLikely = sqlgen.LikelyType(dialect, p.catalogType)
		// Bytes may be no text, and the text of an amount may have a currency's sign.
		if p.hasLikely && (p.likely.Kind == value.Bytes || p.likely.Kind == value.Decimal && !dialect.Capabilities().Untyped) {
			c.Type = p.likely
		}
	}
	return nil
}

// readSample gives a database's columns their types. Those of a CSV file have them already.
func (t *table) readSample(ctx context.Context, source *connector.Source) error {
	if t.draft.from.IsCSV() {
		return source.Snapshot(ctx)
	}
	if !t.draft.isFolder() {
		declarations, err := connector.Declarations(ctx, source.DB, t.source.Table)
		if err != nil {
			return err
		}
		for _, c := range t.columns {
			c.keyPlace = declarations[c.From].KeyPlace
		}
	}
	if err := source.Snapshot(ctx); err != nil {
		return err
	}
	err := source.DB.Query(ctx, source.SQL.All().Sample(sampleRows))(func(row connector.Row) error {
		t.rows++
		for i, c := range t.columns {
			c.profile.add(row[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.isSampled = t.rows == sampleRows
	for _, c := range t.columns {
		c.drafted = c.profile.bestType()
		c.remark = c.profile.remarkOn(c.drafted)
	}
	return t.takeFormats()
}

// takeFormats gives the columns that the user names the type that their format implies.
func (t *table) takeFormats() error {
	return t.eachNamed(formatFlag, func(c *column, flag *columnFlag) error {
		layout, err := value.ParseLayout(flag.value, value.Timestamp)
		if err != nil {
			return fmt.Errorf("%s: %w", formatFlag, err)
		}
		c.drafted, c.format, c.remark = value.Type{Kind: value.Timestamp}, flag.value, ""
		if layout.Epoch == 0 && !layout.Has(value.Hour) && !c.profile.hasColon {
			c.drafted.Kind = value.Date
		}
		return nil
	})
}

// allowsNull goes by the catalog, or else by the values.
// A null in a gate is known only if there is one, as it then needs a decision.
func (t *table) allowsNull(c *column) bool {
	switch {
	case slices.Contains(t.key, c) || c == t.modified || c.isNotNull && c.profile.nulls == 0:
		return false
	case slices.Contains(t.gates, c):
		return c.profile.nulls > 0
	default:
		return c.isDeclared || c.profile.nulls > 0 || t.rows == 0
	}
}

// errKeyNeedsTable is because one table's key may well be a column of another.
var errKeyNeedsTable = errors.New("with several tables, write --key TABLE.COLUMN")

// named returns the columns that a flag names in this table.
func (t *table) named(name string) (found []*column, err error) {
	err = t.eachNamed(name, func(c *column, _ *columnFlag) error {
		if !slices.Contains(found, c) {
			found = append(found, c)
		}
		return nil
	})
	return found, err
}

func (t *table) eachNamed(name string, visit func(*column, *columnFlag) error) error {
	for _, flag := range t.draft.flags {
		if flag.flag != name {
			continue
		}
		c := t.find(flag.column)
		if c != nil && name == keyFlag && !t.isOnlyOne {
			return errKeyNeedsTable
		}
		for start := range t.source.Table {
			prefix := strings.Join(t.source.Table[start:], ".") + "."
			if column, ok := strings.CutPrefix(flag.column, prefix); ok && c == nil {
				c = t.find(column)
			}
		}
		switch {
		case c != nil:
			flag.isUsed = true
			if err := visit(c, flag); err != nil {
				return err
			}
		case t.isOnlyOne:
			return flag.unknown("the table has no column", t.sourceNames())
		}
	}
	return nil
}

// find goes by the source's name, and then by the draft's in any letter case.
func (t *table) find(name string) *column {
	at := slices.IndexFunc(t.columns, func(c *column) bool { return c.From == name })
	if at < 0 {
		at = slices.IndexFunc(t.columns, func(c *column) bool {
			return strings.EqualFold(c.From, name) || strings.EqualFold(c.Name, name)
		})
	}
	if at < 0 {
		return nil
	}
	return t.columns[at]
}

func (t *table) sourceNames() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.From)
	}
	return names
}

func (t *table) ownName() string { return t.source.Table[len(t.source.Table)-1] }

func (t *table) columnsWhere(keep func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !keep(c) })
}

func excerpt(text string) string {
	const longest = 40
	return render.Quote(render.Shorten(text, longest))
}
