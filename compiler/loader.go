package compiler

import (
	"io/fs"
	"sync"

	"gatec/compiler/finding"
	"gatec/lang"
)

// Loader loads versions of one project, and parses each file that they share only once. It is safe for concurrent use.
type Loader struct{ parsed sync.Map }

// Load is LoadFS.
func (l *Loader) Load(fsys fs.FS, path string) (*Project, []finding.Finding, error) {
	return load(fsys, path, func(path string, data []byte) *lang.File {
		parse, _ := l.parsed.LoadOrStore([2]string{path, string(data)}, sync.OnceValue(func() *lang.File { return Parse(path, data) }))
		return parse.(func() *lang.File)()
	})
}
