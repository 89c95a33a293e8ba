// Package draft writes a first spec for a table that exists. It finds the columns, the key and the values
// to decide on, and decides nothing: both halves are empty.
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
	"gatec/internal/run/csvfile"
	"gatec/lang"
	"gatec/sqlgen"
)

// The names of a draft's connections.
const (
	SourceName = "src"
	TargetName = "dwh"
)

// variable names the environment variable that holds the URL of one of those connections.
func variable(name string) string { return (&compiler.Connection{Name: name}).Variable() }

// Request says what to draft.
type Request struct {
	From  connector.Address
	Table compiler.Table
	// Gates and Key name source columns. Each is guessed if it is empty.
	Gates, Key []string
}

// Draft is what was found out about a table.
type Draft struct {
	Request
	Feed string

	columns  []*column
	key      []*column
	modified *column
	gates    []*column
	// otherGates could have been gates too.
	otherGates []*column
	// keyOrigin says where the key came from, if it is a guess.
	keyOrigin string
	rows      int
	// totals is the first row of totals, if there is one. The draft skips them all.
	totals *csvfile.Error
}

// column is a column of the draft. Its Column reads the source's values as text.
type column struct {
	*compiler.Column
	declaration connector.Declaration
	// isDeclared is set if the catalog gave the declaration.
	isDeclared bool
	profile    profile
	drafted    value.Type
	remark     string
	// values are those of a gate, in order.
	values []string
}

// sampleRows is how many rows the types are drawn from. The key and the gates' values come from all of them.
const sampleRows = 1_000_000

// Of reads a table, and changes nothing.
func Of(ctx context.Context, request Request) (*Draft, error) {
	d, err := read(ctx, request, nil)
	if totals, ok := errors.AsType[*csvfile.Error](err); ok && totals.Cause == csvfile.UndeclaredTotals {
		return read(ctx, request, totals)
	}
	return d, err
}

func read(ctx context.Context, request Request, totals *csvfile.Error) (d *Draft, err error) {
	request.From.Name = SourceName
	d = &Draft{Request: request, Feed: plainName(request.Table[len(request.Table)-1]), totals: totals}
	feed := &compiler.Feed{Source: compiler.Source{Connection: &compiler.Connection{Name: SourceName}, Table: request.Table}}
	if totals != nil {
		feed.Source.Totals = compiler.SkipTotals
	}
	if err := d.readCatalog(ctx, feed); err != nil {
		return nil, err
	}
	source, err := connector.OpenSource(ctx, request.From, feed)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.DB.Close()) }()
	for _, stage := range []func(context.Context, *connector.Source) error{d.readDeclarations, d.readSample, d.chooseKey, d.chooseGates} {
		if err := stage(ctx, source); err != nil {
			return nil, err
		}
	}
	d.chooseModified()
	return d, nil
}

// readCatalog gives the feed each of the table's columns.
func (d *Draft) readCatalog(ctx context.Context, feed *compiler.Feed) error {
	catalog, err := connector.DescribeSource(ctx, d.From, feed.Source)
	if err != nil {
		return err
	}
	dialect, err := sqlgen.Lookup(d.From.Scheme)
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, stored := range catalog.Columns {
		if stored.Name == "" {
			continue
		}
		c := &column{Column: &compiler.Column{Name: columnName(stored.Name, taken), From: stored.Name, Index: len(d.columns)}}
		if c.profile.likely, c.profile.hasLikely = sqlgen.LikelyType(dialect, stored.Type); c.profile.likely.Kind == value.Bytes {
			c.Type = c.profile.likely
		}
		d.columns, feed.Columns = append(d.columns, c), append(feed.Columns, c.Column)
	}
	if len(d.columns) == 0 {
		return fmt.Errorf("%s has no table %s%s", d.From, sqlgen.TableName(dialect, d.Table), d.tableHint(ctx))
	}
	return nil
}

// tableHint names the table that was likely meant, or else the first few.
func (d *Draft) tableHint(ctx context.Context) string {
	const longestList = 300
	names, err := connector.Tables(ctx, d.From)
	if err != nil || len(names) == 0 {
		return ""
	}
	wanted := strings.Join(d.Table, ".")
	nearest, found := lang.Nearest(wanted, slices.Values(names))
	if at := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(strings.ToLower(name), "."+strings.ToLower(wanted)) }); at >= 0 {
		nearest, found = names[at], true
	}
	if found {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return "; it has " + render.Shorten(strings.Join(names, ", "), longestList)
}

func (d *Draft) readDeclarations(ctx context.Context, source *connector.Source) error {
	declarations, err := connector.Declarations(ctx, source.DB, d.Table)
	for _, c := range d.columns {
		c.declaration, c.isDeclared = declarations[c.From]
	}
	return err
}

func (d *Draft) readSample(ctx context.Context, source *connector.Source) error {
	if err := source.Snapshot(ctx); err != nil {
		return err
	}
	err := source.DB.Query(ctx, source.SQL.All().Sample(sampleRows))(func(row connector.Row) error {
		d.rows++
		for i, cell := range row {
			d.columns[i].profile.add(cell)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, c := range d.columns {
		if c.drafted = c.profile.bestType(); d.From.IsCSV() && c.drafted.Kind == value.String {
			if err := d.trySpellings(c); err != nil {
				return err
			}
		}
		if c.drafted.Kind == value.String && c.remark == "" {
			c.remark = c.profile.strayRemark()
		}
	}
	return nil
}

// allowsNull goes by the catalog, or else by the values. A null in a gate is known only if there is one, as it then needs a decision.
func (d *Draft) allowsNull(c *column) bool {
	switch {
	case slices.Contains(d.key, c) || c == d.modified || c.declaration.NotNull:
		return false
	case slices.Contains(d.gates, c):
		return c.profile.nulls > 0
	default:
		return c.isDeclared || c.profile.nulls > 0 || d.rows == 0 || d.rows == sampleRows
	}
}

// find looks up the columns that a flag names.
func (d *Draft) find(flag string, names []string) (found []*column, err error) {
	var known []string
	for _, c := range d.columns {
		known = append(known, c.From)
	}
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			at = slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) })
		}
		if at < 0 {
			if nearest, ok := lang.Nearest(name, slices.Values(known)); ok {
				return nil, fmt.Errorf("%s: the table has no column %q; did you mean %q?", flag, name, nearest)
			}
			return nil, fmt.Errorf("%s: the table has no column %q; its columns are %s", flag, name, strings.Join(known, ", "))
		}
		if !slices.Contains(found, d.columns[at]) {
			found = append(found, d.columns[at])
		}
	}
	return found, nil
}

func (d *Draft) columnsWhere(keep func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool { return !keep(c) })
}
