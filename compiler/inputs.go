package compiler

import "gatec/lang"

// A feed's inputs are what it reads at the source: the columns of its table and of its lookups, private ones too.
// Its outputs, Feed.Columns, are what leaves the source. The gates, the rules and the target know only outputs.

// Lookup joins another table of the source's connection, many to one.
type Lookup struct {
	lang.Range
	Name  string
	Table Table
	On    []Join
	// Pinned is the table as sources.lock has it, or nil.
	Pinned *Catalog
}

// Join is one `==` of a lookup's `on`. Its names are those at the source, and need not be declared.
type Join struct {
	lang.Range
	// From is an earlier lookup, or nil for the feed's own table.
	From       *Lookup
	FromColumn string
	// Column is in the lookup's table.
	Column string
}

// Follows gives each row the outcome of its parent, which is a row of another feed on the same two connections.
type Follows struct {
	lang.Range
	Parent *Feed
	// On holds the parent's key, column for column.
	On []*Column
}
