package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"gatec/compiler"
	"gatec/lang"
)

// statement returns the code before the cursor since the last line that does not go on from the one above it.
func (c *cursor) statement() []lang.Token {
	next := c.token
	for i, token := range slices.Backward(c.before) {
		goesOn := slices.Contains([]string{"and", "or", "not", "(", "[", ",", "=", "+", "-", "*", "/"}, token.Text) ||
			slices.Contains([]string{"and", "or", "+", "-", ")", "]", "on"}, next.Text)
		if token.Text == "{" || !goesOn && strings.Contains(c.source.Text[token.End:next.Start], "\n") {
			return c.before[i+1:]
		}
		next = token
	}
	return c.before
}

func hasText(tokens []lang.Token, text string) bool {
	return slices.ContainsFunc(tokens, func(token lang.Token) bool { return token.Text == text })
}

// inExpression reports whether the cursor is after the `=` of a computed column.
func (c *cursor) inExpression() bool { return c.in("columns") && hasText(c.statement(), "=") }

// afterType reports whether the cursor is where a column's options may stand.
func (c *cursor) afterType() bool {
	last := c.back(1).Text
	return c.in("columns") && (len(c.statement()) == 2 || last == "?" || last == ")") && !c.inExpression()
}

// visibleInputs is visible for the places that name lookups, the source's own columns or private ones.
func (c *cursor) visibleInputs() (found []declaration, isSuchPlace bool) {
	if c.feed == nil {
		return nil, false
	}
	statement, last := c.statement(), c.back(1).Text
	inLookup := c.in("feed") && len(statement) > 0 && statement[0].Text == "lookup"
	inJoin := inLookup && hasText(statement, "on")
	switch {
	case last == "." && (inJoin || c.in("columns")):
		named := func(lookup *compiler.Lookup) bool { return lookup.Name == c.back(2).Value() }
		if lookup := find(c.feed.Lookups, named); lookup != nil {
			found = pinnedColumns(lookup.Pinned, lookup.Range)
		}
		return found, true
	case inJoin:
		return append(lookupsOf(c.feed), pinnedColumns(c.feed.Source.Pinned, c.feed.Source.Range)...), true
	case inLookup && len(statement) == 1, c.in("columns") && last == "from" && len(statement) > 2:
		return lookupsOf(c.feed), true
	case inLookup:
		return nil, true
	case c.inExpression() && last != "in", c.in("columns") && len(statement) == 0, c.in("test") && !c.listsRules():
		return declarationsOf(append(c.feed.Visible(), c.feed.Private...)), true
	}
	return nil, false
}

func lookupsOf(feed *compiler.Feed) (found []declaration) {
	for _, lookup := range feed.Lookups {
		detail := "lookup in " + lookup.Table.Spell()
		found = append(found, declaration{lookup.Range, lookup.Name, protocol.CompletionItemKindStruct, detail})
	}
	return found
}

// pinnedColumns returns those of a source's table, if sources.lock has it. They lead to where the spec names the table.
func pinnedColumns(table *compiler.Catalog, at lang.Range) (found []declaration) {
	if table == nil {
		return nil
	}
	for _, column := range table.Columns {
		detail := strings.TrimSpace(column.Type + " at the source")
		found = append(found, declaration{at, column.Name, protocol.CompletionItemKindField, detail})
	}
	return found
}

func declarationsOf(columns []*compiler.Column) (found []declaration) {
	for _, column := range columns {
		detail := column.TypeText()
		if column.Private {
			detail += " private"
		}
		detail = strings.TrimSpace(detail + " " + column.Origin())
		found = append(found, declaration{column.Range, column.Name, protocol.CompletionItemKindField, detail})
	}
	return found
}
