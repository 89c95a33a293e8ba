package decide

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// goal is the outcomes that one feed is to have, given as predicates over its version before the step.
type goal struct {
	before  *compiler.Feed
	subject subject
	// excluded and included are the subject's rows that are to be so. Its other rows stay in the trap.
	excluded, included compiler.Predicate
	// whole is set if the subject is excluded even in rows that are not known.
	whole bool
}

// excluding is the goal that all of a subject's rows stay at the source.
func excluding(feed *compiler.Feed, s subject) goal {
	return goal{before: feed, subject: s, excluded: s.test(feed), included: or(), whole: true}
}

// holding is the goal that a subject's rows keep their outcomes, although its values become known.
func holding(feed *compiler.Feed, s subject) goal {
	return goal{before: feed, subject: s, excluded: and(s.test(feed), anyClause(feed.Exclude.Clauses)), included: or()}
}

// including is the goal that a subject's rows go where those of its peers go: the column's values that the feed
// includes. A row is included if it would be with some peer, and excluded if it would be with each.
func including(feed *compiler.Feed, s subject) (goal, error) {
	column, test := feed.Column(s.column), s.test(feed)
	excluded := anyClause(feed.Exclude.Clauses)
	var othersKnown []compiler.Predicate
	for _, other := range feed.Columns {
		if other.Domain != nil && other != column {
			othersKnown = append(othersKnown, &compiler.IsKnown{Column: other})
		}
	}
	included := and(anyClause(feed.Include.Clauses), not(excluded), and(othersKnown...))
	space := &proof{Space: prove.NewSpace(feed)}
	known := space.Known(feed)
	var withSome, withEach []compiler.Predicate
	for _, peer := range representatives(column, s, included) {
		settled, row := []*compiler.Column{column}, append(make([]value.Value, column.Index), peer)
		if p := prove.PartialEval(included, settled, row); space.hasRow(space.And(space.Of(p), known)) {
			withSome, withEach = append(withSome, p), append(withEach, prove.PartialEval(excluded, settled, row))
		}
	}
	if column.Domain != nil {
		included = and(included, &compiler.IsKnown{Column: column})
	}
	if len(withSome) == 0 {
		// With nothing to follow, only the rows that wait for a decision on another column stay behind.
		waiting := slices.DeleteFunc(prove.Predicates(feed.AllowedGaps), func(gap compiler.Predicate) bool {
			columns := prove.Columns(gap)
			return len(columns) == 0 || slices.Contains(columns, column)
		})
		withSome, withEach = []compiler.Predicate{and(not(or(waiting...)), and(othersKnown...))}, []compiler.Predicate{or()}
	}
	g := goal{before: feed, subject: s, excluded: and(test, or(excluded, and(and(withEach...), not(included))))}
	g.included = and(test, not(g.excluded), or(append(withSome, included)...))
	return g, space.err
}

// representatives returns one known value, other than the subject's, for each way in which p can treat a domain column.
func representatives(column *compiler.Column, s subject, p compiler.Predicate) (chosen []value.Value) {
	if column.Domain == nil {
		return nil
	}
	values := make([]value.Value, len(column.Domain.Values), len(column.Domain.Values)+1)
	for i, literal := range column.Domain.Values {
		values[i] = value.Of(literal.Text)
	}
	if column.Nullable {
		values = append(values, value.Value{})
	}
	// Each test moves the values that pass it from their class to a new one.
	classes, count := make([]int, len(values)), 1
	compiler.Walk(p, func(test compiler.Predicate) {
		if !isTestOf(test, column) {
			return
		}
		moved := map[int]int{}
		move := func(i int) {
			if moved[classes[i]] == 0 {
				moved[classes[i]], count = count, count+1
			}
			classes[i] = moved[classes[i]]
		}
		if in, ok := test.(*compiler.In); ok {
			for _, literal := range in.Values {
				i, _ := column.Domain.Index(literal.Text)
				move(i)
			}
			return
		}
		row := make([]value.Value, column.Index+1)
		for i := range values {
			row[column.Index] = values[i]
			if prove.Holds(test, row) {
				move(i)
			}
		}
	})
	seen, own := map[int]bool{}, s.values()
	for i, v := range values {
		if !seen[classes[i]] && !slices.Contains(own, v) {
			seen[classes[i]], chosen = true, append(chosen, v)
		}
	}
	return chosen
}

func isTestOf(p compiler.Predicate, column *compiler.Column) bool {
	switch p.(type) {
	case *compiler.And, *compiler.Or, *compiler.Not:
		return false
	}
	return slices.Contains(prove.Columns(p), column)
}

// survey is a goal beside the feed as it now stands.
type survey struct {
	*proof
	goal
	now *compiler.Feed
	// rows are the subject's rows, and known those of them that are now known.
	rows, known *prove.Rows
}

func (g goal) survey(now *compiler.Feed) survey {
	predicates := []compiler.Predicate{g.excluded, g.included}
	for _, v := range g.subject.values() {
		predicates = append(predicates, g.single(v).test(g.before))
	}
	for _, feed := range []*compiler.Feed{g.before, now} {
		predicates = append(predicates, prove.Predicates(slices.Concat(feed.Clauses(), feed.AllowedGaps))...)
	}
	s := survey{proof: &proof{Space: prove.NewSpaceOf(predicates, g.before, now)}, goal: g, now: now}
	s.rows = s.Of(g.subject.test(g.before))
	s.known = s.And(s.rows, s.Known(now))
	return s
}

func (g goal) single(v value.Value) subject {
	if g.subject.null {
		return g.subject
	}
	return g.subject.with([]string{v.Text})
}

// judged returns the subject's rows that the exclude half has to get right.
func (s survey) judged() *prove.Rows {
	if s.whole {
		return s.rows
	}
	return s.known
}

// verify proves that the feed has reached the goal, and that the rows of other values fare as before.
func (s survey) verify() error {
	before, now := s.Outcomes(s.before, s.before), s.Outcomes(s.now, s.now)
	others := s.Not(s.rows)
	sound := s.And(others, s.Known(s.now)) // The target quarantines or traps the rest, whatever the include half says.
	wrong := s.differ(s.And(others, before[compiler.Excluded]), s.And(others, now[compiler.Excluded])) ||
		s.differ(s.And(sound, before[compiler.Included]), s.And(sound, now[compiler.Included])) ||
		s.differ(s.And(s.judged(), s.Of(s.excluded)), s.And(s.judged(), now[compiler.Excluded])) ||
		s.differ(s.And(s.known, s.Of(s.included)), s.And(s.known, now[compiler.Included])) ||
		s.hasRow(s.Minus(before[compiler.Excluded], now[compiler.Excluded]))
	if s.err != nil {
		return s.err
	}
	if wrong {
		return byHand("no simple edit of feed %s changes just the rows where %s", s.now.Name, s.subject.where(s.now))
	}
	return nil
}
