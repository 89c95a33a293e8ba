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
	head := lang.QuoteName(feed.Name) + ": " + prove.Format(test)
	if feed.Broken {
		return []string{head + " cannot be judged until the feed's errors are mended"}
	}
	space := prove.NewSpaceOf(append(prove.Predicates(feed.Clauses()), test), feed)
	rows := space.And(space.Of(test), space.Known(feed))
	if !space.Any(rows) {
		rows = space.And(space.Of(test), space.WellFormed())
	}
	outcomes := space.Outcomes(feed, feed)
	for _, outcome := range []compiler.Outcome{compiler.Included, compiler.Excluded, compiler.Trapped} {
		const mostRegions = 3
		regions, more := space.Regions(outcomes[outcome], rows, mostRegions)
		if len(regions) == 0 {
			continue
		}
		line := head + " is " + string(outcome)
		if space.Any(space.Minus(rows, outcomes[outcome])) {
			where := &compiler.Or{}
			for _, region := range regions {
				where.Terms = append(where.Terms, region.Where())
			}
			if line += " where " + render.Shorten(prove.Format(where), 200); more {
				line += " or …"
			}
		}
		for _, clause := range map[compiler.Outcome][]compiler.Clause{compiler.Included: feed.Include.Clauses, compiler.Excluded: feed.Exclude.Clauses}[outcome] {
			if clause.Because != "" && !space.Any(space.Minus(space.And(rows, outcomes[outcome]), space.Of(clause.When))) {
				line += ", because " + lang.QuoteString(clause.Because)
				break
			}
		}
		lines = append(lines, line)
	}
	if space.Exhausted() {
		return []string{head + " is too complex to judge"}
	}
	return lines
}
