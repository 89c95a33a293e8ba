package lang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// MaxNesting is how deep a predicate may go.
const MaxNesting = 200

// TimeUnits are those of a Duration, the shortest first. Each may drop its last letter.
var TimeUnits = []string{"seconds", "minutes", "hours", "days", "weeks"}

// exprParser descends from the loosest operator to the tightest. After an error it takes no more tokens that matter.
type exprParser struct {
	cursor
	// inColumn is set where the next column's name, which may be any word, ends the expression.
	inColumn bool
	depth    int
	err      error
}

func parseExpr(lex *lexer.PeekingLexer) (Expr, error) {
	p := exprParser{cursor: cursor{lex}}
	expr := p.or()
	return expr, p.err
}

func (p *exprParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *exprParser) accept(text string) bool { return p.err == nil && p.skip(text) }

func (p *exprParser) require(text string) {
	if p.err == nil && !p.skip(text) {
		p.err = p.expected(code(text))
	}
}

func (p *exprParser) requireName(what string) (name Name) {
	if p.err == nil {
		name, p.err = p.name(what)
	}
	return name
}

func (p *exprParser) deepen() {
	if p.depth++; p.depth > MaxNesting {
		p.fail(&Error{
			Extent:  p.previous().Extent,
			Message: fmt.Sprintf("this predicate has more than %d levels of nesting", MaxNesting),
			Help:    "split it into several clauses or rules",
		})
	}
}

func (p *exprParser) nested(parse func() Expr) Expr {
	defer func() { p.depth-- }()
	if p.deepen(); p.err != nil {
		return nil
	}
	return parse()
}

func (p *exprParser) or() Expr  { return p.logic("or", p.and) }
func (p *exprParser) and() Expr { return p.logic("and", p.not) }

func (p *exprParser) logic(operator string, term func() Expr) Expr {
	start := p.peek().Start
	first := term()
	if !p.at(operator) {
		return first
	}
	terms := []Expr{first}
	for p.accept(operator) {
		terms = append(terms, term())
	}
	return &Logic{p.since(start), operator, terms}
}

func (p *exprParser) not() Expr {
	start := p.peek().Start
	if !p.accept("not") {
		return p.test()
	}
	term := p.nested(p.not)
	return &Negation{p.since(start), term}
}

func (p *exprParser) test() Expr {
	start := p.peek().Start
	subject := p.sum()
	if p.err != nil {
		return nil
	}
	if operator := p.Peek().Value; isComparator(operator) {
		p.Next()
		right := p.sum()
		if isComparator(p.Peek().Value) {
			p.fail(&Error{Extent: p.peek().Extent, Message: "comparisons cannot be chained", Help: "write `x between 1 and 9`, or join two comparisons by `and`"})
		}
		return &Binary{p.since(start), operator, subject, right}
	}
	if p.at("=") {
		p.fail(replace(p.peek(), "==", "`=` does not compare"))
		return nil
	}
	is := p.accept("is")
	negated := p.accept("not")
	var test Expr
	if is {
		test = p.is(start, subject)
	} else if test = p.wordTest(start, subject); test == nil {
		if negated {
			p.fail(p.expected("`in`, `between`, `starts with`, `ends with`, `contains` or `like`"))
		}
		return subject
	}
	if negated {
		return &Negation{p.since(start), test}
	}
	return test
}

func (p *exprParser) is(start int, subject Expr) Expr {
	known := p.accept("known")
	if !known && !p.accept("null") {
		p.fail(p.expected("`null` or `known`"))
	}
	return &Is{p.since(start), subject, known}
}

