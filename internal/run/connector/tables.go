package connector

import "gatec/compiler"

// TablesOf lists all that a feed reads: its own table, its lookups' and its ancestors'.
func TablesOf(feed *compiler.Feed) []compiler.Table {
	return tablesReadBy([]*compiler.Feed{feed}).all()
}
