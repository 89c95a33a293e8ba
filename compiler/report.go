package compiler

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"gatec/compiler/finding"
	"gatec/lang"
)

// maxSuggestions bounds the search for near names, each of which looks at every candidate.
const maxSuggestions = 100

// problem is a finding whose suggestion has yet to be looked for.
type problem struct {
	finding.Finding
	misspelt   string
	candidates iter.Seq[string]
	spell      func(string) string
}

// reporter collects the problems of one declaration. Each goroutine has its own.
type reporter struct {
	// file is where the nodes at hand stand.
	file     *lang.File
	problems []*problem
}

func (r *reporter) errorAt(at lang.Range, code finding.Code, format string, args ...any) *problem {
	p := &problem{Finding: finding.Finding{Code: code, Severity: finding.Error, Range: at, Message: fmt.Sprintf(format, args...)}}
	r.problems = append(r.problems, p)
	return p
}

func (r *reporter) errorf(node lang.Node, code finding.Code, format string, args ...any) *problem {
	return r.errorAt(r.file.Range(node), code, format, args...)
}

func (r *reporter) duplicate(at, first lang.Range, what string) *problem {
	return r.errorAt(at, finding.Duplicate, "%s stands twice", what).see(first, "it first stands here").help("remove one of the two")
}

func (p *problem) help(format string, args ...any) *problem {
	p.Help = fmt.Sprintf(format, args...)
	return p
}

func (p *problem) see(at lang.Range, message string) *problem {
	p.Related = append(p.Related, finding.Related{Range: at, Message: message})
	return p
}

// write offers text in place of what the problem covers.
func (p *problem) write(text string) *problem {
	p.Fixes = append(p.Fixes, finding.Fix{Title: "Write " + text, Edits: []finding.Edit{{Range: p.Range, Text: text}}})
	return p.help("write `%s`", text)
}

// suggest offers the nearest of the candidates, if one is near, in place of the help.
func (p *problem) suggest(misspelt string, candidates iter.Seq[string], spell func(string) string) *problem {
	p.misspelt, p.candidates, p.spell = misspelt, candidates, spell
	return p
}

// finish sorts the problems and looks for their suggestions.
func finish(problems []*problem) []finding.Finding {
	slices.SortStableFunc(problems, func(a, b *problem) int {
		return cmp.Or(strings.Compare(a.Range.Source.Path, b.Range.Source.Path), a.Range.Start-b.Range.Start)
	})
	var findings []finding.Finding
	searches := 0
	for _, p := range problems {
		if p.candidates != nil && searches < maxSuggestions {
			searches++
			if nearest, ok := lang.Nearest(p.misspelt, p.candidates); ok && nearest != p.misspelt {
				spelt := p.spell(nearest)
				if p.write(spelt); spelt[0] != '"' {
					spelt = quote(nearest)
				}
				p.help("did you mean %s?", spelt)
			}
		}
		findings = append(findings, p.Finding)
	}
	return findings
}

// quote sets a name off in a message.
func quote(name string) string { return "`" + name + "`" }

// excerpt keeps a message short whatever the spec holds.
func excerpt(text string) string {
	const longest = 80
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}
