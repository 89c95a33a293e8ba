// Package lint proves that the two halves of each feed agree, and warns of what is probably a slip.
// Each check has a file, and reports its findings as data.
package lint

import (
	"cmp"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/parallel"
)

// Project checks some feeds of a project, and its domains and sets. It returns their findings together
// with the compiler's, in the order of the text, without those that are waived or belong to other feeds.
func Project(project *compiler.Project, feeds []*compiler.Feed, compiled []finding.Finding) []finding.Finding {
	return new(Memo).check(project, feeds, compiled, domainsOfOtherFeeds(project, feeds))
}

// Memo lints a project again and again, and checks no domain twice. The zero Memo is ready.
type Memo struct {
	lookalikes map[*compiler.Domain][]finding.Finding
}

// Project is the function Project, but reports on every domain: an editor passes only the feeds that have changed.
func (m *Memo) Project(project *compiler.Project, feeds []*compiler.Feed, compiled []finding.Finding) []finding.Finding {
	return m.check(project, feeds, compiled, nil)
}

func (m *Memo) check(
	project *compiler.Project, feeds []*compiler.Feed, compiled []finding.Finding, foreign map[*compiler.Domain]bool,
) []finding.Finding {
	lookalikes := make([][]finding.Finding, len(project.Domains))
	parallel.For(len(project.Domains), func(i int) {
		var known bool
		if lookalikes[i], known = m.lookalikes[project.Domains[i]]; !known {
			lookalikes[i] = lookalikesInDomain(project.Domains[i])
		}
	})
	m.lookalikes = make(map[*compiler.Domain][]finding.Finding, len(project.Domains))
	hasLookalikes := map[*compiler.Domain]bool{}
	for i, domain := range project.Domains {
		if m.lookalikes[domain] = lookalikes[i]; lookalikes[i] != nil {
			hasLookalikes[domain] = true
		}
	}
	byFeed := make([][]finding.Finding, len(feeds))
	parallel.For(len(feeds), func(i int) { byFeed[i] = checkFeed(feeds[i], hasLookalikes) })

	findings := slices.Concat(byFeed...)
	waived := domainsThatMayLookAlike(project)
	for i, domain := range project.Domains {
		if !waived[domain] && !foreign[domain] {
			findings = append(findings, lookalikes[i]...)
		}
	}
	if !HasErrors(compiled) {
		findings = append(findings, unusedDeclarations(project)...)
	}
	findings = append(findings, Within(project, feeds, compiled)...)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(strings.Compare(pathOf(a), pathOf(b)), a.Range.Start-b.Range.Start)
	})
	return findings
}

// domainsOfOtherFeeds returns the domains that some feed of the project uses, but none of the given ones.
func domainsOfOtherFeeds(project *compiler.Project, feeds []*compiler.Feed) map[*compiler.Domain]bool {
	if len(feeds) == len(project.Feeds) {
		return nil
	}
	foreign := map[*compiler.Domain]bool{}
	for _, feed := range project.Feeds {
		for _, column := range feed.Columns {
			foreign[column.Domain] = true
		}
	}
	for _, feed := range feeds {
		for _, column := range feed.Columns {
			delete(foreign, column.Domain)
		}
	}
	return foreign
}

// HasErrors reports whether any of the findings is an error.
func HasErrors(findings []finding.Finding) bool { return slices.ContainsFunc(findings, isError) }

// Errors returns the findings that are errors.
func Errors(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !isError(f) })
}

func isError(f finding.Finding) bool { return f.Severity == finding.Error }

func pathOf(f finding.Finding) string {
	if f.Range.Source == nil {
		return ""
	}
	return f.Range.Source.Path
}

// Within leaves out the findings that belong to the project's other feeds. It keeps the errors of a
// broken feed's ancestors, since its gates are made from theirs.
func Within(project *compiler.Project, feeds []*compiler.Feed, findings []finding.Finding) []finding.Finding {
	other := map[string]bool{}
	for _, feed := range project.Feeds {
		other[feed.Name] = true
	}
	followed := map[string]bool{}
	for _, feed := range feeds {
		delete(other, feed.Name)
		if feed.Broken && feed.Follows != nil && !followed[feed.Follows.Parent.Name] {
			for _, ancestor := range feed.Ancestors() {
				followed[ancestor.Name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		return other[f.Feed] && (!followed[f.Feed] || !isError(f))
	})
}
