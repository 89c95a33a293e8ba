package lang

import "github.com/alecthomas/participle/v2/lexer"

// Lookup is `lookup NAME: TABLE on a == NAME.b and …`.
type Lookup struct {
	Extent
	Name  Name      `parser:"'lookup' @@"`
	Table TableName `parser:"':' @@"`
	On    Joins     `parser:"'on' @@"`
}

// Follows is `follows FEED on a, b`.
type Follows struct {
	Extent
	Parent  Name  `parser:"'follows' @@"`
	Columns Names `parser:"'on' @@"`
}

// Joins are equalities joined by `and`.
type Joins struct {
	Items []Join
}

// Join is `a == b.c`.
type Join struct {
	Extent
	Left, Right Reference
}

// Reference names a column at the source. Lookup is nil for one of the feed's own table.
type Reference struct {
	Extent
	Lookup *Name
	Column Name
}

// Parse implements participle.Parseable.
func (j *Joins) Parse(lex *lexer.PeekingLexer) (err error) {
	c := cursor{lex}
	for more := true; more; more = c.skip("and") {
		var join Join
		if join.Left, err = c.reference(); err != nil {
			return err
		}
		if c.at("=") {
			return replace(c.peek(), "==", "`=` does not compare")
		}
		if !c.skip("==") {
			return c.expected("`==`")
		}
		if join.Right, err = c.reference(); err != nil {
			return err
		}
		join.Extent = c.since(join.Left.Start)
		j.Items = append(j.Items, join)
	}
	return nil
}

func (c cursor) reference() (reference Reference, err error) {
	first, err := c.name("a column's name")
	reference.Column = first
	if err == nil && c.skip(".") {
		reference.Lookup = &first
		reference.Column, err = c.name("a column's name")
	}
	reference.Extent = c.since(first.Start)
	return reference, err
}
