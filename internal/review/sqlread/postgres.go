package sqlread

import (
	"errors"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"
)

// postgres reads statements in PostgreSQL's grammar.
type postgres struct{ *script }

func (p postgres) parse() {
	tree, err := parser.ParseToTree(p.text)
	if err != nil {
		p.failNear(p.errorOffset(err))
		return
	}
	for _, raw := range tree.Stmts {
		p.statement(raw.Stmt, int(raw.StmtLocation))
	}
}

func (p postgres) errorOffset(err error) int {
	failure, ok := errors.AsType[*parser.Error](err)
	if !ok {
		return 0
	}
	characters := 0
	for offset := range p.text {
		characters++
		if characters >= failure.Cursorpos {
			return offset
		}
	}
	return len(p.text)
}

func (p postgres) statement(node *ast.Node, start int) {
	at := p.at(start)
	switch n := node.Node.(type) {
	case *ast.Node_SelectStmt:
		p.found(at, p.selectQuery(n.SelectStmt, start), relationName(n.SelectStmt.IntoClause.GetRel()))
	case *ast.Node_ViewStmt:
		q := p.subquery(n.ViewStmt.Query, start, n.ViewStmt.Aliases)
		p.found(at, q, relationName(n.ViewStmt.View))
	case *ast.Node_CreateTableAsStmt:
		into := n.CreateTableAsStmt.Into
		q := p.subquery(n.CreateTableAsStmt.Query, start, into.ColNames)
		p.noteClauses(q, start,
			clause{into.SkipData && n.CreateTableAsStmt.Objtype != ast.ObjectType_OBJECT_MATVIEW, "no", "WITH NO DATA"})
		p.found(at, q, relationName(into.Rel))
	case *ast.Node_InsertStmt:
		p.found(at, p.insert(n.InsertStmt, start), relationName(n.InsertStmt.Relation))
	case *ast.Node_MergeStmt:
		p.found(at, p.mergeQuery(n.MergeStmt, start), relationName(n.MergeStmt.Relation))
	case *ast.Node_CopyStmt:
		if n.CopyStmt.Query == nil {
			p.other(at)
			return
		}
		p.found(at, p.subquery(n.CopyStmt.Query, start, nil), nil)
	case *ast.Node_TruncateStmt:
		for _, table := range n.TruncateStmt.Relations {
			p.deletes(at, relationName(table.GetRangeVar()), true)
		}
	case *ast.Node_DropStmt:
		p.prepares(at)
	case *ast.Node_DeleteStmt:
		p.deletes(at, relationName(n.DeleteStmt.Relation), n.DeleteStmt.WithClause == nil)
	case *ast.Node_TransactionStmt:
		if p.is(p.tokens[p.index(start)], "rollback", "abort") {
			p.other(at)
		}
	case *ast.Node_GrantStmt, *ast.Node_CommentStmt, *ast.Node_IndexStmt, *ast.Node_VacuumStmt:
	case *ast.Node_AlterTableStmt:
		commands := n.AlterTableStmt.Cmds
		if len(commands) != 1 || commands[0].GetAlterTableCmd().GetSubtype() != ast.AlterTableType_AT_ChangeOwner {
			p.other(at)
		}
	default:
		p.other(at)
	}
}

func relationName(r *ast.RangeVar) (name []string) {
	for _, part := range []string{r.GetCatalogname(), r.GetSchemaname(), r.GetRelname()} {
		if part != "" {
			name = append(name, part)
		}
	}
	return name
}

func words(nodes []*ast.Node) []string {
	return each(nodes, func(n *ast.Node) string { return n.GetString_().GetSval() })
}

func (p postgres) insert(n *ast.InsertStmt, start int) *query {
	q := around(p.subquery(n.SelectStmt, start, nil))
	p.with(q, n.WithClause)
	p.noteUnread(q, start, n, "Relation", "Cols", "SelectStmt", "OnConflictClause", "ReturningClause", "WithClause", "Override")
	for _, element := range n.OnConflictClause.GetInfer().GetIndexElems() {
		p.key = append(p.key, element.GetIndexElem().GetName())
	}
	return q
}

