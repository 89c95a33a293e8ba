package lsp

import (
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/lang"
)

// cursor is a place in a document. It goes by the tokens, since the statement being typed is seldom in the tree.
type cursor struct {
	model  *compiler.Project
	source *lang.Source
	offset int
	// token is the name or constant that touches the cursor, or else an empty one. Before is the code up to it.
	token     lang.Token
	before    []lang.Token
	inComment bool
	// blocks holds the keyword of each block around the cursor, outermost first.
	blocks []string
	// feed and domain are what the outermost block declares or names, if anything.
	feed   *compiler.Feed
	domain *compiler.Domain
}

func (s *server) cursorAt(params protocol.TextDocumentPositionParams) *cursor {
	path := pathOf(params.TextDocument.URI)
	p := s.projectOf[path]
	if p == nil {
		return nil
	}
	c := &cursor{model: p.compile(), source: p.files[path].Source}
	c.offset = offsetOf(c.source, params.Position)
	c.token.Extent = lang.Extent{Start: c.offset, End: c.offset}
	for _, token := range lang.Tokens(c.source.Text) {
		touches := token.Start <= c.offset && c.offset <= token.End
		switch {
		case token.Kind == lang.CommentToken:
			c.inComment = c.inComment || touches && c.offset > token.Start
		case touches && token.Kind != lang.SymbolToken && c.token.Text == "":
			c.token = token
		case token.End <= c.offset:
			c.before = append(c.before, token)
			c.enter(token)
		}
	}
	return c
}

// back returns the token n places before the cursor's, counting from 1.
func (c *cursor) back(n int) lang.Token {
	if n > len(c.before) {
		return lang.Token{}
	}
	return c.before[len(c.before)-n]
}

func isHalf(keyword string) bool { return keyword == "exclude" || keyword == "include" }

// enter follows the braces, of which token is the last one in c.before.
func (c *cursor) enter(token lang.Token) {
	if token.Text == "}" && len(c.blocks) > 0 {
		c.blocks = c.blocks[:len(c.blocks)-1]
		if len(c.blocks) == 0 {
			c.feed, c.domain = nil, nil
		}
	}
	if token.Text != "{" {
		return
	}
	name, keyword := c.back(2), c.back(3).Text
	switch {
	case keyword == "feed" && name.Text != "columns" && !isHalf(name.Text) || isHalf(keyword):
		c.blocks, c.feed, c.domain = []string{keyword}, c.feedNamed(name.Value()), nil
	case c.back(4).Text == "domain":
		c.blocks, c.feed, c.domain = []string{"domain"}, nil, c.domainNamed(c.back(3).Value())
	case keyword == "test":
		c.blocks = append(c.blocks, keyword)
	case keyword == ":" || keyword == ".":
		c.blocks = append(c.blocks, "source")
	default:
		c.blocks = append(c.blocks, name.Text)
	}
}

func (c *cursor) in(keyword string) bool {
	return len(c.blocks) > 0 && c.blocks[len(c.blocks)-1] == keyword
}

func (c *cursor) startsLine() bool {
	return len(c.before) == 0 || strings.Contains(c.source.Text[c.back(1).End:c.token.Start], "\n")
}

func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

func (c *cursor) feedNamed(name string) *compiler.Feed {
	return find(c.model.Feeds, func(f *compiler.Feed) bool { return f.Name == name })
}

func (c *cursor) domainNamed(name string) *compiler.Domain {
	return find(c.model.Domains, func(d *compiler.Domain) bool { return d.Name == name })
}

// listStart returns how far back the `[` of the list around the cursor is, or 0.
func (c *cursor) listStart() int {
	for n := 1; ; n++ {
		token := c.back(n)
		switch {
		case token.Text == "[":
			return n
		case token.Text != "," && token.Kind != lang.StringToken && token.Kind != lang.NumberToken:
			return 0
		}
	}
}

// comparedColumn returns the column that a constant at the cursor would be compared with, or nil.
func (c *cursor) comparedColumn() *compiler.Column {
	n := c.listStart() + 1
	operator := c.back(n).Text
	switch {
	case c.feed == nil:
		return nil
	case n > 1 && c.back(n+1).Text == "not":
		n++
	case n == 1 && operator != "==" && operator != "!=" && operator != "=":
		return nil
	}
	return c.feed.Column(c.back(n + 1).Value())
}

// declaration is something that a name can stand for.
type declaration struct {
	lang.Range
	name   string
	kind   protocol.CompletionItemKind
	detail string
}

// visible returns what a name at the cursor may refer to.
func (c *cursor) visible() (found []declaration) {
	if inputs, isSuchPlace := c.visibleInputs(); isSuchPlace {
		return inputs
	}
	last := c.back(1).Text
	switch {
	case (last == "source" || last == "target") && c.in("feed"):
		for _, connection := range c.model.Connections {
			detail := "connection to " + connection.Engine
			found = append(found, declaration{connection.Range, connection.Name, protocol.CompletionItemKindModule, detail})
		}
	case isHalf(last) && len(c.blocks) == 0 || last == "follows" && c.in("feed") ||
		last == "in" && c.back(4).Text == "exists":
		for _, feed := range c.model.Feeds {
			found = append(found, declaration{feed.Range, feed.Name, protocol.CompletionItemKindClass, "feed"})
		}
	case last == "in":
		for _, set := range c.model.Sets {
			found = append(found, declaration{set.Range, set.Name, protocol.CompletionItemKindConstant, "set"})
		}
	case last == "." && c.back(3).Text == "in":
		return columnsOf(c.feedNamed(c.back(2).Value()))
	case c.in("columns") && c.back(1).IsName() && !c.startsLine():
		for _, domain := range c.model.Domains {
			found = append(found, declaration{domain.Range, domain.Name, protocol.CompletionItemKindEnum, describeDomain(domain)})
		}
	case c.feed == nil || last == ":" && (c.back(3).Text == "source" || c.back(3).Text == "target") || last == "." || last == "rule":
	case c.listsRules():
		for _, rule := range c.feed.Rules {
			detail := "rule, else " + rule.Else.String()
			found = append(found, declaration{rule.Range, rule.Name, protocol.CompletionItemKindFunction, detail})
		}
	default:
		return columnsOf(c.feed)
	}
	return found
}

func (c *cursor) listsRules() bool {
	n := 1
	for c.back(n).Text == "," {
		n += 2
	}
	return c.back(n).Text == "after" || c.back(n).Text == "by"
}

func columnsOf(feed *compiler.Feed) (found []declaration) {
	if feed == nil {
		return nil
	}
	return declarationsOf(feed.Visible())
}

// referent returns what the name at the cursor stands for.
func (c *cursor) referent() (declaration, bool) {
	for _, d := range c.visible() {
		if c.token.IsName() && d.name == c.token.Value() {
			return d, true
		}
	}
	return declaration{}, false
}

func (c *cursor) atConstant() bool {
	return c.token.Kind == lang.StringToken || c.token.Kind == lang.NumberToken
}

func describeDomain(domain *compiler.Domain) string {
	return fmt.Sprintf("domain of %s, %s", domain.Type, render.Count(len(domain.Values), "value"))
}
