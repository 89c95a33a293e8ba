// Package trial runs single rows through a feed's generated SQL, for `test` blocks and for explanations.
package trial

import (
	"context"
	"maps"
	"slices"

	"gatec/compiler"
	"gatec/connector"
	"gatec/runner"
	"gatec/value"
)

// Verdict is what became of a row.
type Verdict struct {
	Outcome compiler.Outcome
	// Broken names the rules that the row broke, built-in ones too, in alphabetical order.
	Broken []string
	// Row is the whole row, with its fillers, indexed by Column.Index.
	Row []value.Value
}

// Try judges a row of which only some values are given. The others are filled in so as to get in the
// row's way as little as possible: they let it be included if any values do, and break no rule.
// The row is alone, so `unique` and `exists` are taken to hold.
func Try(ctx context.Context, feed *compiler.Feed, given map[*compiler.Column]value.Value) (Verdict, error) {
	verdict := Verdict{Row: Fill(feed, given)}
	batch, err := runner.Try(ctx, forRow(feed, given), func(visit func(connector.Row) error) error { return visit(verdict.Row) })
	verdict.Broken = slices.Sorted(maps.Keys(batch.Violations))
	switch {
	case batch.Extracted == 0:
		verdict.Outcome = compiler.Excluded
	case batch.Error != "":
		verdict.Outcome = compiler.Failed
	case batch.Trapped > 0:
		verdict.Outcome = compiler.Trapped
	case batch.Quarantined > 0:
		verdict.Outcome = compiler.Quarantined
	case batch.Flagged > 0:
		verdict.Outcome = compiler.Flagged
	default:
		verdict.Outcome = compiler.Included
	}
	return verdict, err
}

// Meets reports whether the verdict is what a test expects. A flagged row is loaded, so it is also included.
func (v Verdict) Meets(row compiler.TestRow) bool {
	return (v.Outcome == row.Expect || v.Outcome == compiler.Flagged && row.Expect == compiler.Included) &&
		!slices.ContainsFunc(row.Rules, func(rule string) bool { return !slices.Contains(v.Broken, rule) })
}

// forRow copies a feed, with each test in a rule that the given values cannot answer decided in the row's favour.
func forRow(feed *compiler.Feed, given map[*compiler.Column]value.Value) *compiler.Feed {
	lenient := *feed
	// Times in a spec are UTC, whatever the source's zone is.
	lenient.Source.Zone, lenient.Rules = nil, nil
	copies := map[*compiler.Rule]*compiler.Rule{}
	for _, rule := range feed.Rules {
		copied := &compiler.Rule{Range: rule.Range, Name: rule.Name, Check: favour(rule.Check, true, given), Else: rule.Else}
		for _, earlier := range rule.After {
			copied.After = append(copied.After, copies[earlier])
		}
		copies[rule], lenient.Rules = copied, append(lenient.Rules, copied)
	}
	return &lenient
}

func favour(p compiler.Predicate, wanted bool, given map[*compiler.Column]value.Value) compiler.Predicate {
	all := func(terms []compiler.Predicate) (favoured []compiler.Predicate) {
		for _, term := range terms {
			favoured = append(favoured, favour(term, wanted, given))
		}
		return favoured
	}
	switch p := p.(type) {
	case *compiler.And:
		return &compiler.And{Terms: all(p.Terms)}
	case *compiler.Or:
		return &compiler.Or{Terms: all(p.Terms)}
	case *compiler.Not:
		return &compiler.Not{Term: favour(p.Term, !wanted, given)}
	case *compiler.Unique, *compiler.Exists:
		return &compiler.Constant{Value: wanted}
	}
	for _, c := range compiler.ColumnsRead(p) {
		if _, isGiven := given[c]; !isGiven {
			return &compiler.Constant{Value: wanted}
		}
	}
	return p
}
