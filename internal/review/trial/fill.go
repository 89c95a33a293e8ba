package trial

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// Fill completes a row with valid values, which pass both gates if any do, and otherwise the source's if any do.
func Fill(feed *compiler.Feed, given Given) []value.Value {
	row := make([]value.Value, len(feed.Columns))
	for _, c := range feed.Columns {
		row[c.Index] = filler(c)
	}
	predicates := prove.Predicates(feed.Clauses())
	gated := prove.Columns(predicates...)
	var pins []compiler.Predicate
	for _, c := range feed.Columns {
		v, isGiven := given[c]
		switch {
		case !slices.Contains(gated, c) && c.Domain == nil:
		case !isGiven && c.Domain != nil:
			pins = append(pins, &compiler.IsKnown{Column: c})
		case isGiven && v.State == value.Null:
			pins = append(pins, &compiler.IsNull{Column: c})
		case v.State == value.Valid:
			pins = append(pins, &compiler.In{Column: c, Values: []compiler.Literal{{Text: v.Text}}})
		}
	}
	space := prove.NewSpaceOf(slices.Concat(predicates, pins), feed)
	fitting, outcomes := space.And(append(space.Each(pins), space.WellFormed())...), space.Outcomes(feed, feed)
	for _, outcome := range []compiler.Outcome{compiler.Included, compiler.Trapped} {
		region, answer := space.SearchRegion(space.And(outcomes[outcome], fitting), space.WellFormed())
		if answer == prove.Found {
			for _, cell := range region.Example() {
				// The prover's word for any other string may be no uuid, or too long.
				if c := feed.Column(cell.Column); cell.Value.State != value.Misfit || c.Type.Kind != value.String {
					row[c.Index] = cell.Value
				}
			}
			break
		}
	}
	for c, v := range given {
		row[c.Index] = v
	}
	return row
}

func filler(c *compiler.Column) value.Value {
	switch {
	case c.Domain != nil && len(c.Domain.Values) > 0:
		return value.Of(c.Domain.Values[0].Text)
	case c.Type.Form == value.UUID:
		return value.Of(strings.ReplaceAll(value.UUIDShape, "_", "0"))
	case c.Type.Form == value.Array:
		return value.Of("{}")
	case c.Type.Kind.IsTime():
		return c.Type.Read("2000-01-01")
	default:
		return c.Type.Read("0")
	}
}
