package sqlgen

import (
	"regexp"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
)

// computedLimits holds a source's computed columns to the limits that its engine has for a rule's arithmetic.
func computedLimits(feed *compiler.Feed, source Queries) []dialect.Limit {
	if len(feed.Computed) == 0 {
		return nil
	}
	asRules := &compiler.Feed{Range: feed.Range, Target: compiler.Target{Table: compiler.Table{"t"}}}
	for _, c := range feed.Computed {
		asRules.Rules = append(asRules.Rules, &compiler.Rule{Range: c.Range, Name: c.Name, Check: asCheck(c)})
	}
	limits := source.TargetLimits(asRules)
	for _, rule := range asRules.Rules {
		limits = append(limits, sizeLimits(rule)...)
	}
	if len(limits) > 0 {
		word := regexp.MustCompile(`\b(a|this|and|the) rule\b`)
		for i := range limits {
			limits[i].Message = word.ReplaceAllString(limits[i].Message, "$1 computed column")
			limits[i].Help = word.ReplaceAllString(limits[i].Help, "$1 computed column")
		}
	}
	if !source.Capabilities().StoresNUL {
		limits = append(limits, nulLimits(source, each(feed.Computed, asCheck))...)
	}
	return limits
}

// asCheck is a predicate that computes all that a column does.
func asCheck(c *compiler.Column) compiler.Predicate {
	if truth, isTruth := c.Computed.(*compiler.Truth); isTruth {
		return truth.Predicate
	}
	if copied, isCopy := c.Computed.(*compiler.ColumnValue); isCopy && copied.Column.Type == c.Type {
		return &compiler.Constant{Value: true}
	}
	if !c.Type.Kind.IsExactNumber() {
		return &compiler.Missing{Subject: c.Computed}
	}
	// A comparison with one of the column's numbers brings the result to the column's scale.
	unit := value.Type{Kind: value.Decimal, Precision: c.Type.Scale + 1, Scale: c.Type.Scale}
	return &compiler.Comparison{Left: c.Computed, Operator: "==", Right: &compiler.ConstantValue{Type: unit, Text: "1"}}
}

// sourceLimits are about all that a feed's source reads and computes, which takes in its ancestors' too.
func sourceLimits(feed *compiler.Feed, source Queries) []dialect.Limit {
	// MySQL joins 61 tables in one query, and SQLite 64.
	const mostTables = 50
	limits, tables := slices.Concat(source.SourceLimits(feed), computedLimits(feed, source)), 0
	for _, reader := range append(feed.Ancestors(), feed) {
		tables += 1 + len(reader.Lookups)
	}
	if tables > mostTables {
		limits = append(limits, limit(feed.Range, "a feed may read 50 tables, with its lookups and the feeds that it follows",
			"join some of them in a view"))
	}
	for _, lookup := range feed.Lookups {
		limits = append(limits, controlLimits(lookup.Range, lookup.Table...)...)
	}
	for _, c := range only(!compiler.IsFolder(feed.Source.Connection.Engine), feed.SourceColumns()...) {
		limits = append(limits, controlLimits(c.Range, c.Name)...)
	}
	for _, c := range feed.Private {
		limits = append(limits, controlLimits(c.Range, c.Name)...)
	}
	return limits
}
