package sqlread

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/parser"
)

// mysql reads statements in the grammar of MySQL and MariaDB.
type mysql struct{ *script }

func (m mysql) parse() {
	reader := parser.New()
	reader.SetMariaDB(m.dialect.Name == "mariadb")
	statements, _, err := reader.ParseSQL(m.text)
	if err != nil {
		m.failNear(m.errorOffset(err.Error()))
		return
	}
	next := 0
	for _, statement := range statements {
		for next < len(m.tokens)-1 && m.is(m.tokens[next], ";") {
			next++
		}
		m.statement(statement, m.tokens[next].start)
		for next < len(m.tokens)-1 && !m.is(m.tokens[next], ";") {
			next++
		}
	}
}

// errorOffset works the place out from the rest of the text, which the parser's message quotes or measures.
func (m mysql) errorOffset(message string) int {
	_, near, found := strings.Cut(message, ` near "`)
	if !found {
		return 0
	}
	const measured = "(total length "
	if at := strings.LastIndex(near, measured); at >= 0 {
		if length, err := strconv.Atoi(strings.TrimSuffix(near[at+len(measured):], ")")); err == nil {
			return max(0, len(m.text)-length)
		}
	}
	return max(0, len(m.text)-max(0, strings.LastIndexByte(near, '"')))
}

func (m mysql) statement(statement ast.StmtNode, start int) {
	at := m.at(start)
	switch n := statement.(type) {
	case *ast.SelectStmt, *ast.SetOprStmt:
		m.found(at, m.subquery(n, start, nil), nil)
	case *ast.CreateViewStmt:
		m.found(at, m.subquery(n.Select, start, n.Cols), tableName(n.ViewName))
	case *ast.CreateTableStmt:
		if n.Select == nil {
			m.other(at)
			return
		}
		m.found(at, m.subquery(n.Select, start, nil), tableName(n.Table))
	case *ast.InsertStmt:
		q := m.subquery(n.Select, start, nil)
		m.noteUnread(q, start, n, "IsReplace", "IgnoreErr", "Table", "Columns", "Lists", "Priority", "OnDuplicate",
			"Select", "TableHints")
		m.found(at, q, soleTable(n.Table))
	case *ast.TruncateTableStmt:
		m.deletes(at, tableName(n.Table), true)
	case *ast.DeleteStmt:
		m.deletes(at, soleTable(n.TableRefs), !n.IsMultiTable)
	case *ast.DropTableStmt:
		m.prepares(at)
	case *ast.BeginStmt, *ast.CommitStmt, *ast.UseStmt, *ast.GrantStmt, *ast.CreateIndexStmt, *ast.AnalyzeTableStmt:
	default:
		m.other(at)
	}
}

func tableName(n *ast.TableName) []string {
	if n.Schema.O == "" {
		return []string{n.Name.O}
	}
	return []string{n.Schema.O, n.Name.O}
}

func soleTable(refs *ast.TableRefsClause) []string {
	if source, ok := refs.TableRefs.Left.(*ast.TableSource); ok {
		if table, ok := source.Source.(*ast.TableName); ok {
			return tableName(table)
		}
	}
	return nil
}

func (m mysql) subquery(node ast.Node, start int, names []ast.CIStr) (q *query) {
	switch n := node.(type) {
	case *ast.SelectStmt:
		q = m.selectQuery(n, start)
	case *ast.SubqueryExpr:
		q = m.subquery(n.Query, start, nil)
	case *ast.SetOprStmt:
		q = around(m.subquery(n.SelectList, start, nil))
		m.with(q, n.With, start)
		m.noteClauses(q, start, clause{n.Limit != nil, "limit", "LIMIT"})
	case *ast.SetOprSelectList:
		q = around(m.subquery(n.Selects[0], start, nil))
		m.with(q, n.With, start)
		m.noteClauses(q, start, clause{n.Limit != nil, "limit", "LIMIT"})
		if len(n.Selects) > 1 {
			m.noteSetOperation(q, start)
		}
	default:
		return unreadQuery(m.at(start), "rows that do not come from a SELECT")
	}
	if len(names) > 0 {
		q.names = each(names, func(name ast.CIStr) string { return name.O })
	}
	return q
}

func (m mysql) with(q *query, with *ast.WithClause, start int) {
	if with == nil {
		return
	}
	if with.IsRecursive {
		q.obstruct(m.keyword(start, "recursive"), "WITH RECURSIVE", Anything)
	}
	for _, common := range with.CTEs {
		q.with = append(q.with, commonTable{common.Name.O, m.subquery(common.Query, start, common.ColNameList)})
	}
}

