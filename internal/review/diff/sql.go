package diff

import (
	"slices"

	"gatec/sqlgen"
)

// FileDiff is the change to one generated file.
type FileDiff struct {
	File string      `json:"file"`
	Side sqlgen.Side `json:"side"`
	// Diff is in the unified format.
	Diff string `json:"diff"`
}

func (f *Feed) compareSQL() {
	if f.old.Feed == nil || f.updated.Feed == nil || f.Verdict == Equivalent {
		return
	}
	old, oldOK := generated(f.old)
	updated, updatedOK := generated(f.updated)
	if !oldOK || !updatedOK {
		f.Changes = append(f.Changes, Change{Subject: "SQL", Effect: Neutral, Note: "not compared, as lint reports a version as unsupported"})
		f.mustDeploy(sqlgen.SourceSide)
		f.mustDeploy(sqlgen.TargetSide)
		return
	}
	textIn := func(files []sqlgen.File, name string) string {
		if at := slices.IndexFunc(files, func(file sqlgen.File) bool { return file.Name == name }); at >= 0 {
			return files[at].Text
		}
		return ""
	}
	for i, file := range slices.Concat(updated, old) {
		before, after := textIn(old, file.Name), textIn(updated, file.Name)
		if before != after && (i < len(updated) || after == "") {
			f.mustDeploy(file.Side)
			f.SQL = append(f.SQL, FileDiff{file.Name, file.Side, unified(f.Name+"/"+file.Name, before, after)})
		}
	}
}

func generated(v version) ([]sqlgen.File, bool) {
	source, target, err := sqlgen.Dialects(v.Feed)
	if err != nil || len(sqlgen.Check(v.Feed))+len(sqlgen.HashedColumns(v.Feed)) > 0 {
		return nil, false
	}
	return sqlgen.Files(v.Feed, source, target), true
}
