package conformance

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sqlc-dev/teesql/ast"
	"github.com/sqlc-dev/teesql/parser"
)

// No SQL Server runs in CI, so its golden SQL goes through a parser that was written from Microsoft's own.
// That one skips what it cannot read, so its tree must also account for the text.

// tsqlFunctions are those that the dialect may use. SQL Server 2019 has them all.
var tsqlFunctions = strings.Fields(`ABS CHARINDEX COL_NAME CONCAT CONCAT_WS COUNT COUNT_BIG DATALENGTH DATEADD DATEDIFF_BIG DATEPART
	DB_NAME ISJSON LEN LOWER MAX MIN NCHAR OBJECT_DEFINITION OBJECT_ID PARSENAME PATINDEX QUOTENAME RANK REPLACE ROW_NUMBER RTRIM SCHEMA_ID SCHEMA_NAME SIGN STUFF SUBSTRING
	SWITCHOFFSET SYSUTCDATETIME TRANSLATE TRIM TYPE_NAME`)

// tsqlWords may stand in a statement without a node of their own. Any other token must be in a leaf of the tree.
var tsqlWords = strings.Fields(`; , . ( ) = <> < > <= >= + - * / % ADD ALL ALTER AND AS BEGIN BETWEEN BY CASE CAST COALESCE COLLATE
	CONVERT CREATE CROSS DECLARE DELETE DESC DISTINCT DROP ELSE END ESCAPE EXCEPT EXEC EXISTS FROM GROUP HAVING HOLDLOCK IF IN INSERT
	INTO IS JOIN KEY LEFT LIKE LOCK_TIMEOUT NOT NULL NULLIF ON OR ORDER OVER PARTITION PERSISTED PRIMARY RIGHT ROWCOUNT SCHEMA SELECT SET TABLE TABLOCKX
	TEXTSIZE THEN THROW TOP TRUNCATE TRY_CAST TRY_CONVERT UNION UPDATE VALUES VIEW WHEN WHERE WITH`)

// tsqlCounted are keywords of which the tree must have one node for each.
var tsqlCounted = map[string][]string{
	"WHERE": {"WhereClause"}, "HAVING": {"HavingClause"}, "WHEN": {"SearchedWhenClause", "SimpleWhenClause"},
	"SELECT": {"QuerySpecification"}, "JOIN": {"QualifiedJoin", "UnqualifiedJoin"},
}

// tsqlTree is what a walk of the tree has found.
type tsqlTree struct {
	// leaves has the start and end of each node with no node inside, in units of UTF-16.
	leaves  [][2]int
	counts  map[string]int
	batches []string
	faults  []error
}

// tsqlPlace is what a node stands inside.
type tsqlPlace struct {
	cases       int
	inAggregate bool
}

// walk reports whether the value has a node with a span.
func (tree *tsqlTree) walk(v reflect.Value, place tsqlPlace) (hasSpan bool) {
	switch v.Kind() {
	case reflect.Interface:
		return tree.walk(v.Elem(), place)
	case reflect.Slice:
		for i := range v.Len() {
			hasSpan = tree.walk(v.Index(i), place) || hasSpan
		}
	case reflect.Struct:
		for i := range v.NumField() {
			hasSpan = v.Field(i).CanInterface() && tree.walk(v.Field(i), place) || hasSpan
		}
	case reflect.Pointer:
		if v.IsNil() {
			return false
		}
		tree.counts[v.Elem().Type().Name()]++
		hasSpan = tree.walk(v.Elem(), tree.check(v.Interface(), place))
		if node, ok := v.Interface().(interface{ Frag() *ast.Fragment }); ok && !hasSpan && node.Frag().HasSpan() {
			tree.leaves = append(tree.leaves, [2]int{node.Frag().StartOffset, node.Frag().EndOffset()})
			return true
		}
	default:
	}
	return hasSpan
}

// check applies the rules of SQL Server that are not in its grammar, and that Babelfish does not have.
func (tree *tsqlTree) check(node any, place tsqlPlace) tsqlPlace {
	const deepestCase = 10
	refuseIf := func(isWrong bool, format string, arguments ...any) {
		if isWrong {
			tree.faults = append(tree.faults, fmt.Errorf(format, arguments...))
		}
	}
	switch n := node.(type) {
	case *ast.FunctionCall:
		name := strings.ToUpper(n.FunctionName.Value)
		refuseIf(!slices.Contains(tsqlFunctions, name), "%s is not among the allowed functions", name)
		place.inAggregate = place.inAggregate || slices.Contains([]string{"COUNT", "COUNT_BIG", "MIN", "MAX"}, name)
	case *ast.GroupByClause:
		place.inAggregate = true
	case *ast.QuerySpecification:
		refuseIf(place.inAggregate, "a subquery is inside an aggregate or a GROUP BY")
	case *ast.SearchedCaseExpression, *ast.SimpleCaseExpression:
		place.cases++
		refuseIf(place.cases > deepestCase, "CASE is nested more than %d deep", deepestCase)
	case *ast.QueryDerivedTable:
		if q, ok := n.QueryExpression.(*ast.QuerySpecification); ok {
			refuseIf(q.OrderByClause != nil && q.TopRowFilter == nil, "a derived table has an ORDER BY and no TOP")
			refuseIf(slices.ContainsFunc(q.SelectElements, isUnnamed), "a derived table has a column with no name")
		}
	case *ast.ExecutableStringList:
		tree.batches = append(tree.batches, n.Strings[0].(*ast.StringLiteral).Value)
	}
	return place
}

