package lsp

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/parallel"
	"gatec/internal/review/deployed"
	"gatec/lang"
	"gatec/lint"
)

// root is where a project's files are.
type root struct {
	path string
	// marked is set if the folder holds project.gate. Without one, subfolders are left alone: they may be a whole home folder.
	marked bool
}

func rootOf(path string) root {
	if strings.HasPrefix(path, unsaved) {
		return root{path: path}
	}
	if marked, found := compiler.FindRoot(compiler.Disk{}, filepath.Dir(path)); found {
		return root{marked, true}
	}
	return root{path: filepath.Dir(path)}
}

func (r root) specs() (paths []string) {
	if r.marked {
		paths, _ = compiler.ListSpecs(compiler.Disk{}, r.path)
		return paths
	}
	entries, _ := os.ReadDir(r.path)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, compiler.Extension) && name[0] != '.' {
			paths = append(paths, filepath.Join(r.path, name))
		}
	}
	return paths
}

// stamp tells whether a file on the disk has changed. It is zero for a document that is open.
type stamp struct {
	size     int64
	modified time.Time
}

type parsedFile struct {
	*lang.File
	stamp stamp
}

// project keeps what an edit leaves as it was: the other files' trees, and the findings of the feeds that do not depend on it.
type project struct {
	root  root
	files map[string]parsedFile

	// model is nil from an edit until it is next needed, and so is findings.
	model    *compiler.Project
	compiled []finding.Finding
	findings []finding.Finding
	linted   map[string]lintedFeed
	compiler compiler.Memo
	linter   lint.Memo

	// unpublished is set while the client lacks the latest findings. Published are those that it has, by path.
	unpublished bool
	published   map[string]string
}

type lintedFeed struct {
	sources  []*lang.Source
	findings []finding.Finding
}

// rescan finds the projects of the open documents, and reads what has changed on the disk.
func (s *server) rescan() {
	s.projectOf = map[string]*project{}
	documents := map[*project]map[string]string{}
	for path, text := range s.open {
		at := rootOf(path)
		i := slices.IndexFunc(s.projects, func(p *project) bool { return p.root == at })
		if i < 0 {
			i, s.projects = len(s.projects), append(s.projects, &project{root: at})
		}
		p := s.projects[i]
		s.projectOf[path] = p
		if documents[p] == nil {
			documents[p] = map[string]string{}
		}
		documents[p][path] = text
	}
	for _, p := range s.projects {
		p.scan(documents[p])
	}
	s.wake()
}

// scan leaves a project without open documents empty, which clears its findings.
func (p *project) scan(open map[string]string) {
	var paths []string
	if len(open) > 0 {
		paths = slices.DeleteFunc(p.root.specs(), func(path string) bool {
			_, isOpen := open[path]
			return isOpen
		})
	}
	read := make([]parsedFile, len(paths))
	parallel.For(len(paths), func(i int) {
		info, err := os.Stat(paths[i])
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		read[i] = p.files[paths[i]]
		if read[i].stamp != (stamp{info.Size(), info.ModTime()}) {
			read[i] = parsedFile{}
			if data, err := compiler.ReadSpec(compiler.Disk{}, paths[i]); err == nil {
				read[i] = parsedFile{compiler.Parse(paths[i], data), stamp{info.Size(), info.ModTime()}}
			}
		}
	})
	p.files, p.linted, p.model, p.findings, p.unpublished = map[string]parsedFile{}, nil, nil, nil, true
	p.compiler = compiler.Memo{} // A CSV file may have changed.
	for i, file := range read {
		if file.File != nil {
			p.files[paths[i]] = file
		}
	}
	for path, text := range open {
		p.edit(path, text)
	}
}

func (p *project) edit(path, text string) {
	p.files[path] = parsedFile{File: compiler.Parse(path, []byte(text))}
	p.model, p.findings, p.unpublished = nil, nil, true
}

func (p *project) compile() *compiler.Project {
	if p.model == nil {
		files := make([]*lang.File, 0, len(p.files))
		for _, path := range slices.Sorted(maps.Keys(p.files)) {
			files = append(files, p.files[path].File)
		}
		p.model, p.compiled = p.compiler.Compile(compiler.Disk{}, p.root.path, files)
	}
	return p.model
}

func (p *project) lint() []finding.Finding {
	if p.findings != nil {
		return p.findings
	}
	model := p.compile()
	linted := make(map[string]lintedFeed, len(model.Feeds))
	var stale []*compiler.Feed
	p.findings = []finding.Finding{}
	for _, feed := range model.Feeds {
		sources := sourcesOf(feed)
		if last := p.linted[feed.Name]; sources != nil && slices.Equal(last.sources, sources) {
			linted[feed.Name], p.findings = last, append(p.findings, last.findings...)
		} else {
			linted[feed.Name], stale = lintedFeed{sources: sources}, append(stale, feed)
		}
	}
	for _, f := range append(p.linter.Project(model, stale, nil), proveDeployed(stale)...) {
		// While there are errors, a declaration may only seem unused.
		if feed, ok := linted[f.Feed]; ok {
			linted[f.Feed] = lintedFeed{feed.sources, append(feed.findings, f)}
		} else if f.Code == finding.Unused && len(p.compiled) > 0 {
			continue
		}
		p.findings = append(p.findings, f)
	}
	p.linted, p.findings = linted, append(p.findings, p.compiled...)
	return p.findings
}

// proveDeployed shows each finding in the file of SQL, and again in the spec, as that is what is open.
func proveDeployed(feeds []*compiler.Feed) []finding.Finding {
	findings := deployed.Files(feeds)
	for _, f := range findings {
		if len(f.Related) > 0 {
			f.Range, f.Related = f.Related[0].Range, []finding.Related{{Range: f.Range, Message: "in the deployed SQL"}}
			findings = append(findings, f)
		}
	}
	return findings
}

// sourcesOf returns the texts on which a feed's findings depend, or nil if it is broken.
func sourcesOf(feed *compiler.Feed) []*lang.Source {
	if feed.Broken {
		return nil
	}
	sources := []*lang.Source{
		feed.Range.Source, feed.Exclude.Source, feed.Include.Source,
		feed.Source.Connection.Source, feed.Target.Connection.Source,
	}
	for _, column := range feed.Columns {
		if column.Domain != nil {
			sources = append(sources, column.Domain.Source)
		}
	}
	addSet := func(p compiler.Predicate) {
		if in, ok := p.(*compiler.In); ok && in.Set != nil {
			sources = append(sources, in.Set.Source)
		}
	}
	for _, clause := range slices.Concat(feed.Exclude.Clauses, feed.Include.Clauses, feed.AllowedGaps) {
		compiler.Walk(clause.When, addSet)
	}
	for _, rule := range feed.Rules {
		compiler.Walk(rule.Check, addSet)
	}
	return sources
}
