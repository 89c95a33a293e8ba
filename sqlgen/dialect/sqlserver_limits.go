package dialect

import (
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/lang"
)

const (
	// sqlserverKeyColumns leaves room, among an index's 32 columns and 900 bytes, for the length of each.
	sqlserverKeyColumns = 15
	// sqlserverColumns fit in a row of 8,060 bytes, of which each long string takes at least 24.
	sqlserverColumns = 250
)

func (d sqlserver) SourceLimits(feed *compiler.Feed) []Limit {
	found := d.tableLimits(feed.Source.Range, feed.Source.Table)
	for _, lookup := range feed.Lookups {
		found = append(found, d.tableLimits(lookup.Range, lookup.Table)...)
	}
	return found
}

func (sqlserver) tableLimits(at lang.Range, table compiler.Table) []Limit {
	switch {
	case len(table) > 2:
		return []Limit{{at, "a table in SQL Server is named as TABLE or SCHEMA.TABLE", "name its database in the connection's URL"}}
	case strings.HasPrefix(table[len(table)-1], "#"):
		return []Limit{{at, "in SQL Server, a name that starts with # is that of a temporary table", "give the table another name"}}
	default:
		return nil
	}
}

func (d sqlserver) TargetLimits(feed *compiler.Feed) []Limit {
	found := append(digitLimits(feed, d.Name(), compiler.MaxPrecision), d.tableLimits(feed.Target.Range, feed.Target.Table)...)
	add := func(at lang.Range, help, format string, arguments ...any) {
		found = append(found, Limit{at, fmt.Sprintf(format, arguments...), help})
	}
	for _, c := range feed.Columns {
		if strings.HasSuffix(c.Name, " ") {
			add(c.Range, "rename it; a column can keep the source's name after `from`", "a name in SQL Server cannot end in a space")
		}
	}
	if max(len(feed.Name), len(feed.Target.Table[len(feed.Target.Table)-1])) > LongestName {
		add(feed.Range, "give it a shorter name", "the name of a feed or target in SQL Server may have %d bytes", LongestName)
	}
	if len(feed.Key) > sqlserverKeyColumns {
		add(feed.Range, "give the feed a narrower key",
			"a key in SQL Server may have %d columns, and this one has %d", sqlserverKeyColumns, len(feed.Key))
	}
	if len(feed.Columns) > sqlserverColumns {
		add(feed.Columns[sqlserverColumns].Range, "split the feed",
			"a row in SQL Server has room for only the first %d of these %d columns", sqlserverColumns, len(feed.Columns))
	}
	return found
}
