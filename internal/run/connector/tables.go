package connector

import (
	"gatec/compiler"
	"gatec/sqlgen"
)

// TablesOf lists all that a feed reads: its own table, its lookups' and its ancestors'.
func TablesOf(feed *compiler.Feed) []compiler.Table {
	return sqlgen.TablesReadBy(feed).All()
}