// wordTest parses the tests that `not` may precede. It returns nil if there is none.
func (p *exprParser) wordTest(start int, subject Expr) Expr {
	operator := p.Peek().Value
	switch operator {
	case "in":
		p.Next()
		return p.membership(start, subject)
	case "between":
		p.Next()
		low := p.sum()
		p.require("and")
		high := p.sum()
		return &Between{p.since(start), subject, low, high}
	case "starts", "ends", "contains", "like":
		if p.inColumn && p.second().Text != "with" && p.startsColumn() {
			return nil
		}
		p.Next()
		if operator == "starts" || operator == "ends" {
			p.require("with")
			operator += " with"
		}
		pattern := p.sum()
		return &Binary{p.since(start), operator, subject, pattern}
	}
	return nil
}

func (p *exprParser) membership(start int, subject Expr) Expr {
	test := &Membership{Subject: subject}
	switch {
	case p.at("["):
		test.List = &List{}
		p.fail(test.List.Parse(p.PeekingLexer))
	case p.at("(") || p.at("{"):
		p.fail(&Error{Extent: p.peek().Extent, Message: "a list stands in square brackets", Help: "write `in [\"a\", \"b\"]`"})
	default:
		test.Set = p.requireName("a list in square brackets, or a set's name")
	}
	test.Extent = p.since(start)
	return test
}

func (p *exprParser) sum() Expr     { return p.arithmetic("+-", p.product) }
func (p *exprParser) product() Expr { return p.arithmetic("*/%", p.signed) }

func (p *exprParser) arithmetic(operators string, operand func() Expr) Expr {
	start, depth := p.peek().Start, p.depth
	left := operand()
	for p.err == nil && len(p.Peek().Value) == 1 && strings.Contains(operators, p.Peek().Value) {
		operator := p.take().Text
		p.deepen() // Each operator puts what came before it one level down.
		right := operand()
		left = &Binary{p.since(start), operator, left, right}
	}
	p.depth = depth
	return left
}

func (p *exprParser) signed() Expr {
	start := p.peek().Start
	if !p.accept("-") {
		return p.primary()
	}
	operand := p.nested(p.signed)
	if number, ok := operand.(*Literal); ok && number.Kind == NumberLiteral && number.Text[0] != '-' {
		return &Literal{p.since(start), NumberLiteral, "-" + number.Text}
	}
	return &Minus{p.since(start), operand}
}

func (p *exprParser) primary() Expr {
	if p.err != nil {
		return nil
	}
	first := p.peek()
	if literal, ok := literalOf(first); ok {
		p.Next()
		if literal.Kind == NumberLiteral && p.atUnit() {
			unit := p.requireName("a unit of time")
			return &Period{p.since(first.Start), Duration{Number{first.Extent, first.Text}, unit}}
		}
		return &Literal{literal.Extent, literal.Kind, literal.Text}
	}
	if p.accept("(") {
		inner := p.nested(p.or)
		p.require(")")
		return &Group{p.since(first.Start), inner}
	}
	name := p.requireName("a column or a constant")
	if !p.accept("(") {
		return &name
	}
	if first.Text == "exists" {
		return p.exists(first.Start)
	}
	call := &Call{Function: name}
	for more := !p.at(")"); more; more = p.accept(",") {
		call.Arguments = append(call.Arguments, p.nested(p.or))
	}
	p.require(")")
	call.Extent = p.since(first.Start)
	return call
}

// atUnit reports whether the word after a number makes it a duration. In a column, the compiler names a wrong unit.
func (p *exprParser) atUnit() bool {
	next := p.peek()
	if next.Kind != WordToken || !next.IsName() {
		return false
	}
	isUnit := slices.Contains(TimeUnits, strings.TrimSuffix(next.Text, "s")+"s")
	if !p.inColumn {
		return isUnit
	}
	isMeantAsOne := !p.startsLine() && !isOperatorWord(strings.ToLower(next.Text)) && next.Text != "private"
	return (isUnit || isMeantAsOne) && !p.startsColumn()
}

func (p *exprParser) exists(start int) Expr {
	column := p.requireName("a column")
	p.require("in")
	feed := p.requireName("a feed's name")
	p.require(".")
	other := p.requireName("a column of that feed")
	p.require(")")
	return &Exists{p.since(start), column, feed, other}
}
