package lang

import (
	"sync"

	"github.com/alecthomas/participle/v2"
)

// form is one kind of statement.
type form struct {
	keyword string
	// usage is an example, shown as the help of a syntax error.
	usage string
	parse func(cursor) (Statement, error)
	// body is what the statement's block holds, if it has one.
	body         *grammar
	optionalBody bool
}

// grammar is what a file or a block holds.
type grammar struct {
	// place ends the sentence "… cannot stand".
	place string
	forms []form
}

// form returns the form of the statement that starts with a token. A form without a keyword starts with anything.
func (g *grammar) form(first string) *form {
	for i := range g.forms {
		if keyword := g.forms[i].keyword; keyword == first || keyword == "" {
			return &g.forms[i]
		}
	}
	return nil
}

func (g *grammar) keywords() []string {
	var words []string
	for _, form := range g.forms {
		if form.keyword != "" {
			words = append(words, form.keyword)
		}
	}
	return words
}

// Keywords returns the words that start a statement in the block that the given statements open,
// outermost first. With no statements, they are those of a file.
func Keywords(within ...string) []string {
	g := fileGrammar()
	for _, keyword := range within {
		form := g.form(keyword)
		if form == nil || form.body == nil {
			return nil
		}
		g = form.body
	}
	return g.keywords()
}

var fileGrammar = sync.OnceValue(func() *grammar {
	option, half := tagged[Option](), tagged[Half]()
	inHalf := &grammar{place: "in a half", forms: []form{
		{keyword: "when", usage: `when country == "Wales" because "…"`, parse: tagged[When]()},
		{keyword: "owner", usage: `owner "@team"`, parse: option},
		{keyword: "deployed", usage: "deployed \"sql/extract.sql\"` or `deployed view SCHEMA.NAME", parse: tagged[Deployed]()},
	}}
	inSource := &grammar{place: "among a source's options", forms: []form{
		{keyword: "timezone", usage: `timezone "Europe/London"`, parse: option},
		{keyword: "delimiter", usage: `delimiter ";"`, parse: option},
		{keyword: "null", usage: `null "NA"`, parse: option},
		{keyword: "decimal", usage: `decimal ","`, parse: option},
		{keyword: "encoding", usage: `encoding "windows-1252"`, parse: option},
		{keyword: "totals", usage: `totals "skip"`, parse: option},
		{keyword: "row_security", usage: `row_security "accept"`, parse: option},
	}}
	inColumns := &grammar{place: "among columns", forms: []form{
		{usage: `due date? from "Due Date" format "DD/MM/YYYY"`, parse: parseColumn},
	}}
	inConnection := &grammar{place: "in a connection", forms: []form{
		{keyword: "schema", usage: `schema "finance" from "GATEC_SCHEMA_FINANCE"`, parse: tagged[Schema]()},
	}}
	inTest := &grammar{place: "in a test", forms: []form{
		{keyword: "row", usage: `row country = "France", amount = 5 expect trapped`, parse: tagged[Row]()},
	}}
	inFeed := &grammar{place: "directly in a feed", forms: []form{
		{keyword: "source", usage: "source CONNECTION: TABLE", parse: tagged[From](), body: inSource, optionalBody: true},
		{keyword: "lookup", usage: "lookup store: stores on store_id == store.id", parse: tagged[Lookup]()},
		{keyword: "target", usage: "target CONNECTION: TABLE", parse: tagged[Target](), body: layoutGrammar(option), optionalBody: true},
		{keyword: "columns", usage: "columns { id int  name string? }", parse: tagged[Columns](), body: inColumns},
		{keyword: "key", usage: "key region, id", parse: tagged[Key]()},
		{keyword: "index", usage: "index region, sold_on", parse: tagged[Index]()},
		{keyword: "modified", usage: "modified updated_at", parse: tagged[Modified]()},
		{keyword: "follows", usage: "follows sales on sale_id", parse: tagged[Follows]()},
		{keyword: "exclude", usage: "exclude { when … }", parse: half, body: inHalf},
		{keyword: "include", usage: "include { when … }", parse: half, body: inHalf},
		{keyword: "rule", usage: "rule positive: amount > 0 else quarantine", parse: tagged[Rule]()},
		{keyword: "test", usage: `test "name" { row … expect … }`, parse: tagged[Test](), body: inTest},
		{keyword: "deletes", usage: "deletes soft within 60 days of created_on", parse: tagged[Deletes]()},
		{keyword: "incremental", usage: "incremental", parse: tagged[Incremental]()},
		{keyword: "full", usage: "full every 7 days", parse: tagged[Full]()},
		{keyword: "journal", usage: `journal deleted when op == "D"`, parse: tagged[Journal]()},
		{keyword: "sla", usage: "sla 15 minutes", parse: tagged[SLA]()},
		{keyword: "guard", usage: "guard 80 percent` or `guard held 5 percent", parse: tagged[Guard]()},
		{keyword: "dual", usage: "dual key", parse: tagged[DualKey]()},
		{keyword: "allow", usage: "allow gap when … because \"…\"` or `allow \"CODE\" because \"…\"", parse: tagged[Allow]()},
	}}
	return &grammar{place: "outside a feed", forms: []form{
		{keyword: "connection", usage: `connection dwh sqlite "build/dwh.db"`, parse: tagged[Connection](), body: inConnection, optionalBody: true},
		{keyword: "domain", usage: "domain NAME string { \"a\", \"b\" }` or `domain NAME string from \"FILE\" column \"NAME\"", parse: tagged[Domain]()},
		{keyword: "set", usage: `set NAME = ["a", "b"]`, parse: tagged[Set]()},
		{keyword: "feed", usage: "feed NAME { … }", parse: tagged[Feed](), body: inFeed},
		{keyword: "exclude", usage: "exclude FEED { when … }", parse: half, body: inHalf},
		{keyword: "include", usage: "include FEED { when … }", parse: half, body: inHalf},
	}}
})

// tagged parses a statement by the tags of its type. The parser is built when a spec first has such a statement.
func tagged[T any, P interface {
	*T
	Statement
}]() func(cursor) (Statement, error) {
	parser := sync.OnceValue(func() *participle.Parser[T] {
		// Without lookahead, an error stays at the token that caused it.
		return participle.MustBuild[T](participle.Lexer(definition{}), participle.UseLookahead(0), participle.ParseTypeWith(parseExpr))
	})
	return func(c cursor) (Statement, error) {
		statement, err := parser().ParseFromLexer(c.PeekingLexer, participle.AllowTrailing(true))
		return P(statement), err
	}
}
