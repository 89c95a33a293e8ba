package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/lang"
)

func (s *server) completion(params *protocol.CompletionParams) *protocol.CompletionList {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	c := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil || c.inComment {
		return list
	}
	replaced := lang.Range{Source: c.source, Start: c.token.Start, End: c.token.End}
	if c.token.Kind == lang.InvalidToken {
		replaced.End = c.offset // An open string runs on to the end of the line.
	}
	// The editor narrows a short list by itself. A long one is narrowed here, and asked for again.
	const mostItems = 500
	typed, at := strings.ToLower(strings.Trim(c.source.Text[c.token.Start:c.offset], "\"`")), rangeOf(replaced)
	items := c.candidates()
	list.IsIncomplete = len(items) > mostItems
	if list.IsIncomplete {
		items = slices.DeleteFunc(items, func(d declaration) bool { return !strings.Contains(strings.ToLower(d.name), typed) })
	}
	for _, item := range items[:min(len(items), mostItems)] {
		list.Items = append(list.Items, protocol.CompletionItem{
			Label: item.name, Kind: item.kind, Detail: protocol.NewOptional(item.detail),
			TextEdit: &protocol.TextEdit{Range: at, NewText: item.name},
		})
	}
	return list
}

// candidates returns what may stand at the cursor, spelt as it would.
func (c *cursor) candidates() (items []declaration) {
	add := func(kind protocol.CompletionItemKind, words ...string) {
		for _, word := range words {
			items = append(items, declaration{name: word, kind: kind})
		}
	}
	if column := c.comparedColumn(); column != nil && column.Domain != nil {
		for _, literal := range column.Domain.Values {
			add(protocol.CompletionItemKindEnumMember, compiler.Spell(column.Type, literal.Text))
		}
		return items
	}
	last := c.back(1).Text
	statement := last == "{" || c.startsLine() && !slices.Contains([]string{"and", "or", "not", "(", ":", ","}, last)
	switch {
	case strings.HasPrefix(c.token.Text, `"`) || c.listStart() > 0:
		return nil
	case statement && !c.inExpression():
		add(protocol.CompletionItemKindKeyword, lang.Keywords(c.blocks...)...)
		return items
	case last == "else":
		add(protocol.CompletionItemKindKeyword, compiler.Flag.String(), compiler.Quarantine.String(), compiler.Fail.String())
		return items
	case last == "is" || last == "not" && c.back(2).Text == "is":
		add(protocol.CompletionItemKindKeyword, "null", "known")
		return items
	case c.back(2).Text == "connection" && len(c.blocks) == 0:
		add(protocol.CompletionItemKindKeyword, compiler.Engines...)
	case c.inExpression():
		if last != "in" {
			add(protocol.CompletionItemKindFunction, compiler.Functions...)
			add(protocol.CompletionItemKindKeyword, "today", "now")
		}
	case c.afterType():
		add(protocol.CompletionItemKindKeyword, "private", "from", "format", "was")
		return items
	case c.in("columns") && last != "from" && last != ".":
		for _, t := range value.Named() {
			add(protocol.CompletionItemKindKeyword, t.Name())
		}
	}
	for _, d := range c.visible() {
		d.name = lang.QuoteName(d.name)
		items = append(items, d)
	}
	return items
}