func (p postgres) mergeQuery(n *ast.MergeStmt, start int) *query {
	q := &query{}
	p.with(q, n.WithClause)
	p.noteUnread(q, start, n, "Relation", "SourceRelation", "JoinCondition", "MergeWhenClauses", "ReturningClause",
		"WithClause")
	on := p.expr(n.JoinCondition)
	var actions []mergeAction
	at := on.Range
	for _, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		at = p.keyword(at.End, "matched")
		if when.MatchKind == ast.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE {
			continue
		}
		actions = append(actions, mergeAction{
			Range:     at,
			isMatched: when.MatchKind == ast.MergeMatchKind_MERGE_WHEN_MATCHED,
			condition: p.optional(when.Condition),
			writes:    when.CommandType == ast.CmdType_CMD_INSERT || when.CommandType == ast.CmdType_CMD_UPDATE,
			deletes:   when.CommandType == ast.CmdType_CMD_DELETE,
		})
	}
	p.merge(q, p.relation(q, n.Relation), p.from(q, n.SourceRelation, start), on, actions)
	return q
}

func (p postgres) with(q *query, with *ast.WithClause) {
	if with.GetRecursive() {
		q.obstruct(p.at(int(with.Location)), "WITH RECURSIVE", Anything)
	}
	for _, node := range with.GetCtes() {
		common := node.GetCommonTableExpr()
		if common.Ctequery.GetSelectStmt() == nil {
			q.obstruct(p.at(int(common.Location)), "a WITH query that writes", Anything)
		}
		q.with = append(q.with,
			commonTable{common.Ctename, p.subquery(common.Ctequery, int(common.Location), common.Aliascolnames)})
	}
}

func (p postgres) subquery(node *ast.Node, start int, names []*ast.Node) *query {
	if node.GetSelectStmt() == nil {
		return unreadQuery(p.at(start), "rows that do not come from a SELECT")
	}
	q := p.selectQuery(node.GetSelectStmt(), start)
	q.names = words(names)
	return q
}

func (p postgres) selectQuery(n *ast.SelectStmt, start int) *query {
	if n.Larg != nil {
		return p.setOperation(n, start)
	}
	if len(n.ValuesLists) > 0 {
		return unreadQuery(p.keyword(start, "values"), "VALUES")
	}
	q := &query{where: p.optional(n.WhereClause), groupBy: p.exprs(n.GroupClause)}
	p.with(q, n.WithClause)
	if len(n.TargetList) > 0 && n.TargetList[0].GetResTarget().Location >= 0 {
		start = int(n.TargetList[0].GetResTarget().Location)
	}
	for _, node := range n.TargetList {
		q.outputs = append(q.outputs, p.output(q, node.GetResTarget()))
	}
	for _, node := range n.SortClause {
		p.noteCalls(q, node)
	}
	for _, node := range n.FromClause {
		q.from = joined(q.from, p.from(q, node, start), join{})
	}
	if len(n.DistinctClause) > 0 && n.DistinctClause[0].GetNode() != nil {
		q.obstruct(p.keywordBefore(start, "distinct"), "DISTINCT ON", Drops)
	} else if len(n.DistinctClause) > 0 {
		q.distinct = new(p.keywordBefore(start, "distinct"))
	}
	skips := false
	for _, lock := range n.LockingClause {
		skips = skips || lock.GetLockingClause().WaitPolicy == ast.LockWaitPolicy_LockWaitSkip
	}
	hasLimit := n.LimitCount != nil && !n.LimitCount.GetAConst().GetIsnull()
	p.noteClauses(q, start, clause{len(n.GroupClause) > 0, "group", "GROUP BY"},
		clause{n.HavingClause != nil, "having", "HAVING"}, clause{hasLimit, "limit", "LIMIT"},
		clause{n.LimitOffset != nil, "offset", "OFFSET"}, clause{skips, "skip", "SKIP LOCKED"})
	p.noteUnread(q, start, n, "DistinctClause", "IntoClause", "TargetList", "FromClause", "WhereClause", "GroupClause",
		"GroupDistinct", "HavingClause", "WindowClause", "SortClause", "LimitOffset", "LimitCount", "LimitOption",
		"LockingClause", "WithClause", "Op")
	return q
}

