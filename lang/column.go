package lang

// Column is `NAME TYPE? private from "…" format "…"`, or ends in `= EXPRESSION`.
type Column struct {
	Extent
	Name, Type Name
	// Parameters are the precision and scale of a decimal, or the length of a string.
	Parameters []Number
	// Brackets is the offset of the `[]` that makes an array, or 0.
	Brackets     int
	TypeEnd      int
	Nullable     bool
	Private      bool
	From, Format *Text
	// Was is the name under which it is stored, if that was another.
	Was *Name
	// Lookup is set, in place of From, by `from LOOKUP.COLUMN`.
	Lookup *Reference
	// Computed is nil unless the column has an expression.
	Computed Expr
}

func parseColumn(c cursor) (_ Statement, err error) {
	column := &Column{}
	if column.Name, err = c.name("a column's name"); err != nil {
		return nil, err
	}
	if err = column.parseType(c); err != nil {
		return nil, err
	}
	if err = column.parseOptions(c); err != nil {
		return nil, err
	}
	if !c.skip("=") {
		return column, nil
	}
	p := exprParser{cursor: c, inColumn: true}
	column.Computed = p.or()
	if p.err == nil && c.at("private") && !c.startsColumn() {
		return nil, &Error{
			Extent:  c.peek().Extent,
			Message: "`private` follows a column's type",
			Help:    "write it before the `=`",
		}
	}
	return column, p.err
}

func (column *Column) parseType(c cursor) (err error) {
	if column.Type, err = c.name("a type"); err != nil {
		return err
	}
	if c.skip("(") {
		for more := true; more; more = c.skip(",") {
			var parameter Number
			if parameter.Parse(c.PeekingLexer) != nil {
				return c.expected("a number")
			}
			column.Parameters = append(column.Parameters, parameter)
		}
		if !c.skip(")") {
			return c.expected("`)`")
		}
	}
	if c.skip("[") {
		column.Brackets = c.previous().Start
		if !c.skip("]") {
			return c.expected("`]`")
		}
	}
	column.TypeEnd = c.previous().End
	column.Nullable = c.skip("?")
	return nil
}

// parseOptions takes each option at most once, in any order.
func (column *Column) parseOptions(c cursor) error {
	for {
		lacksSource := column.From == nil && column.Lookup == nil
		switch {
		case !column.Private && c.at("private") && !c.startsColumn():
			column.Private = c.skip("private")
		case column.Was == nil && c.at("was") && !c.startsLine() && c.second().IsName():
			c.Next()
			old := c.take()
			column.Was = &Name{old.Extent, old.Value()}
		case column.Format == nil && c.atText("format"):
			column.Format = c.textAfter("format")
		case lacksSource && c.atText("from"):
			column.From = c.textAfter("from")
		case lacksSource && c.atLookedUp():
			c.Next()
			reference, err := c.reference()
			if err != nil {
				return err
			}
			column.Lookup = &reference
		default:
			return nil
		}
	}
}

func (c cursor) atText(keyword string) bool { return c.at(keyword) && c.second().Kind == StringToken }

// atLookedUp reports whether `from LOOKUP.` comes next.
func (c cursor) atLookedUp() bool {
	if !c.at("from") {
		return false
	}
	ahead := c.fork()
	ahead.Next()
	return ahead.take().IsName() && ahead.at(".")
}

// startsColumn tells a word that goes on with a column, such as `private` or `days`, from the next column's name.
// Names and types come in pairs, so it counts the names up to the first token at which a pair has to be complete.
func (c cursor) startsColumn() bool {
	ahead := c.fork()
	names := 1
	for ahead.Next(); ahead.peek().IsName(); ahead.Next() {
		if ahead.at("private") || ahead.atText("from") || ahead.atText("format") || ahead.atLookedUp() {
			break
		}
		names++
	}
	return names%2 == 0
}

// fork returns a cursor that can look ahead, and leave this one where it is.
func (c cursor) fork() cursor {
	ahead := *c.PeekingLexer
	return cursor{&ahead}
}
