package compiler

import (
	"slices"
	"strings"

	"gatec/compiler/finding"
	"gatec/lang"
)

// renames checks each `was` of the feed, once its target and columns are known.
func (f *feedCompiler) renames() {
	feed := f.feed
	if was := f.syntax.Was; was != nil {
		feed.Was = was.Text
		if feed.Target.File != nil && strings.EqualFold(was.Text, feed.Name) {
			f.errorf(was, finding.Duplicate, "the feed's tables have this name already, as far as most engines can tell").help("choose another name")
		} else if feed.Target.File != nil {
			feed.Target.Was = Table{was.Text}
		}
	}
	for _, statement := range f.syntax.Statements {
		switch s := statement.(type) {
		case *lang.Target:
			f.renameTarget(s)
		case *lang.Columns:
			f.renameColumns(s)
		}
	}
}

func (f *feedCompiler) renameTarget(s *lang.Target) {
	if s.Was == nil || len(f.feed.Target.Table) == 0 {
		return
	}
	target, last := &f.feed.Target, len(s.Was.Parts)-1
	if target.File != nil {
		f.errorf(s.Was, finding.Syntax, "`was` follows a table, and this target is a file").help("just change the path; the feed's rows are kept under its own name")
		return
	}
	schema := target.Table[:len(target.Table)-1]
	switch {
	case last > 0 && !slices.Equal(s.Was.Parts[:last], schema):
		f.errorf(s.Was, finding.Type, "a target cannot be renamed into another schema").help("its history is in that schema's log; keep the schema, or load a new target")
	case strings.EqualFold(s.Was.Parts[last], target.Table[len(schema)]):
		f.errorf(s.Was, finding.Duplicate, "the target has this name already, as far as most engines can tell").help("remove `was`")
	default:
		target.Was = append(slices.Clone(schema), s.Was.Parts[last])
	}
}

func (f *feedCompiler) renameColumns(s *lang.Columns) {
	claimed := map[string]lang.Range{}
	for _, statement := range s.Statements {
		syntax := statement.(*lang.Column)
		column := f.columns[strings.ToLower(syntax.Name.Text)]
		if syntax.Was == nil || column == nil {
			continue
		}
		old := strings.ToLower(syntax.Was.Text)
		first, isClaimed := claimed[old]
		switch {
		case column.Private:
			f.errorf(syntax.Was, finding.Type, "a private column is not stored, so there is nothing to rename").help("remove `was`")
		case f.columns[old] != nil:
			f.errorf(syntax.Was, finding.Duplicate, "the feed still has a column %s", quote(syntax.Was.Text)).
				see(f.columns[old].Range, "it is declared here").help("to use a name again, migrate first, and then remove `was`")
		case strings.HasPrefix(old, ReservedPrefix):
			f.errorf(syntax.Was, finding.Duplicate, "names that start with %s are for gatec's own columns", quote(ReservedPrefix)).help("remove `was`")
		case isClaimed:
			f.duplicate(f.file.Range(syntax.Was), first, "`was "+lang.QuoteName(syntax.Was.Text)+"`")
		default:
			column.Was, claimed[old] = syntax.Was.Text, f.file.Range(syntax.Was)
		}
	}
}

// checkOldName refuses a feed's old name if a feed still has it, or another one had it too.
func (f *feedCompiler) checkOldName() {
	was := f.syntax.Was
	if was == nil {
		return
	}
	for _, other := range f.scope.project.Feeds {
		if other.Name == was.Text || other.Range != f.feed.Range && other.Was == was.Text {
			f.errorf(was, finding.Duplicate, "the name %s is taken", quote(was.Text)).
				see(other.Range, "by this feed").help("to use a name again, migrate first, and then remove `was`")
			return
		}
	}
}
