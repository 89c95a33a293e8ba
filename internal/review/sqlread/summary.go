package sqlread

import (
	"slices"
	"strconv"
)

// summary returns the right side of a LEFT JOIN if that is grouped by the columns that it is joined on, or else nil.
// Such a join neither drops nor repeats a row, whatever the subquery reads. Only its values are unknown.
func (f *flattener) summary(j *join, visible *commonTables) *relation {
	q := j.right.query
	if common := f.commonTable(j.right, visible); common != nil {
		q = common.query
	}
	for q != nil && q.isWrapper() {
		q = q.from.query
	}
	if !j.optional || q == nil || !q.hasOneRowPerGroup() {
		return nil
	}
	for _, group := range q.groupBy {
		name := f.groupName(q, group)
		isMatched := func(term *Expr) bool { return f.fixes(term, j.right, name) }
		isShared := func(shared string) bool { return f.dialect.SameName(shared, name) }
		if name == "" || !slices.ContainsFunc(terms(And, j.on), isMatched) && !slices.ContainsFunc(j.using, isShared) {
			return nil
		}
	}
	return &relation{from: j.right, shared: j.using, outputs: each(q.outputs, func(o Output) Output {
		return Output{Name: o.name(), Value: unknown(o.Value.Range, anAggregate)}
	})}
}

// isWrapper reports whether a query is no more than what around makes.
func (q *query) isWrapper() bool {
	return q.from != nil && q.from.query != nil && q.from.Source == nil && len(q.names)+len(q.obstacles) == 0
}

func (q *query) hasOneRowPerGroup() bool {
	addsRows := func(o Obstacle) bool { return o.What != "GROUP BY" && o.What != "HAVING" && o.What != anAggregate }
	return len(q.groupBy) > 0 && len(q.names) == 0 && !slices.ContainsFunc(q.obstacles, addsRows) &&
		!slices.ContainsFunc(q.outputs, func(o Output) bool { return o.isStar })
}

// groupName returns the name under which a query selects what it groups by, or nothing.
func (f *flattener) groupName(q *query, group *Expr) string {
	for i, output := range q.outputs {
		e := output.Value
		isSameColumn := group.Op == Column && e.Op == Column && f.dialect.SameName(group.Text, e.Text) &&
			slices.Equal(group.qualifier, e.qualifier)
		if isSameColumn || group.Op == Number && group.Text == strconv.Itoa(i+1) {
			return output.name()
		}
	}
	return ""
}

// fixes reports whether a term equates a column of a subquery with a column of something else.
func (f *flattener) fixes(term *Expr, subquery *from, name string) bool {
	if term.Op != Compare || term.Text != "=" || term.Args[0].Op != Column || term.Args[1].Op != Column {
		return false
	}
	own, other := term.Args[0], term.Args[1]
	if f.qualifies(subquery, other.qualifier) {
		own, other = other, own
	}
	return f.qualifies(subquery, own.qualifier) && f.dialect.SameName(own.Text, name) && len(other.qualifier) > 0 &&
		!f.qualifies(subquery, other.qualifier)
}
