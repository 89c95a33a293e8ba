package sqlread

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/sqlc-dev/teesql/ast"
	"github.com/sqlc-dev/teesql/parser"
)

// The T-SQL parser skips what it cannot read, often without an error: a view with a broken WHERE comes back without
// one. So each token must be one that the smallest node around it can account for.

// owner is a node's span. Its words are the tokens that may stand in it and in none of its children.
type owner struct {
	start, end int
	words      string
	// ownsAll is set for a leaf, and for a node that is unknown or an obstacle whatever it holds.
	ownsAll bool
}

// wordsOf lists the tokens of the nodes whose meaning the reader takes from their fields.
func wordsOf(node any) (words string, isListed bool) {
	switch node.(type) {
	case *ast.Script, *ast.Batch:
		return "; go", true
	case *ast.SelectStatement:
		return "; into option ( ) , on", true
	case *ast.CreateViewStatement, *ast.CreateOrAlterViewStatement, *ast.AlterViewStatement:
		return "create or alter view as with check option schemabinding encryption view_metadata ( ) , ;", true
	case *ast.InsertStatement, *ast.InsertSpecification:
		return "insert into option ( ) , ;", true
	case *ast.MergeStatement, *ast.MergeSpecification, *ast.MergeActionClause:
		return "merge into as using on when not matched by source target and then option ( ) , ;", true
	case *ast.WithCtesAndXmlNamespaces, *ast.CommonTableExpression:
		return "with as ( ) ,", true
	case *ast.QuerySpecification:
		return "select distinct all into , .", true
	case *ast.QueryParenthesisExpression,
		*ast.BooleanParenthesisExpression,
		*ast.ParenthesisExpression,
		*ast.JoinParenthesisTableReference:
		return "( )", true
	case *ast.SelectScalarExpression:
		return "as =", true
	case *ast.FromClause:
		return "from ,", true
	case *ast.NamedTableReference:
		return "as with ( ) ,", true
	case *ast.QueryDerivedTable:
		return "as ( ) ,", true
	case *ast.QualifiedJoin, *ast.UnqualifiedJoin:
		return "join inner left right full outer cross apply on hash loop merge", true
	case *ast.WhereClause:
		return "where", true
	case *ast.BooleanBinaryExpression:
		return "and or", true
	case *ast.BooleanNotExpression:
		return "not", true
	case *ast.BooleanComparisonExpression:
		return "= < > !", true
	case *ast.DistinctPredicate, *ast.BooleanIsNullExpression:
		return "is not null distinct from", true
	case *ast.BooleanInExpression:
		return "not in ( ) ,", true
	case *ast.BooleanLikeExpression:
		return "not like escape", true
	case *ast.BooleanTernaryExpression:
		return "not between and", true
	case *ast.SearchedCaseExpression, *ast.SimpleCaseExpression, *ast.SearchedWhenClause, *ast.SimpleWhenClause:
		return "case when then else end", true
	case *ast.ColumnReferenceExpression:
		return ". *", true
	}
	return "", false
}

func (t tsql) checkCoverage(tree *ast.Script) {
	owners := []owner{{end: len(t.text), words: "; go"}}
	walkNodes(tree, func(node any) bool {
		if n, ok := node.(located); ok && n.Frag().HasSpan() {
			words, isListed := wordsOf(node)
			owners = append(owners,
				owner{t.byteOffset(n.Frag().StartOffset), t.byteOffset(n.Frag().EndOffset()), words, !isListed})
			t.checkName(node)
		}
		return true
	})
	slices.SortStableFunc(owners, func(a, b owner) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var open []owner
	for i, token := range t.tokens {
		for len(owners) > 0 && owners[0].start <= token.start {
			open, owners = append(open, owners[0]), owners[1:]
		}
		for len(open) > 1 && open[len(open)-1].end <= token.start {
			open = open[:len(open)-1]
		}
		o := open[len(open)-1]
		isOwned := o.ownsAll || t.shown[token.start] == ' ' || listHas(o.words, strings.ToLower(t.text[token.start:token.end]))
		if !isOwned || i > 0 && t.cannotFollow(t.tokens[i-1], token) {
			t.failNear(token.start)
			return
		}
	}
}

// cannotFollow reports the slips that the parser overlooks among the words that a node may have.
func (t tsql) cannotFollow(before, next token) bool {
	return t.is(before, ",") && t.is(next, ",", ")", ";", "from", "where") || t.is(before, "not") && t.is(next, "is")
}

// checkName refuses a keyword that the parser took for a name.
func (t tsql) checkName(node any) {
	const reserved = "and or not where from select join on union except intersect group having order when then else between in is like"
	if name, ok := node.(*ast.Identifier); ok && name.QuoteType == "NotQuoted" &&
		listHas(reserved, strings.ToLower(name.Value)) {
		t.failNear(t.start(name))
	}
}

// errorOffset finds the token that the parser refuses, as its errors have no position: the first whose
// error is the same with and without the text after it.
func (t tsql) errorOffset() int {
	errorUpTo := func(end int) string {
		if _, err := parser.Parse(context.Background(), strings.NewReader(t.shown[:end])); err != nil {
			return err.Error()
		}
		return ""
	}
	whole := errorUpTo(len(t.text))
	at := sort.Search(len(t.tokens)-1, func(i int) bool { return errorUpTo(t.tokens[i].end) == whole })
	return t.tokens[at].start
}
