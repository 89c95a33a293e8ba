package compiler

import (
	"slices"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

// A feed with `key none` has one more column, which the source computes and which is its key: a digest of the row,
// and its number among equal rows. So an edit is a delete and an insert, and all else works as with any key.

// NoKey is the word in `key none`.
const NoKey = "none"

// IdentityColumn names that column.
const IdentityColumn = ReservedPrefix + "identity"

// identityFunction takes the columns that leave the source as they are read. No spec can call it.
const identityFunction Function = "identity"

// IsIdentity reports whether the column is the hidden key of a feed with `key none`.
func (c *Column) IsIdentity() bool { return c.Name == IdentityColumn }

// IsKeyless reports whether the feed has `key none`.
func (f *Feed) IsKeyless() bool { return len(f.Key) > 0 && f.Key[0].IsIdentity() }

// Visible returns the columns that the spec declares and that leave the source.
func (f *Feed) Visible() []*Column {
	return slices.DeleteFunc(slices.Clone(f.Columns), (*Column).IsIdentity)
}

// Naming returns the columns by which people know a row: its key, or all of them if it has none.
func (f *Feed) Naming() []*Column {
	if f.IsKeyless() {
		return f.Visible()
	}
	return f.Key
}

// key lets a column that is named none be a key.
func (f *feedCompiler) key(s *lang.Key) {
	names := s.Columns.Items
	if column := f.columns[NoKey]; len(names) > 1 || names[0].Text != NoKey || column != nil && column.Name == NoKey {
		f.feed.Key = f.columnList(names, "a key", value.Float)
	} else {
		f.feed.Key = []*Column{f.addIdentity(f.file.Range(names[0]))}
	}
}

func (f *feedCompiler) addIdentity(at lang.Range) *Column {
	feed := f.feed
	call := &Call{Range: at, Function: identityFunction}
	for _, c := range feed.Columns {
		if c.From != "" {
			call.Arguments = append(call.Arguments, &ColumnValue{Range: at, Column: c})
		}
	}
	identity := &Column{Range: at, Name: IdentityColumn, Index: len(feed.Columns), Computed: call}
	feed.Columns, feed.Computed = append(feed.Columns, identity), append(feed.Computed, identity)
	for _, c := range feed.Private {
		c.Index++
	}
	return identity
}

// checkKeyless refuses what must know that two rows are versions of one.
func (f *feedCompiler) checkKeyless() {
	if !f.feed.IsKeyless() {
		return
	}
	refuse := func(keyword, what, why string) {
		f.errorAt(f.stated[keyword], finding.Type, "%s needs a key, and this feed has `key none`", quote(what)).
			see(f.stated["key"], "it is declared here").help("%s; name the key's columns, or remove this statement", why)
	}
	if f.has("incremental") {
		refuse("incremental", "incremental", "without one, only a whole read shows which rows have changed")
	}
	if f.has("journal") {
		refuse("journal", "journal", "without one, a row has no versions")
	}
	const bothVersions = "without one, an edited row would stay beside its new version"
	if deletes := f.feed.Deletes; deletes.Mode == IgnoreDeletes {
		refuse("deletes", "deletes ignore", bothVersions)
	} else if deletes.Of != nil {
		refuse("deletes", "within", bothVersions)
	}
}
