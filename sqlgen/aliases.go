package sqlgen

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gatec/compiler"
)

// aliasOrText matches a string, a quoted name, a comment, or else a letter that stands alone, which is always an alias.
var aliasOrText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|\b[a-z]\b`) })

// withClearAliases renames each alias that is also the name of a declared column, where the column would hide it.
func (t *Target) withClearAliases(steps []Step) []Step {
	hidden := filter(each(t.feed.Columns, func(c *compiler.Column) string { return strings.ToLower(c.Name) }), func(name string) bool { return len(name) == 1 })
	if !t.d.Traits().ColumnsHideAliases || len(hidden) == 0 {
		return steps
	}
	rename := func(sql string) string {
		return aliasOrText().ReplaceAllStringFunc(sql, func(word string) string {
			if slices.Contains(hidden, word) {
				return compiler.ReservedPrefix + word
			}
			return word
		})
	}
	return each(steps, func(s Step) Step {
		s.Statements, s.OnlyIf = each(s.Statements, rename), rename(s.OnlyIf)
		return s
	})
}
