// Package deployed holds a team's own SQL to a spec. A source's query must keep just the rows that are not excluded,
// and a target's just those that are included, over known, unknown and null values.
package deployed

import (
	"cmp"
	"slices"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/parallel"
	"gatec/internal/review/sqlread"
	"gatec/internal/review/sqlrows"
	"gatec/lang"
)

// Half is one half of a feed.
type Half struct {
	Feed *compiler.Feed
	Side sqlrows.Side
}

// Halves returns a feed's source half, and then its target half.
func Halves(feed *compiler.Feed) [2]Half {
	return [2]Half{{feed, sqlrows.Source}, {feed, sqlrows.Target}}
}

// Spec returns what the spec says of the half.
func (h Half) Spec() *compiler.Half {
	if h.Side == sqlrows.Source {
		return &h.Feed.Exclude
	}
	return &h.Feed.Include
}

// Connection is where the half's SQL runs.
func (h Half) Connection() *compiler.Connection {
	if h.Side == sqlrows.Source {
		return h.Feed.Source.Connection
	}
	return h.Feed.Target.Connection
}

// File returns the half's deployed file, or nil.
func (h Half) File() *lang.Source {
	if deployed := h.Spec().Deployed; deployed != nil {
		return deployed.File
	}
	return nil
}

// SQL is a query that stands in for a half.
type SQL struct {
	Text   *lang.Source
	Engine string
	// View is set if the text is the definition of a view, as a database gave it.
	View compiler.Table
	// Catalog describes the tables that the query reads. Without it, sources.lock does.
	Catalog func(table []string) *compiler.Catalog
}

// Files proves the deployed files of the feeds that compile.
func Files(feeds []*compiler.Feed) []finding.Finding {
	var halves []Half
	for _, feed := range feeds {
		for _, half := range Halves(feed) {
			if !feed.Broken && half.File() != nil {
				halves = append(halves, half)
			}
		}
	}
	findings := make([][]finding.Finding, len(halves))
	parallel.For(len(halves), func(i int) { findings[i] = halves[i].Prove(halves[i].fileSQL()) })
	return slices.Concat(findings...)
}

func (h Half) fileSQL() SQL { return SQL{Text: h.File(), Engine: h.Connection().Engine} }

// Prove returns nothing only if the query keeps just the rows that the half says.
func (h Half) Prove(sql SQL) []finding.Finding {
	dialect, isSQL := sqlread.DialectNamed(sql.Engine)
	if !isSQL {
		return []finding.Finding{h.Unproved("a "+sql.Engine+" connection runs no SQL", "remove `deployed` from this half")}
	}
	query, err := h.model(sql, dialect).Read(sql.Text, h.Side, sqlread.Options{Dialect: dialect, Stored: sql.View != nil})
	if err != nil {
		f := h.finding(finding.Syntax, err.Range, err.Message)
		if err.Templated || sql.View != nil {
			f.Code = finding.Unproved
		}
		return []finding.Finding{f}
	}
	query.GuessTypes()
	p := &proof{Half: h, query: query, filter: query.Filter(), subject: h.subject(sql)}
	p.run()
	slices.SortStableFunc(p.findings, func(a, b finding.Finding) int { return a.Range.Start - b.Range.Start })
	return p.findings
}

func (h Half) model(sql SQL, dialect sqlread.Dialect) *sqlrows.Model {
	return &sqlrows.Model{Feed: h.Feed, Catalog: func(side sqlrows.Side, table []string) *compiler.Catalog {
		switch {
		case sql.Catalog != nil:
			return sql.Catalog(table)
		case side == sqlrows.Target:
			return nil
		case dialect.SameTable(table, h.Feed.Source.Table):
			return h.Feed.Source.Pinned
		}
		for _, lookup := range h.Feed.Lookups {
			if dialect.SameTable(table, lookup.Table) {
				return lookup.Pinned
			}
		}
		return nil
	}}
}

// subject names the query in a sentence.
func (h Half) subject(sql SQL) string {
	switch {
	case sql.View != nil:
		return "view " + sql.View.Spell()
	case h.Side == sqlrows.Source:
		return "this extract"
	}
	return "this load"
}

// Unproved is a finding at the half's `deployed`.
func (h Half) Unproved(message, help string) finding.Finding {
	f := h.finding(finding.Unproved, lang.Range{}, message)
	f.Help, f.Related = help, nil
	return f
}

func (h Half) finding(code finding.Code, at lang.Range, message string) finding.Finding {
	statement := h.Spec().Range
	if deployed := h.Spec().Deployed; deployed != nil {
		statement = deployed.Range
	}
	return finding.Finding{
		Code: code, Severity: finding.Error, Feed: h.Feed.Name, Range: cmp.Or(at, statement), Message: message,
		Related: []finding.Related{{Range: statement, Message: "the spec names it here"}},
	}
}
