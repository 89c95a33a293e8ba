package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/lang"
)

// hover is plain text, so that no value of a spec is taken for Markdown.
func (s *server) hover(params *protocol.HoverParams) *protocol.Hover {
	c := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil {
		return nil
	}
	var lines []string
	if d, ok := c.referent(); ok {
		lines = []string{lang.QuoteName(d.name) + ": " + d.detail}
	} else if c.atConstant() {
		lines = c.outcomes()
	}
	if lines == nil {
		lines = s.findingKindsAt(c)
	}
	if lines == nil {
		return nil
	}
	return &protocol.Hover{
		Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.Join(lines, "\n")},
		Range:    new(rangeOf(lang.Range{Source: c.source, Start: c.token.Start, End: c.token.End})),
	}
}

// findingKindsAt describes the code that a waiver names, or else those of the findings at the cursor.
func (s *server) findingKindsAt(c *cursor) (lines []string) {
	var codes []finding.Code
	if c.back(1).Text == "allow" {
		codes = append(codes, finding.Code(c.token.Value()))
	}
	for _, f := range s.projectOf[c.source.Path].lint() {
		if f.Range.Source.Path == c.source.Path && f.Range.Start <= c.token.Start && c.token.Start < f.Range.End {
			codes = append(codes, f.Code)
		}
	}
	for _, kind := range finding.Kinds {
		if slices.Contains(codes, kind.Code) {
			lines = append(lines, string(kind.Code)+": "+kind.Summary+" "+kind.Help)
		}
	}
	return lines
}

// outcomes says what becomes of the value at the cursor: in the feed around it, or in each feed that uses its domain or set.
func (c *cursor) outcomes() (lines []string) {
	if column := c.comparedColumn(); column != nil {
		return outcomesOf(c.feed, column, c.token.Value())
	}
	var setName string
	if n := c.listStart(); n > 0 && c.back(n+3).Text == "set" {
		setName = c.back(n + 2).Value()
	}
	const mostLines = 20
	for _, feed := range c.model.Feeds {
		var tested []*compiler.Column
		compiler.Walk(&compiler.Or{Terms: prove.Predicates(feed.Clauses())}, func(p compiler.Predicate) {
			if in, ok := p.(*compiler.In); ok && in.Set != nil && in.Set.Name == setName {
				tested = append(tested, in.Column)
			}
		})
		for _, column := range feed.Columns {
			if c.domain != nil && column.Domain == c.domain || slices.Contains(tested, column) {
				if len(lines) >= mostLines {
					return append(lines, "… and more")
				}
				lines = append(lines, outcomesOf(feed, column, c.token.Value())...)
			}
		}
	}
	return lines
}

func outcomesOf(feed *compiler.Feed, column *compiler.Column, raw string) (lines []string) {
	text, fits := column.Type.Canonical(raw)
	if !fits || column.Type.Kind == value.Float || column.Type.Kind == value.Bytes {
		return nil
	}
	test := &compiler.In{Column: column, Values: []compiler.Literal{{Text: text}}}
	head := lang.QuoteName(feed.Name) + ": " + compiler.Format(test)
	if feed.Broken {
		return []string{head + " cannot be judged until the feed's errors are mended"}
	}
	space := prove.NewSpaceOf(append(prove.Predicates(feed.Clauses()), test), feed)
	rows := space.And(space.Of(test), space.Known(feed))
	if space.Search(rows) == prove.None {
		rows = space.And(space.Of(test), space.WellFormed())
	}
	outcomes := space.Outcomes(feed, feed)
	clauses := map[compiler.Outcome][]compiler.Clause{
		compiler.Included: feed.Include.Clauses,
		compiler.Excluded: feed.Exclude.Clauses,
	}
	for _, outcome := range []compiler.Outcome{compiler.Included, compiler.Excluded, compiler.Trapped} {
		const mostRegions = 3
		regions, rest := space.Cover(outcomes[outcome], rows, mostRegions)
		if rest == prove.Unknown {
			return []string{head + " is too complex to judge"}
		}
		if len(regions) == 0 {
			continue
		}
		line := head + " is " + string(outcome)
		if space.Search(space.Minus(rows, outcomes[outcome])) != prove.None {
			line += " where " + describeRegions(regions, rest)
		}
		lines = append(lines, line+reasonFor(space, space.And(rows, outcomes[outcome]), clauses[outcome]))
	}
	return lines
}

func describeRegions(regions []prove.Region, rest prove.Answer) string {
	const longest = 200
	where := &compiler.Or{}
	for _, region := range regions {
		where.Terms = append(where.Terms, region.Where())
	}
	text := render.Shorten(compiler.Format(where), longest)
	if rest != prove.None {
		text += " or …"
	}
	return text
}

// reasonFor gives the `because` of a clause that matches all of some rows, if there is one.
func reasonFor(space *prove.Space, rows *prove.Rows, clauses []compiler.Clause) string {
	for _, clause := range clauses {
		if clause.Because != "" && space.Search(space.Minus(rows, space.Of(clause.When))) == prove.None {
			return ", because " + lang.QuoteString(clause.Because)
		}
	}
	return ""
}
