package dialect

import (
	"slices"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/prove"
)

const (
	// trinoDigits is the most that a decimal has, and the result of arithmetic too.
	trinoDigits = 38
	// trinoPlaces leaves a product at least the whole digits of an int.
	trinoPlaces = trinoDigits - intDigits
	// trinoListed is how many characters a gate may take, of the million that a statement may have.
	trinoListed = 800_000
)

func (d trino) TargetLimits(feed *compiler.Feed) (found []Limit) {
	if feed.Target.File != nil {
		found = append(found, Limit{feed.Target.Range, "a file extract needs a transaction, and Trino has none",
			"keep the extract's tables on another connection; the source can still be Trino"})
	}
	for _, rule := range feed.Rules {
		most := 0
		WalkComputed(rule.Check, func(o compiler.Operand) {
			if a, ok := o.(*compiler.Arithmetic); ok && compiler.KindOf(o).IsExactNumber() && (a.Operator == '*' || a.Operator == '/') {
				above, below := decimalPlaces(o)
				most = max(most, above+below)
			}
		})
		if most > trinoPlaces {
			found = append(found, Limit{rule.Range, "Trino computes exactly with 38 digits, and this rule needs " + strconv.Itoa(most) + " of them after the point",
				"give its columns fewer decimal places, or split the rule"})
		}
	}
	known := each(feed.DomainColumns(), func(c *compiler.Column) compiler.Predicate {
		return prove.ExpandKnown(&compiler.IsKnown{Column: c})
	})
	if listedLength(slices.Concat(prove.Predicates(feed.Include.Clauses), known)) > trinoListed {
		// The gate lists only the values that it can admit, which may be far fewer.
		gate := prove.TargetGate(feed)
		found = append(found, d.lengthLimits(feed, slices.Concat(prove.Predicates(gate.Clauses), gate.Known))...)
	}
	return found
}

func (d trino) SourceLimits(feed *compiler.Feed) []Limit {
	return d.lengthLimits(feed, prove.Predicates(feed.Exclude.Clauses))
}

func (trino) lengthLimits(feed *compiler.Feed, gate []compiler.Predicate) []Limit {
	if listedLength(gate) <= trinoListed {
		return nil
	}
	return []Limit{{feed.Range, "a statement for Trino may have a million characters, and this feed's gate lists too many values for that",
		"list fewer values, or use a range or a prefix"}}
}

// listedLength is about how many characters the values of some predicates take in SQL.
func listedLength(predicates []compiler.Predicate) (length int) {
	const quotesAndComma = 5
	for _, p := range predicates {
		compiler.Walk(p, func(p compiler.Predicate) {
			if list, ok := p.(*compiler.In); ok {
				for _, literal := range list.Values {
					length += len(literal.Text) + quotesAndComma
				}
			}
		})
	}
	return length
}

// decimalPlaces bounds the scales of the number and the divisor of an operand's fraction.
func decimalPlaces(o compiler.Operand) (above, below int) {
	add := func(other compiler.Operand) {
		otherAbove, otherBelow := decimalPlaces(other)
		above, below = max(above+otherBelow, otherAbove+below), below+otherBelow
	}
	switch o := o.(type) {
	case *compiler.ColumnValue:
		above = o.Column.Type.Scale
	case *compiler.ConstantValue:
		above = o.Type.Scale
	case *compiler.Call:
		for _, argument := range o.Arguments {
			add(argument)
		}
	case *compiler.Arithmetic:
		above, below = decimalPlaces(o.Left)
		rightAbove, rightBelow := decimalPlaces(o.Right)
		switch o.Operator {
		case '*':
			return above + rightAbove, below + rightBelow
		case '/':
			return above + rightBelow, below + rightAbove
		}
		add(o.Right)
	}
	return above, below
}
