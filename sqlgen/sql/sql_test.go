package sql_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen/sql"
)

const table sql.Alias = "t"

var (
	a, b     = table.Col("a"), table.Col("b")
	one, two = sql.Int(1), sql.Int(2)
	rows     = sql.Table("numbers").As(table)
)

func TestSpelling(t *testing.T) {
	isOne, isMissing := sql.Equal(a, one), sql.IsNull(b)
	selectA := sql.Select{Columns: table.Copy("a"), From: rows}
	noRows := sql.Select{Columns: table.Copy("b"), From: rows, Where: sql.False}
	for _, c := range []struct {
		got  fmt.Stringer
		want string
	}{
		{sql.And(), "1 = 1"},
		{sql.And(isOne, sql.True), "t.a = 1"},
		{sql.And(isOne, sql.False), "1 = 0"},
		{sql.Or(isOne, sql.True), "1 = 1"},
		{sql.And(sql.Or(isOne, isMissing), sql.And(isOne, isMissing)), "(t.a = 1 OR t.b IS NULL) AND t.a = 1 AND t.b IS NULL"},
		{sql.Not(isMissing), "t.b IS NOT NULL"},
		{sql.Not(isOne), "CASE WHEN t.a = 1 THEN 1 ELSE 0 END = 0"},
		{sql.Not(isOne.Definite()), "t.a <> 1"},
		{sql.Refuted(sql.And(isOne, isMissing)), "t.a <> 1 OR t.b IS NOT NULL"},
		{sql.In(a), "1 = 0"},
		{sql.In(a, one), "t.a = 1"},
		{sql.IsNull(sql.Null), "1 = 1"},
		{sql.Any(rows, sql.False), "1 = 0"},

		{sql.IfElse(sql.True, a, b), "t.a"},
		{sql.IfElse(sql.False, a, b), "t.b"},
		{sql.If(isOne, sql.Null), "NULL"},
		{sql.Case(sql.When(isOne, sql.Null), sql.Else(b)), "CASE WHEN t.a = 1 THEN NULL ELSE t.b END"},
		{sql.Coalesce(sql.Null, a), "t.a"},
		{sql.Count(sql.False), "0"},
		{sql.Quoted("it's ?"), "'it''s ?'"},
		{sql.Valuef("f(?2, ?1, ?1)", sql.Quoted("?"), b), "f(t.b, '?', '?')"},

		{sql.Combine("UNION ALL", selectA, noRows), "SELECT t.a\nFROM numbers AS t"},
		{sql.Combine("INTERSECT", selectA, noRows), "SELECT t.a\nFROM numbers AS t\nINTERSECT\nSELECT t.b\nFROM numbers AS t\nWHERE 1 = 0"},
	} {
		if got := c.got.String(); got != c.want {
			t.Errorf("the SQL is %q; want %q", got, c.want)
		}
	}
}

func query(t *testing.T, db connector.DB, q sql.Query) []connector.Row {
	t.Helper()
	found, err := db.Query(t.Context(), q.String()).All()
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, q)
	}
	return found
}

// numbers is a database whose table has each pair of null, 1 and 2.
func numbers(t *testing.T) connector.DB {
	db, err := connector.Private()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	const create = `CREATE TEMPORARY TABLE numbers AS WITH v (n) AS (VALUES (NULL), (1), (2)) SELECT x.n AS a, y.n AS b FROM v AS x, v AS y`
	if err := db.Exec(t.Context(), create); err != nil {
		t.Fatal(err)
	}
	return db
}

// randomCondition gives a condition, and SQL that means the same with nothing folded or turned round.
func randomCondition(random *rand.Rand, depth int) (sql.Cond, string) {
	if depth == 0 {
		leaves := []struct {
			tree  sql.Cond
			plain string
		}{
			{sql.True, "TRUE"}, {sql.False, "FALSE"}, {sql.Compare(a, "<", b), "a < b"}, {sql.Compare(a, ">", one), "a > 1"},
			{sql.Equal(b, two), "b = 2"}, {sql.IsNull(a), "a IS NULL"}, {sql.In(b, one, sql.Int(3)), "b IN (1, 3)"},
			{sql.Between(a, one, b), "a BETWEEN 1 AND b"}, {sql.Condf("? GLOB '1'", a), "a GLOB '1'"}, {sql.Same(a, "IS", "IS NOT", b), "a IS b"},
		}
		leaf := leaves[random.IntN(len(leaves))]
		return leaf.tree, "(" + leaf.plain + ")"
	}
	x, plainX := randomCondition(random, depth-1)
	y, plainY := randomCondition(random, random.IntN(depth))
	switch random.IntN(6) {
	case 0:
		return sql.And(x, y), "(" + plainX + " AND " + plainY + ")"
	case 1:
		return sql.Or(x, y), "(" + plainX + " OR " + plainY + ")"
	case 2:
		return sql.Not(x), "(" + plainX + " IS NOT TRUE)"
	case 3:
		return sql.Refuted(x), "(NOT " + plainX + ")"
	case 4:
		return sql.IsSet(sql.Flag(x)), "(" + plainX + " IS TRUE)"
	default:
		return x.Because("a reason\nOR TRUE"), plainX
	}
}

func TestFoldingKeepsMeaning(t *testing.T) {
	db, random := numbers(t), rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		tree, plain := randomCondition(random, 5)
		differs := sql.Condf("(?) IS NOT ?", tree, sql.Word(plain))
		if found := query(t, db, sql.Select{Columns: table.Copy("a", "b"), From: rows, Where: differs}); len(found) > 0 {
			t.Fatalf("for %v,\n%s\ndiffers from\n%s", found, tree, plain)
		}
	}
}

func TestLongChainsStayShallowAndNarrow(t *testing.T) {
	terms := make([]sql.Cond, 5000)
	for i := range terms {
		terms[i] = sql.Equal(a, sql.Int(i+2))
	}
	q := sql.Select{Columns: sql.Unnamed(sql.CountAll), From: rows, Where: sql.Or(terms...)}
	if found := query(t, numbers(t), q); found[0][0] != value.Of("3") {
		t.Errorf("the count is %v", found)
	}
	if slices.ContainsFunc(strings.Split(q.String(), "\n"), func(line string) bool { return len(line) > 120 }) {
		t.Error("a line has more than 120 columns")
	}
}
