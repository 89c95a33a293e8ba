package lint

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

func lookalikesInDomain(domain *compiler.Domain) []finding.Finding {
	if domain.Type.Kind != value.String {
		return nil
	}
	return lookalikes(domain.Values)
}

// checkLookalikeConstants does for columns with no domain what is done once for each domain.
func checkLookalikeConstants(p *pass) {
	listed := map[*compiler.Column][]compiler.Literal{}
	p.eachDomainlessList(func(in *compiler.In) { listed[in.Column] = append(listed[in.Column], in.Values...) })
	for _, column := range p.feed.Columns {
		for _, f := range lookalikes(listed[column]) {
			p.report(f)
		}
	}
}

// lookalikes finds values that differ only in case, spaces or Unicode form.
func lookalikes(literals []compiler.Literal) (findings []finding.Finding) {
	if !mayLookAlike(literals) {
		return nil
	}
	first, reported := make(map[string]int, len(literals)), map[string]bool{}
	for i, literal := range literals {
		key := string(appendSkeleton(nil, literal.Text))
		at, seen := first[key]
		if !seen {
			first[key] = i
		}
		if !seen || literals[at].Text == literal.Text || reported[literal.Text] || len(findings) == mostFindings {
			continue
		}
		reported[literal.Text] = true
		this, other, difference := lang.QuoteString(literal.Text), lang.QuoteString(literals[at].Text), "letter case or spaces"
		if norm.NFKC.String(literal.Text) == norm.NFKC.String(literals[at].Text) {
			this, other, difference = fmt.Sprintf("%+q", literal.Text), fmt.Sprintf("%+q", literals[at].Text), "Unicode form"
		}
		findings = append(findings, finding.Finding{
			Code: finding.LookalikeValue, Severity: finding.Warning, Range: literal.Range,
			Message: fmt.Sprintf("%s differs from %s only in %s, but gates treat them as two values", shorten(this), shorten(other), difference),
			Related: []finding.Related{{Range: literals[at].Range, Message: "the other value"}},
			Help:    "remove one, or if the source has both, add `allow \"lookalike-value\" because \"…\"` to a feed that uses them",
		})
	}
	return findings
}

// mayLookAlike is a quick test, by hashes, that is false for nearly every list without lookalikes.
func mayLookAlike(literals []compiler.Literal) bool {
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(literals))
	skeleton := make([]byte, 0, 64)
	for i, literal := range literals {
		skeleton = appendSkeleton(skeleton[:0], literal.Text)
		hashes[i] = maphash.Bytes(seed, skeleton)
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(literals)
}

// appendSkeleton adds what is left of a text without its case, spaces and Unicode form.
func appendSkeleton(skeleton []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		text = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))
	}
	for _, r := range text {
		if !unicode.IsSpace(r) && (r < utf8.RuneSelf || !unicode.Is(unicode.Cf, r)) {
			skeleton = utf8.AppendRune(skeleton, unicode.ToLower(r))
		}
	}
	return skeleton
}

// domainsThatMayLookAlike returns the domains of the feeds that waive the warning.
func domainsThatMayLookAlike(project *compiler.Project) map[*compiler.Domain]bool {
	waived := map[*compiler.Domain]bool{}
	for _, feed := range project.Feeds {
		if waives(feed, finding.LookalikeValue) {
			for _, column := range feed.Columns {
				waived[column.Domain] = true
			}
		}
	}
	return waived
}