// setOperation reads the first operand, so that a draft has something to start from.
func (p postgres) setOperation(n *ast.SelectStmt, start int) *query {
	with := n.WithClause
	for n.Larg.Larg != nil {
		n = n.Larg
	}
	q := around(p.selectQuery(n.Larg, start))
	p.with(q, with)
	p.noteSetOperation(q, start)
	return q
}

func (p postgres) output(q *query, target *ast.ResTarget) Output {
	if fields := target.Val.GetColumnRef().GetFields(); len(fields) > 0 {
		if last := len(fields) - 1; fields[last].GetAStar() != nil {
			return Output{isStar: true, qualifier: words(fields[:last])}
		}
	} else {
		p.noteCalls(q, target.Val)
	}
	output := Output{Name: target.Name, Value: p.expr(target.Val)}
	if output.Name == "" && output.Value.Op == Cast && output.Value.Args[0].Op == Column {
		output.Name = output.Value.Args[0].Text
	}
	return output
}

// noteCalls names the functions of a select list that may change the number of rows. The grammar does not tell
// an aggregate, or a function that returns a set, from any other.
func (p postgres) noteCalls(q *query, root *ast.Node) {
	walkNodes(root, func(node any) bool {
		switch n := node.(type) {
		case *ast.SelectStmt:
			return false
		case *ast.JsonAggConstructor:
			q.obstruct(p.at(int(n.Location)), anAggregate, Drops)
		case *ast.FuncCall:
			name := functionName(n)
			switch at := p.at(int(n.Location)); {
			case n.Over != nil || isScalarFunction(name):
			case isAggregate(name):
				q.obstruct(at, anAggregate, Drops)
			default:
				q.obstruct(at, "the function "+name+", which may give any number of rows", Drops)
			}
		}
		return true
	})
}

func (p postgres) relation(q *query, n *ast.RangeVar) *from {
	at := int(n.Location)
	if !n.Inh {
		q.obstruct(p.keywordBefore(at, "only"), "ONLY", Drops)
	}
	if len(n.Alias.GetColnames()) > 0 {
		return q.unreadFrom(p.at(at), "a table whose columns are renamed by their position")
	}
	return p.named(at, relationName(n), n.Alias.GetAliasname())
}

func (p postgres) from(q *query, node *ast.Node, start int) *from {
	switch n := node.Node.(type) {
	case *ast.Node_RangeVar:
		return p.relation(q, n.RangeVar)
	case *ast.Node_RangeSubselect:
		if n.RangeSubselect.Lateral {
			return q.unreadFrom(p.keyword(start, "lateral"), "LATERAL")
		}
		alias := n.RangeSubselect.Alias
		return derived(p.keyword(start, "from"), p.subquery(n.RangeSubselect.Subquery, start, alias.GetColnames()),
			alias.GetAliasname())
	case *ast.Node_JoinExpr:
		return p.join(q, n.JoinExpr, start)
	case *ast.Node_RangeTableSample:
		p.noteClauses(q, start, clause{true, "tablesample", "TABLESAMPLE"})
		return p.from(q, n.RangeTableSample.Relation, start)
	}
	return q.unreadFrom(p.keyword(start, "from"), "a function in FROM")
}

func (p postgres) join(q *query, n *ast.JoinExpr, start int) *from {
	left, right := p.from(q, n.Larg, start), p.from(q, n.Rarg, start)
	j := join{on: p.optional(n.Quals), using: words(n.UsingClause), optional: n.Jointype != ast.JoinType_JOIN_INNER}
	switch {
	case n.IsNatural:
		q.obstruct(right.Range, "NATURAL JOIN", Anything)
	case n.Alias != nil || n.JoinUsingAlias != nil:
		q.obstruct(right.Range, "a join with an alias", Anything)
	case n.Jointype == ast.JoinType_JOIN_RIGHT:
		left, right = right, left
	case j.optional && n.Jointype != ast.JoinType_JOIN_LEFT:
		q.obstruct(right.Range, "FULL JOIN", Anything)
	}
	return joined(left, right, j)
}
