package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/prove"
	"gatec/lang"
)

// checkGap finds known rows that neither half matches and no `allow gap` covers.
func checkGap(p *pass) {
	const mostGaps = 20
	gap := p.space.Not(p.space.Or(p.exclude.rows, p.include.rows, p.space.Matching(p.feed.AllowedGaps)))
	regions, rest := p.space.Cover(gap, p.known, mostGaps)
	for _, region := range regions {
		where := compiler.Format(region.Where())
		f := finding.Finding{
			Range: p.include.Range, Where: where, Example: region.Example(),
			Message: fmt.Sprintf("feed %s neither excludes nor includes %s", lang.QuoteName(p.feed.Name), rowsWhere(where)),
			Help:    fmt.Sprintf("add `when %s` to one half, or let the rows wait in the trap with `allow gap when … because \"…\"`", shorten(where)),
			Fixes:   []finding.Fix{p.addToHalf(p.include, region.Where()), p.addToHalf(p.exclude, region.Where())},
		}
		if where == "true" {
			f.Message = fmt.Sprintf("feed %s neither excludes nor includes any row", lang.QuoteName(p.feed.Name))
		}
		advice := ""
		if len(regions) == 1 {
			advice = p.undecidedValues(region)
		}
		if p.exclude.Range != p.feed.Range {
			f.Related = append(f.Related, finding.Related{Range: p.exclude.Range, Message: "this half does not match them either"})
		}
		if column, listed := region.Lead(); column != nil {
			f.Related = append(f.Related, finding.Related{Range: listed.Range, Message: "the value is known from here"})
			advice = cmp.Or(advice, p.newValue(column, listed.Text))
		}
		f.Help = advice + f.Help
		p.report(f)
	}
	if p.note(rest) == prove.Found {
		p.noteMore()
	}
}

// newValue offers `gatec decide` for a value that no clause names. For any other, that would undo what the clauses say of it.
func (p *pass) newValue(column *compiler.Column, text string) string {
	isNamed := false
	for _, c := range p.feed.Clauses() {
		compiler.Walk(c.When, func(term compiler.Predicate) {
			in, isList := term.(*compiler.In)
			isNamed = isNamed || isList && in.Column == column && slices.ContainsFunc(in.Values, func(l compiler.Literal) bool { return l.Text == text })
		})
		if isNamed {
			return ""
		}
	}
	// What may be pasted into a shell holds only what every shell leaves alone.
	word := func(text, otherwise string) string {
		if text == "" || text == "null" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			return otherwise
		}
		return text
	}
	return fmt.Sprintf("run `gatec decide %s %s=%s include`, or `exclude`; or ", word(p.feed.Name, "FEED"), word(column.Name, "COL"), word(text, "VALUE"))
}

// undecidedValues lists the values that a feed says nothing about, where the predicate of its one gap does not.
func (p *pass) undecidedValues(gap prove.Region) string {
	const mostListed = 50
	where := gap.Where()
	if _, isConstant := where.(*compiler.Constant); !isConstant && !compiler.HasTerm[*compiler.IsKnown](where) {
		return ""
	}
	for _, column := range p.space.DomainColumns() {
		var values []string
		undecided, answer := p.space.ValuesOnlyIn(gap.Rows(), p.known, column)
		p.note(answer)
		for _, v := range undecided {
			values = append(values, shorten(compiler.FormatValue(column.Type, v)))
		}
		if more := len(values) - mostListed; more > 0 {
			values = append(values[:mostListed], fmt.Sprintf("and %d more", more))
		}
		if len(values) > 0 {
			return fmt.Sprintf("decide on %s with `gatec decide %s %s=VALUE… include|exclude`; or ",
				strings.Join(values, ", "), lang.QuoteName(p.feed.Name), lang.QuoteName(column.Name))
		}
	}
	return ""
}
