// Package logsql writes the SQL about a PostgreSQL source's change log: its set-up, its slot, and the way from a
// changed row of any table that a feed reads to the keys of the feed's own.
package logsql

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/session"
)

// SetupFile is the built file that the source's owner runs.
const SetupFile = "source_setup.sql"

// Log is one feed's slot and publication.
type Log struct {
	// Name is the publication's. The slot's ends in the number of the database, since a server has one list of slots.
	Name string
	// Links starts with the feed's own table. Each follows those that it joins on.
	Links []*Link

	feed  *compiler.Feed
	names session.Names
}

// New takes PostgreSQL's quoting.
func New(feed *compiler.Feed, names session.Names) *Log {
	l := &Log{Name: nameOf(feed), feed: feed, names: names}
	l.addFeed(feed, l.addLink(feed.Source.Table))
	return l
}

// nameOf has only what a slot's name may have. If that loses anything, a hash tells the feeds apart.
func nameOf(feed *compiler.Feed) string {
	const longest = 36
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(feed.Name))
	if plain == feed.Name && len(plain) <= longest {
		return "gatec_" + plain
	}
	hash := sha256.Sum256([]byte(feed.Name))
	return fmt.Sprintf("gatec_%s_%x", plain[:min(len(plain), longest)], hash[:4])
}

// Link is a table that the feed reads: its own, a lookup's, or one of a feed that it follows.
type Link struct {
	Table compiler.Table
	// On is empty for the feed's own table, and for one that is joined on a value which no column has as it is.
	On []Pair

	alias string
}

// Pair is one equality of a join.
type Pair struct {
	From               *Link
	FromColumn, Column string
	// Declared is nil unless the two are compared once they have that column's type.
	Declared *compiler.Column
}

func (l *Log) addLink(table compiler.Table) *Link {
	link := &Link{Table: table, alias: fmt.Sprint("t", len(l.Links))}
	l.Links = append(l.Links, link)
	return link
}

func (l *Log) addFeed(feed *compiler.Feed, own *Link) {
	links := map[*compiler.Lookup]*Link{nil: own}
	for _, lookup := range feed.Lookups {
		link := l.addLink(lookup.Table)
		for _, join := range lookup.On {
			link.On = append(link.On, Pair{From: links[join.From], FromColumn: join.FromColumn, Column: join.Column})
		}
		links[lookup] = link
	}
	if feed.Follows == nil {
		return
	}
	parent := feed.Follows.Parent
	link := l.addLink(parent.Source.Table)
	for i, c := range feed.Follows.On {
		key := parent.Key[i]
		if c.Computed != nil || c.Format != nil || key.Computed != nil || key.Format != nil || key.Lookup != nil {
			link.On = nil
			break
		}
		link.On = append(link.On, Pair{From: links[c.Lookup], FromColumn: c.From, Column: key.From, Declared: c})
	}
	l.addFeed(parent, link)
}

// Path lists the links that lead from the feed's own table to one, both included, in the order of their joins.
func (l *Log) Path(to *Link) []*Link {
	isOnPath := map[*Link]bool{to: true}
	for _, link := range slices.Backward(l.Links) {
		for _, pair := range link.On {
			isOnPath[pair.From] = isOnPath[pair.From] || isOnPath[link]
		}
	}
	return slices.DeleteFunc(slices.Clone(l.Links), func(link *Link) bool { return !isOnPath[link] })
}

// Referrers is a query for the keys of the feed's rows that join on some values of a link's columns, which have the types.
func (l *Log) Referrers(link *Link, types []string, values [][]string, most int) string {
	path := l.Path(link)
	from := l.names.Table(path[0].Table) + " AS " + path[0].alias
	for _, step := range path[1 : len(path)-1] {
		var on []string
		for _, pair := range step.On {
			on = append(on, l.column(pair.From, pair.FromColumn)+" = "+l.column(step, pair.Column))
		}
		from += "\nJOIN " + l.names.Table(step.Table) + " AS " + step.alias + " ON " + strings.Join(on, " AND ")
	}
	var columns []string
	for _, pair := range link.On {
		columns = append(columns, l.column(pair.From, pair.FromColumn))
	}
	return fmt.Sprintf("SELECT %s FROM %s\nWHERE (%s) IN (%s)\nLIMIT %d", l.keyTexts(), from, commas(columns), l.rows(types, values), most)
}

// Respell is a query that gives some keys, as the log spells them, the text that a read of the table would.
func (l *Log) Respell(types []string, keys [][]string) string {
	var columns []string
	for i := range l.feed.Key {
		columns = append(columns, l.asRead(l.feed.Key[i], fmt.Sprint("column", i+1)))
	}
	return fmt.Sprintf("SELECT %s FROM (%s) AS k", commas(columns), l.rows(types, keys))
}

func (l *Log) keyTexts() string {
	var columns []string
	for _, c := range l.feed.Key {
		columns = append(columns, l.asRead(c, l.column(l.Links[0], c.From)))
	}
	return commas(columns)
}

func (*Log) asRead(c *compiler.Column, column string) string {
	if c.Type.Kind == value.Bytes {
		return column + "::bytea"
	}
	return column + "::text"
}

func (l *Log) column(link *Link, name string) string { return link.alias + "." + l.names.Name(name) }

func (l *Log) rows(types []string, values [][]string) string {
	rows, cells := make([]string, len(values)), make([]string, len(types))
	for i, row := range values {
		for j, text := range row {
			cells[j] = l.names.Text(text) + "::" + types[j]
		}
		rows[i] = "(" + commas(cells) + ")"
	}
	return "VALUES " + commas(rows)
}

func commas(items []string) string { return strings.Join(items, ", ") }