func (m mysql) selectQuery(n *ast.SelectStmt, start int) *query {
	if n.Kind == ast.SelectStmtKindValues {
		return unreadQuery(m.keyword(start, "values"), "VALUES")
	}
	q := &query{where: m.optional(n.Where)}
	m.with(q, n.With, start)
	start = max(start, n.Fields.Fields[0].Offset)
	for _, field := range n.Fields.Fields {
		if star := field.WildCard; star != nil {
			q.outputs = append(q.outputs, Output{isStar: true, qualifier: given(star.Schema, star.Table)})
			continue
		}
		m.noteAggregates(q, field.Expr)
		q.outputs = append(q.outputs, Output{Name: field.AsName.O, Value: m.expr(field.Expr)})
	}
	if n.GroupBy != nil {
		q.groupBy = each(n.GroupBy.Items, func(item *ast.ByItem) *Expr { return m.expr(item.Expr) })
	}
	if n.OrderBy != nil {
		m.noteAggregates(q, n.OrderBy)
	}
	if n.From != nil {
		q.from = m.from(q, n.From.TableRefs, start)
	}
	if n.Distinct {
		q.distinct = new(m.keywordBefore(start, "distinct"))
	}
	skips := n.LockInfo != nil && strings.Contains(n.LockInfo.LockType.String(), "skip")
	m.noteClauses(q, start, clause{n.GroupBy != nil, "group", "GROUP BY"}, clause{n.Having != nil, "having", "HAVING"},
		clause{n.Limit != nil, "limit", "LIMIT"}, clause{skips, "skip", "SKIP LOCKED"})
	m.noteUnread(q, start, n, "SelectStmtOpts", "Distinct", "From", "Where", "Fields", "GroupBy", "Having", "WindowSpecs",
		"OrderBy", "Limit", "LockInfo", "TableHints", "IsInBraces", "WithBeforeBraces", "SelectIntoOpt", "Kind", "With")
	return q
}

// given returns the parts of a name that are there.
func given(parts ...ast.CIStr) (name []string) {
	for _, part := range parts {
		if part.O != "" {
			name = append(name, part.O)
		}
	}
	return name
}

func (m mysql) noteAggregates(q *query, root ast.Node) {
	if _, isColumn := root.(*ast.ColumnNameExpr); isColumn {
		return
	}
	walkNodes(root, func(node any) bool {
		switch n := node.(type) {
		case *ast.SubqueryExpr:
			return false
		case *ast.AggregateFuncExpr:
			q.obstruct(m.at(n.OriginTextPosition()), anAggregate, Drops)
		case *ast.FuncCallExpr:
			if isAggregate(n.FnName.L) {
				q.obstruct(m.at(n.OriginTextPosition()), anAggregate, Drops)
			}
		}
		return true
	})
}

func (m mysql) from(q *query, node ast.ResultSetNode, start int) *from {
	switch n := node.(type) {
	case *ast.Join:
		if n.Right == nil {
			return m.from(q, n.Left, start)
		}
		return m.join(q, n, start)
	case *ast.TableSource:
		if table, ok := n.Source.(*ast.TableName); ok {
			m.noteUnread(q, table.OriginTextPosition(), table, "Schema", "Name", "IndexHints")
			return m.named(max(start, table.OriginTextPosition()), tableName(table), n.AsName.O)
		}
		if n.Lateral {
			return q.unreadFrom(m.keyword(start, "lateral"), "LATERAL")
		}
		return derived(m.keyword(start, "from"), m.subquery(n.Source, start, n.ColumnNames), n.AsName.O)
	}
	return q.unreadFrom(m.keyword(start, "from"), "a function in FROM")
}

func (m mysql) join(q *query, n *ast.Join, start int) *from {
	left, right := m.from(q, n.Left, start), m.from(q, n.Right, start)
	j := join{optional: n.Tp == ast.LeftJoin || n.Tp == ast.RightJoin}
	j.using = each(n.Using, func(column *ast.ColumnName) string { return column.Name.O })
	if n.On != nil {
		j.on = m.expr(n.On.Expr)
	}
	switch {
	case n.NaturalJoin:
		q.obstruct(right.Range, "NATURAL JOIN", Anything)
	case n.Tp == ast.RightJoin:
		left, right = right, left
	case n.Tp > ast.RightJoin:
		q.obstruct(right.Range, "FULL JOIN", Anything)
	}
	return joined(left, right, j)
}