func isUnnamed(element ast.SelectElement) bool {
	scalar, ok := element.(*ast.SelectScalarExpression)
	if !ok {
		return false
	}
	_, isColumn := scalar.Expression.(*ast.ColumnReferenceExpression)
	return scalar.ColumnName == nil && !isColumn
}

func parseTSQL(t *testing.T, text string) error {
	// With one unit for each byte, the tree's offsets are those of the tokens.
	text = strings.Map(func(r rune) rune { return min(r, '~') }, text)
	script, err := parser.Parse(t.Context(), strings.NewReader(text))
	if err != nil {
		return err
	}
	tree := &tsqlTree{counts: map[string]int{}}
	tree.walk(reflect.ValueOf(script), tsqlPlace{})
	isInLeaf := make([]bool, len(text)+1)
	for _, leaf := range tree.leaves {
		for i := leaf[0]; i < min(leaf[1], len(text)); i++ {
			isInLeaf[i] = true
		}
	}
	words, previous := map[string]int{}, ""
	for lexer := parser.NewLexer(text); ; {
		token := lexer.NextToken()
		if token.Type == parser.TokenEOF {
			break
		}
		word := strings.ToUpper(token.Literal)
		words[word]++
		if previous == "CREATE" && !slices.Contains([]string{"TABLE", "VIEW", "SCHEMA", "INDEX", "NONCLUSTERED"}, word) {
			return fmt.Errorf("CREATE %s is no statement that was checked", word)
		}
		previous = word
		if !isInLeaf[token.Pos] && !slices.Contains(tsqlWords, word) {
			return fmt.Errorf("the parser skipped %.60q", text[token.Pos:])
		}
		if strings.HasPrefix(strings.TrimPrefix(word, "N"), "'") && strings.Count(word, "'")%2 == 1 {
			return fmt.Errorf("a string is not closed: %.60q", word)
		}
	}
	for word, nodes := range tsqlCounted {
		for _, node := range nodes {
			words[word] -= tree.counts[node]
		}
		if words[word] != 0 {
			return fmt.Errorf("the parser skipped a %s", word)
		}
	}
	if words["("] != words[")"] {
		return errors.New("the parentheses do not balance")
	}
	for _, batch := range tree.batches {
		tree.faults = append(tree.faults, parseTSQL(t, batch))
	}
	return errors.Join(tree.faults...)
}

func TestGoldenTSQLParses(t *testing.T) {
	t.Parallel()
	paths := glob(t, goldenDir, "*", "sql", "sqlserver", "*", "*.sql")
	if len(paths) == 0 {
		t.Fatal("there is no golden T-SQL")
	}
	for _, path := range paths {
		// Whoever runs changes.sql puts a time in this place.
		if err := parseTSQL(t, strings.ReplaceAll(readFile(t, path), " :since", " '2024-01-01'")); err != nil {
			t.Errorf("%s: %v", filepath.ToSlash(path), err)
		}
	}
}

func TestBrokenTSQLIsRejected(t *testing.T) {
	t.Parallel()
	must(t, parseTSQL(t, "SELECT TOP (1) a, COUNT(*) AS n FROM [t] WHERE a = N'x' GROUP BY a;"))
	for _, text := range []string{
		"SELECT a FROM t WHERE a = = 1;",
		"SELECT a FROM t WHERE;",
		"SELECT a FROM t WHERE a = 'open;",
		"SELECT (a FROM t;",
		"SELECT a FROM t LIMIT 1;",
		"SELECT a::text FROM t;",
		"SELECT a = 1 AND b = 2 AS c FROM t;",
		"SELECT a FROM t WHERE a;",
		"SELECT CASE WHEN a = 1 THEN 2 FROM t;",
		"SELECT strpos(a, 'x') FROM t;",
		"SELECT a FROM t WHERE (a, b) IN (SELECT a, b FROM u);",
		"SELECT * FROM (WITH c AS (SELECT 1 AS a) SELECT a FROM c) AS q;",
		"SELECT * FROM (SELECT 1) AS q;",
		"SELECT * FROM (SELECT a FROM t ORDER BY a) AS q;",
		"SELECT COUNT(CASE WHEN EXISTS (SELECT 1 FROM u) THEN 1 END) FROM t;",
		"SELECT " + strings.Repeat("CASE WHEN a = 1 THEN ", 11) + "1" + strings.Repeat(" END", 11) + " FROM t;",
		"CREATE TABLE IF NOT EXISTS t (a int);",
		"CREATE TEMPORARY TABLE t AS SELECT 1 AS a;",
		"CREATE VIEW v AS SELECT a FROM t WHERE a = = 1;",
		"EXEC (N'CREATE VIEW v AS SELECT a FROM t WHERE');",
	} {
		if parseTSQL(t, text) == nil {
			t.Errorf("the parser took %s", text)
		}
	}
}
