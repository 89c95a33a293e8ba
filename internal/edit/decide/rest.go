package decide

import (
	"fmt"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/lang"
)

// Rest returns the known values of a domain column that the feed neither includes in any row nor excludes in all.
// Those that an `allow gap` covers are left out, as someone has chosen to wait with them.
func Rest(feed *compiler.Feed, column *compiler.Column) (choices []Choice, err error) {
	if column.Domain == nil {
		return nil, fmt.Errorf("column %s has no domain, so there is no list of its values", lang.QuoteName(column.Name))
	}
	s := prove.NewSpace(feed)
	// A clause about other columns, such as one that excludes drafts, decides nothing about this one.
	open := s.Minus(s.Known(feed), s.Matching(feed.Exclude.Clauses))
	gap := s.Not(s.Or(s.Matching(feed.Include.Clauses), s.Matching(feed.AllowedGaps)))
	values, answer := s.ValuesOnlyIn(gap, open, column)
	if answer == prove.Unknown {
		return nil, errTooComplex
	}
	for _, v := range values {
		choices = append(choices, Choice{column.Name, v})
	}
	return choices, nil
}
