package dialect

import (
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/lang"
)

const (
	mysqlDigits     = 65
	mysqlScale      = 30
	mysqlKeyColumns = 16
	// mysqlLookups leaves room for the load's own tables among the 61 that one query may join.
	mysqlLookups = 55
)

func (d mysql) TargetLimits(feed *compiler.Feed) []Limit {
	found := digitLimits(feed, d.name, mysqlDigits)
	add := func(at lang.Range, help, format string, arguments ...any) {
		found = append(found, Limit{at, fmt.Sprintf(format, arguments...), help})
	}
	checkName := func(at lang.Range, name string) {
		if strings.HasSuffix(name, " ") || strings.ContainsFunc(name, func(r rune) bool { return r > 0xFFFF }) {
			add(at, "rename it; a column can keep the source's name after `from`", "a name in %s cannot end in a space, or hold a character beyond U+FFFF such as an emoji", d.name)
		}
	}
	for _, name := range feed.Target.Table {
		checkName(feed.Target.Range, name)
	}
	for _, c := range feed.Columns {
		checkName(c.Range, c.Name)
		if c.Type.Scale > mysqlScale {
			add(c.Range, "give it a smaller scale, or declare it as a string", "a decimal in %s has at most %d digits after the point", d.name, mysqlScale)
		}
	}
	if max(len(feed.Name), len(feed.Target.Table[len(feed.Target.Table)-1])) > LongestName {
		add(feed.Range, "give it a shorter name", "the name of a feed or target in %s may have %d bytes", d.name, LongestName)
	}
	if len(feed.Key) > mysqlKeyColumns {
		add(feed.Range, "give the feed a narrower key", "a key in %s may have %d columns, and this one has %d", d.name, mysqlKeyColumns, len(feed.Key))
	}
	if countJoins(feed) > mysqlLookups {
		add(feed.Range, "split the feed", "in %s, the rules may use `unique` and `exists` %d times", d.name, mysqlLookups)
	}
	if most := mysqlColumns(feed); most < len(feed.Columns) {
		add(feed.Columns[most].Range, "split the feed, or declare some `string(n)` columns as `string`", "a row in %s has room for only the first %d of these %d columns", d.name, most, len(feed.Columns))
	}
	return found
}

// mysqlColumns is how many of the columns fit in the load's widest table. InnoDB keeps a row in half a page,
// where any long text takes up to 41 bytes, and each column that is not text has its raw text beside it.
func mysqlColumns(feed *compiler.Feed) int {
	const text, widestNumber, usualNumber, ownColumns = 42, 18, 8, 500
	room := 8126 - ownColumns - len(feed.Key)*text
	// A varchar has up to four bytes for a character. A short one stays in the page, and all count towards a second limit.
	const longestInPage, bytesPerCharacter = 255, 4
	varcharRoom := 65535 - ownColumns - 2*bytesPerCharacter*mysqlLongestVarchar
	for i, c := range feed.Columns {
		room -= text
		varcharRoom -= text
		switch size := bytesPerCharacter * c.Type.MostCharacters(); {
		case size > bytesPerCharacter*mysqlLongestVarchar:
			room -= text
		case size > longestInPage:
			room, varcharRoom = room-text, varcharRoom-size
		case size > 0:
			room, varcharRoom = room-size, varcharRoom-size
		case c.Type.IsDocument():
			room -= text
		case c.Type.Kind == value.Decimal:
			room -= widestNumber
		case !c.Type.Kind.IsText():
			room -= usualNumber
		}
		if room < 0 || varcharRoom < 0 {
			return i
		}
	}
	return len(feed.Columns)
}

// LongestName bounds, on engines that need a bound, the name of a feed or target in the shared tables.
const LongestName = 255

func countJoins(feed *compiler.Feed) (joins int) {
	for _, rule := range feed.Rules {
		compiler.Walk(rule.Check, func(p compiler.Predicate) {
			switch p.(type) {
			case *compiler.Unique, *compiler.Exists:
				joins++
			}
		})
	}
	return joins
}
