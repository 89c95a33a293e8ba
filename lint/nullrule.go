package lint

import (
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/lang"
)

// checkNullRules finds rules such as `length(postcode) > 4`, which every null breaks although the column allows null.
func checkNullRules(p *pass) {
	if !slices.ContainsFunc(p.feed.Rules, func(rule *compiler.Rule) bool { return silentOnNull(rule) != nil }) {
		return
	}
	predicates := prove.Predicates(p.feed.Include.Clauses)
	for _, rule := range p.feed.Rules {
		predicates = append(predicates, rule.Check)
	}
	space := prove.NewSpaceOf(predicates)
	admitted := space.Matching(p.feed.Include.Clauses)
	// rejected holds the columns whose nulls do not get past each rule, or past those that it is after.
	rejected := map[*compiler.Rule][]*compiler.Column{}
	for _, rule := range p.feed.Rules {
		for _, earlier := range rule.After {
			rejected[rule] = append(rejected[rule], rejected[earlier]...)
		}
		slices.SortFunc(rejected[rule], func(a, b *compiler.Column) int { return a.Index - b.Index })
		rejected[rule] = slices.Compact(rejected[rule])
		for _, column := range nullableColumns(rule) {
			if slices.Contains(rejected[rule], column) {
				continue
			}
			answer := space.Search(space.And(space.Null(column), space.Of(rule.Check)))
			if answer == prove.None {
				rejected[rule] = append(rejected[rule], column)
			}
			if answer == prove.None && slices.Contains(silentOnNull(rule), column) {
				answer = space.Search(space.And(space.Null(column), admitted))
				if answer == prove.Found {
					p.report(nullRuleFinding(rule, column))
				}
			}
			if answer == prove.Unknown {
				p.add(finding.TooComplex, tooComplex(p.feed, rule.Range))
				return
			}
		}
	}
}

func nullRuleFinding(rule *compiler.Rule, column *compiler.Column) finding.Finding {
	name := lang.QuoteName(column.Name)
	return finding.Finding{
		Range: rule.Range, Where: name + " is null",
		Example: []finding.Cell{{Column: column.Name, Type: column.Type}},
		Message: fmt.Sprintf("every row with a null %s breaks rule %s, because a test on null is false", name, lang.QuoteName(rule.Name)),
		Related: []finding.Related{{Range: column.Range, Message: "the column allows null"}},
		Help:    fmt.Sprintf("start the rule with `%[1]s is null or` to let nulls pass, or with `%[1]s is not null and` if this is meant", name),
	}
}

// nullableColumns returns the `?` columns in which a null decides some term of a rule.
func nullableColumns(rule *compiler.Rule) []*compiler.Column {
	columns := prove.Columns(rule.Check)
	compiler.Walk(rule.Check, func(term compiler.Predicate) {
		for _, column := range prove.NullSensitive(term) {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	})
	return slices.DeleteFunc(columns, func(column *compiler.Column) bool { return !column.Nullable })
}

// silentOnNull leaves out the columns that the rule tests for null in so many words.
func silentOnNull(rule *compiler.Rule) []*compiler.Column {
	columns := nullableColumns(rule)
	compiler.Walk(rule.Check, func(term compiler.Predicate) {
		var tested []*compiler.Column
		switch term := term.(type) {
		case *compiler.IsNull:
			tested = append(tested, term.Column)
		case *compiler.Missing:
			tested = prove.NullSensitive(term)
		}
		columns = slices.DeleteFunc(columns, func(column *compiler.Column) bool { return slices.Contains(tested, column) })
	})
	if len(columns) == 0 {
		return nil
	}
	return columns
}
