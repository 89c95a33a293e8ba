package compiler

import (
	"io/fs"
	"path/filepath"

	"gatec/compiler/finding"
	"gatec/lang"
)

// Deployed is the SQL that stands in for a half where a team keeps its own: a file, or a view on the half's connection.
// Its Range covers the statement.
type Deployed struct {
	lang.Range
	// File is the text of the file, which the compiler does not parse. It is nil for a view.
	File *lang.Source
	View Table
}

func (f *feedCompiler) deployed(s *lang.Deployed) *Deployed {
	deployed := &Deployed{Range: f.file.Range(s)}
	if s.View != nil {
		deployed.View = f.table(s.View)
		return deployed
	}
	path := filepath.FromSlash(s.File.Value)
	if filepath.IsAbs(path) {
		f.errorf(s.File, finding.Type, "the path of deployed SQL must be relative to this spec's folder").
			help("keep the file in the repository, so that a review sees its changes")
		return nil
	}
	path = filepath.Join(filepath.Dir(f.file.Source.Path), path)
	if info, err := fs.Stat(f.scope.fsys, filepath.ToSlash(path)); err == nil && !info.Mode().IsRegular() {
		f.errorf(s.File, finding.Undefined, "%s is not a file", path)
		return nil
	}
	data, err := ReadSpec(f.scope.fsys, path)
	if err != nil {
		f.errorf(s.File, finding.Undefined, "%v", err).help("the path is relative to this spec's folder")
		return nil
	}
	deployed.File = lang.NewSource(path, data)
	return deployed
}
