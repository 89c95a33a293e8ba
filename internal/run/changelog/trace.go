package changelog

import (
	"context"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
	"gatec/sqlgen/logsql"
)

// tracer turns trails into the canonical keys of the feed's rows.
type tracer struct {
	*Reader
	catalogs map[*logsql.Link]compiler.Catalog
	keys     valueSet
	size     int
	// isLost is set once a row cannot be asked for by its key, or there are too many.
	isLost bool
}

// trace finds the rows that join on a changed row now. One that did only before has a change of its own on the way.
func (r *Reader) trace(ctx context.Context, trails []*trail) (keys sqlgen.KeyValues, areKnown bool, err error) {
	trails = slices.DeleteFunc(trails, func(t *trail) bool { return len(t.values) == 0 })
	if len(trails) == 0 {
		return nil, true, nil
	}
	var tables []compiler.Table
	for _, link := range r.log.Links {
		tables = append(tables, link.Table)
	}
	catalogs, err := connector.DescribeAll(ctx, r.db, tables)
	if err != nil {
		return nil, false, err
	}
	t := &tracer{Reader: r, catalogs: map[*logsql.Link]compiler.Catalog{}, keys: valueSet{}}
	for i, link := range r.log.Links {
		t.catalogs[link] = catalogs[i]
	}
	for _, trail := range trails {
		if err := t.follow(ctx, trail); err != nil || t.isLost {
			return nil, false, err
		}
	}
	return t.keys.lists(), true, nil
}

func (t *tracer) follow(ctx context.Context, trail *trail) error {
	var types []string
	for _, name := range trail.columns {
		column, _ := t.catalogs[trail.link].Find(name)
		types = append(types, column.Type)
	}
	path := t.log.Path(trail.link)
	if path[0] != t.log.Links[0] || slices.ContainsFunc(path[1:], t.isUntraceable) {
		t.isLost = true
		return nil
	}
	isOwn := len(path) == 1
	if isOwn && !slices.ContainsFunc(types, func(name string) bool { return familyOf(name) == otherTypes }) &&
		!slices.ContainsFunc(t.feed.Key, func(c *compiler.Column) bool { return c.Type.Kind == value.Bytes }) {
		for _, key := range trail.values.lists() {
			t.add(key)
		}
		return nil
	}
	const valuesPerQuery = 10_000
	for values := range slices.Chunk(trail.values.lists(), valuesPerQuery) {
		var query string
		if isOwn {
			query = t.log.Respell(types, values)
		} else {
			query = t.log.Referrers(trail.link, types, values, mostKeys+1)
		}
		count := 0
		err := t.db.Query(ctx, query)(func(row connector.Row) error {
			key := make([]string, len(row))
			for i, cell := range row {
				key[i], t.isLost = cell.Text, t.isLost || cell.State == value.Null
			}
			count++
			t.isLost = t.isLost || count > mostKeys
			t.add(key)
			return nil
		})
		if err != nil || t.isLost {
			return err
		}
	}
	return nil
}

func (t *tracer) add(key []string) {
	for i, c := range t.feed.Key {
		cell := c.Type.Read(key[i])
		key[i], t.size = cell.Text, t.size+len(cell.Text)
		t.isLost = t.isLost || cell.State != value.Valid || strings.Contains(cell.Text, separator)
	}
	t.isLost = t.isLost || len(t.keys) >= mostKeys || t.size > mostBytes
	if !t.isLost {
		t.keys.add(key)
	}
}

// isUntraceable holds unless the server's own = finds every pair of rows that the feed's join does.
func (t *tracer) isUntraceable(link *logsql.Link) bool {
	return len(link.On) == 0 || slices.ContainsFunc(link.On, func(pair logsql.Pair) bool {
		from, _ := t.catalogs[pair.From].Find(pair.FromColumn)
		to, _ := t.catalogs[link].Find(pair.Column)
		family := familyOf(from.Type)
		if from.Collation != to.Collation || from.Type != to.Type && (family != familyOf(to.Type) || family > textTypes) {
			return true
		}
		// Two texts may differ, and yet be one number or time.
		return pair.Declared != nil && !pair.Declared.Type.Kind.IsText() && (family == textTypes || family == otherTypes)
	})
}

// family groups PostgreSQL's types. The log spells all but the other types as a read of the table does.
type family uint8

const (
	numberTypes family = iota
	textTypes
	// A plain type compares only with itself.
	plainTypes
	otherTypes
)

func familyOf(columnType string) family {
	name, _, _ := strings.Cut(columnType, "(")
	switch name {
	case "smallint", "integer", "bigint", "numeric":
		return numberTypes
	case "text", "character varying":
		return textTypes
	case "uuid", "date", "timestamp", "timestamp without time zone", "timestamp with time zone":
		return plainTypes
	default:
		return otherTypes
	}
}
