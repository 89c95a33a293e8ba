package sqlread

import (
	"slices"

	"gatec/lang"
)

// query is a SELECT in any dialect, with its names not yet resolved.
type query struct {
	with     []commonTable
	outputs  []Output
	from     *from
	where    *Expr
	distinct *lang.Range
	groupBy  []*Expr
	// names replace those of the first outputs.
	names     []string
	obstacles []Obstacle
}

type commonTable struct {
	name  string
	query *query
}

type view struct {
	name  []string
	query *query
}

// from is a table, a subquery or a join. With none of them, it is a source of rows that is not understood.
type from struct {
	lang.Range
	alias string
	table []string
	query *query
	join  *join
	// isMergeTarget marks the table that a MERGE writes. Its columns are unknown, and it changes no row count.
	isMergeTarget bool
}

type join struct {
	left, right *from
	// optional is set if a left row without a match stays.
	optional bool
	on       *Expr
	using    []string
}

func (q *query) obstruct(at lang.Range, what string, effect Effect) {
	q.obstacles = append(q.obstacles, Obstacle{at, what, effect})
}

// unreadFrom stands for a source of rows that is not understood.
func (q *query) unreadFrom(at lang.Range, what string) *from {
	q.obstruct(at, what, Anything)
	return &from{Range: at}
}

func joined(left, right *from, j join) *from {
	if left == nil {
		return right
	}
	j.left, j.right = left, right
	return &from{Range: right.Range, join: &j}
}

// named makes a table, or the one that a dbt marker names.
func (s *script) named(offset int, name []string, alias string) *from {
	table := &from{Range: s.dotted(s.at(offset)), table: slices.DeleteFunc(name, isEmpty), alias: alias}
	switch m := s.markerIn(table.Range); {
	case m == nil:
	case m.table != nil:
		table.table = m.table
	case m.isParameter:
		s.obstruct(m.Range, "a parameter in a table's name", Anything)
	}
	return table
}

func isEmpty(text string) bool { return text == "" }

// clause is a part of a SELECT that changes its rows in a way that no condition describes.
type clause struct {
	isPresent bool
	keyword   string
	what      string
}

// noteClauses names those clauses that a query has. Each can only take rows away, or merge them.
func (s *script) noteClauses(q *query, anchor int, clauses ...clause) {
	for _, c := range clauses {
		if c.isPresent {
			q.obstruct(s.keyword(anchor, c.keyword), c.what, Drops)
		}
	}
}

// noteUnread names a part of a parser's node that the reader does not know.
func (s *script) noteUnread(q *query, anchor int, node any, read ...string) {
	if field := unreadField(node, read); field != "" {
		q.obstruct(s.at(anchor), "a clause that gatec does not know ("+field+")", Anything)
	}
}

// mergeAction is a WHEN of a MERGE that concerns a row of its source.
type mergeAction struct {
	lang.Range
	isMatched bool
	// condition may be nil.
	condition       *Expr
	writes, deletes bool
}

// merge makes the query whose rows a MERGE brings to its target: those that it would insert, and those that it
// would update if their key were there, but for those that it would then delete.
func (s *script) merge(q *query, target, source *from, on *Expr, actions []mergeAction) {
	target.isMergeTarget = true
	q.from = joined(source, target, join{})
	q.outputs = []Output{{isStar: true}}
	var rest []*Expr
	for _, term := range terms(And, on) {
		if name, isKey := s.mergeKey(target, term); isKey {
			s.key = append(s.key, name)
		} else {
			rest = append(rest, term)
		}
	}
	if len(s.key) == 0 {
		q.obstruct(on.Range, "a MERGE that does not match rows by equal columns", Drops)
	}
	inserts := s.firstAction(actions, false, func(a mergeAction) bool { return a.writes })
	q.where = inserts
	at := slices.IndexFunc(actions, func(a mergeAction) bool { return a.isMatched })
	if at < 0 {
		return
	}
	matched := func(does func(mergeAction) bool) *Expr {
		exists := unknown(actions[at].Range, "whether the target already has the row")
		return s.node(IsTrue, nowhere, "",
			s.node(And, nowhere, "", append(rest[:len(rest):len(rest)], exists, s.firstAction(actions, true, does))...))
	}
	written := s.node(Or, nowhere, "", inserts, matched(func(a mergeAction) bool { return a.writes }))
	q.where = written
	if slices.ContainsFunc(actions, func(a mergeAction) bool { return a.deletes }) {
		q.where = s.node(And, nowhere, "", written, s.not(true, matched(func(a mergeAction) bool { return a.deletes })))
	}
}

// firstAction holds if the first WHEN that applies to a row does something.
func (s *script) firstAction(actions []mergeAction, isMatched bool, does func(mergeAction) bool) *Expr {
	var pairs []*Expr
	for _, action := range actions {
		if action.isMatched != isMatched {
			continue
		}
		condition := action.condition
		if condition == nil {
			condition = s.boolean(action.Start, true)
		}
		pairs = append(pairs, condition, s.boolean(nowhere, does(action)))
	}
	if len(pairs) == 2 && pairs[1].Text == "true" {
		return pairs[0]
	}
	return s.choice(nowhere, nil, pairs, s.boolean(nowhere, false))
}

// mergeKey returns the source's column if a term equates it with one of the target.
func (s *script) mergeKey(target *from, term *Expr) (string, bool) {
	isEquality := term.Op == Compare && term.Text == "=" || term.Op == Same
	if !isEquality || term.Args[0].Op != Column || term.Args[1].Op != Column {
		return "", false
	}
	left, right := s.qualifies(target, term.Args[0].qualifier), s.qualifies(target, term.Args[1].qualifier)
	if left {
		return term.Args[1].Text, !right
	}
	return term.Args[0].Text, right
}

// qualifies reports whether what stands before a column's name means a table or subquery.
func (s *script) qualifies(f *from, qualifier []string) bool {
	if f.alias != "" {
		return len(qualifier) > 0 && s.dialect.SameName(f.alias, qualifier[len(qualifier)-1])
	}
	return s.dialect.SameTable(f.table, qualifier)
}

// around makes SELECT * FROM (inner), to which a statement can add its own WITH.
func around(inner *query) *query {
	return &query{outputs: []Output{{isStar: true}}, from: &from{query: inner}}
}

// derived makes a subquery in FROM. It stands where its first table does, if it has one.
func derived(at lang.Range, q *query, alias string) *from {
	if q.from != nil && q.from.Source != nil {
		at = q.from.Range
	}
	return &from{Range: at, query: q, alias: alias}
}

func unreadQuery(at lang.Range, what string) *query {
	return &query{obstacles: []Obstacle{{at, what, Anything}}}
}

// noteSetOperation names the first UNION, EXCEPT or INTERSECT after an offset.
func (s *script) noteSetOperation(q *query, start int) {
	rest := s.tokens[s.index(start):]
	t := rest[max(0, slices.IndexFunc(rest, func(t token) bool { return s.is(t, "union", "except", "intersect") }))]
	q.obstruct(s.span(t.start, t.end), "a set operation", Anything)
}
