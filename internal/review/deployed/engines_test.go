package deployed_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/review/deployed"
	"gatec/internal/review/sqlread"
	"gatec/internal/review/sqlrows"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
	"gatec/internal/test/testdb"
	"gatec/lang"
	"gatec/sqlgen"
	"gatec/sqlgen/session"
)

var clauseCount = flag.Int("clauses", 120, "how many random WHERE clauses each engine gets")

var chainsIs = regexp.MustCompile(` is (not )?(true|false) (is|[=<>])`)

func TestMain(m *testing.M) { testdb.Main(m) }

// City has every spelling of the sample rows, since a test that ignores case is exact only for spellings that are named.
const sampleSpec = `
connection db postgres
domain Country string { "England", "Wales", "Scotland" }
domain City string { "york", "York", "leeds" }
feed sample {
  source db: sample
  target db: copy
  columns {
    country Country?  code string?  city City?  n int?  amount decimal(6, 2)?  due date?  seen timestamp?  active bool?  id int
  }
  key id
}`

// sampleTable is on a real engine, and on MySQL and MariaDB has a column that ignores case.
type sampleTable struct {
	*testing.T
	engine  string
	db      connector.DB
	catalog compiler.Catalog
	feed    *compiler.Feed
	rows    [][]value.Value
}

func newSampleTable(t *testing.T, g generator) *sampleTable {
	location, err := address.ParseURL(testdb.URL(t, g.engine), ".")
	if err != nil {
		t.Fatal(err)
	}
	db, err := connector.Open(t.Context(), location, connector.Create)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	project, findings := compiler.CompileText("sample.gate", sampleSpec)
	if len(findings) > 0 {
		t.Fatal(findings[0].Message)
	}
	s := &sampleTable{T: t, engine: g.engine, db: db, feed: project.Feeds[0]}
	exact := map[string]string{"mysql": "COLLATE utf8mb4_0900_bin", "mariadb": "COLLATE utf8mb4_nopad_bin"}[g.engine]
	for _, name := range []string{"sample", "probe"} {
		s.exec(fmt.Sprintf("CREATE TABLE %s (country varchar(40) %s, code varchar(40) %[2]s, city varchar(40) %s, n bigint, amount decimal(6, 2), due date, seen %s, active boolean, id int) %s",
			name, exact, g.spell("", "COLLATE utf8mb4_general_ci"), g.spell("timestamp", "datetime(6)"), g.spell("", "CHARSET utf8mb4")))
	}
	var rows []string
	for id := range 250 {
		rows = append(rows, fmt.Sprintf("(%s, %d)", g.row(), id))
	}
	s.exec("INSERT INTO sample VALUES " + strings.Join(rows, ", "))
	for _, row := range s.query("SELECT * FROM sample ORDER BY id") {
		for i, cell := range row {
			if cell.State != value.Null {
				row[i] = s.feed.Columns[i].Type.Read(cell.Text)
			}
		}
		s.rows = append(s.rows, row)
	}
	if s.catalog, err = connector.Describe(t.Context(), db, compiler.Table{"sample"}); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *sampleTable) exec(statement string) {
	s.Helper()
	if err := s.db.Exec(s.Context(), statement); err != nil {
		s.Fatalf("%s: %v", statement, err)
	}
}

func (s *sampleTable) query(statement string) []connector.Row {
	s.Helper()
	rows, err := s.db.Query(s.Context(), statement).All()
	if err != nil {
		s.Fatalf("%s: %v", statement, err)
	}
	return rows
}

func (s *sampleTable) keptBy(where string) []bool {
	kept := make([]bool, len(s.rows))
	for _, row := range s.query("SELECT id FROM sample WHERE " + where) {
		kept[slices.IndexFunc(s.rows, func(own []value.Value) bool { return own[len(own)-1] == row[0] })] = true
	}
	return kept
}

// checkBounds requires that the engine keeps each row that the text must, and none that it cannot.
func (s *sampleTable) checkBounds(text string, kept []bool) *sqlrows.Condition {
	dialect, _ := sqlread.DialectNamed(s.engine)
	model := &sqlrows.Model{Feed: s.feed, Catalog: func(sqlrows.Side, []string) *compiler.Catalog { return &s.catalog }}
	query, err := model.Read(&lang.Source{Path: "query.sql", Text: text}, sqlrows.Source, sqlread.Options{Dialect: dialect})
	if err != nil {
		s.Fatalf("%s: %v", text, err)
	}
	keeps := query.Filter().Keeps()
	least, most := keeps.Certainly(), keeps.Possibly()
	for i, row := range s.rows {
		if prove.Holds(least, row) && !kept[i] || kept[i] && !prove.Holds(most, row) {
			s.Errorf("%s\nthe engine says %v for %v\nat least: %s\nat most: %s", text, kept[i], row, compiler.Format(least), compiler.Format(most))
			break
		}
	}
	return keeps
}

// checkVerdict holds a query to a half that keeps some rows. A proof must agree with the engine on each sample row,
// and the engine must do with each example just what the half does not.
func (s *sampleTable) checkVerdict(where string, kept []bool, wanted compiler.Predicate, side sqlrows.Side) finding.Code {
	feed := *s.feed
	feed.Exclude.Clauses, feed.Include.Clauses = []compiler.Clause{{When: &compiler.Not{Term: wanted}}}, []compiler.Clause{{When: wanted}}
	isWanted := func(row []value.Value) bool {
		return prove.Holds(wanted, row) && (side == sqlrows.Source || prove.UnknownColumns(&feed, row) == nil)
	}
	findings := deployed.Half{Feed: &feed, Side: side}.Prove(deployed.SQL{
		Text: &lang.Source{Path: "query.sql", Text: "SELECT id FROM sample WHERE " + where}, Engine: s.engine,
		Catalog: func([]string) *compiler.Catalog { return &s.catalog },
	})
	if len(findings) == 0 {
		for i, row := range s.rows {
			if kept[i] != isWanted(row) {
				s.Errorf("%s\nis proved to be %s, but the engine says %v for %v", where, compiler.Format(wanted), kept[i], row)
				break
			}
		}
		return "proved"
	}
	verdict := finding.Unproved
	for _, f := range findings {
		if f.Code != finding.Drifted {
			continue
		}
		verdict = f.Code
		row, isKept := s.probe(where, f.Example)
		if isKept == isWanted(row) || isKept == strings.Contains(f.Message, " drops ") {
			s.Errorf("%s\nagainst %s\n%s, but the engine says %v for %v", where, compiler.Format(wanted), f.Message, isKept, row)
		}
	}
	return verdict
}

// probe asks the engine about one row.
func (s *sampleTable) probe(where string, example []finding.Cell) (row []value.Value, isKept bool) {
	row = make([]value.Value, len(s.feed.Columns))
	row[0], row[lastText] = value.Of("England"), value.Of("leeds") // An example leaves out a known value that does not matter.
	for _, cell := range example {
		row[s.feed.Column(cell.Column).Index] = cell.Value
	}
	var cells []string
	for i, cell := range row {
		switch {
		case cell.State == value.Null:
			cells = append(cells, "NULL")
		case i == flagged:
			cells = append(cells, cell.Text)
		default:
			cells = append(cells, "'"+strings.ReplaceAll(cell.Text, "'", "''")+"'")
		}
	}
	s.exec("INSERT INTO probe VALUES (" + strings.Join(cells, ", ") + ")")
	defer s.exec("DELETE FROM probe")
	return row, len(s.query("SELECT 1 FROM probe WHERE "+where)) > 0
}

func TestRandomConditionsAgreeWithEngines(t *testing.T) {
	for _, engine := range []string{"postgres", "mysql", "mariadb", "sqlite"} {
		t.Run(engine, func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(14, 5)), engine}
			s := newSampleTable(t, g)
			s.exec("BEGIN")
			verdicts := map[finding.Code]int{}
			var previous compiler.Predicate = &compiler.Constant{}
			var clauses []string
			for i := range *clauseCount {
				where := g.condition(g.IntN(4))
				kept := s.keptBy(where)
				own := s.checkBounds("SELECT id FROM sample WHERE "+where, kept).Possibly()
				verdicts[s.checkVerdict(where, kept, own, sqlrows.Source)]++
				verdicts[s.checkVerdict(where, kept, previous, sqlrows.Side(i%2))]++
				previous, clauses = own, append(clauses, where)
			}
			s.exec("COMMIT")
			// An engine gives a view back in words of its own.
			for _, where := range clauses[:len(clauses)/6] {
				s.exec("CREATE VIEW v AS SELECT id FROM sample WHERE " + where)
				definition := s.query(sqlgen.SessionOf(s.db.Dialect()).(session.ViewReader).View(compiler.Table{"v"}))[0][0].Text
				// MariaDB drops the parentheses that MySQL's grammar needs in `a IS FALSE IS NULL`. Such a view is unproved.
				if engine != "mariadb" || !chainsIs.MatchString(definition) {
					s.checkBounds(definition, s.keptBy("id IN (SELECT id FROM v)"))
				}
				s.exec("DROP VIEW v")
			}
			t.Log(verdicts)
			if least := *clauseCount / 3; verdicts["proved"] < least || verdicts[finding.Drifted] < least {
				t.Errorf("too few clauses were decided: %v", verdicts)
			}
		})
	}
}
