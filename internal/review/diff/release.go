package diff

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen"
)

// Some rows are held back on account of others. A change that stops those others lets them out.

// findReleases needs the feed's verdict, with what its parents pass on.
func (f *Feed) findReleases() {
	if f.old.Feed == nil || f.updated.Feed == nil || f.Verdict == Widens || f.Verdict == Mixed {
		return
	}
	release := func(why string) {
		f.releases, f.needsBoth = append(f.releases, Reason{text: why}), true
	}
	switch {
	case f.updated.Journal && (f.splitsKeys || f.rows == Narrows):
		release("stopping a key's newest version may let out an older one")
	case f.splitsKeys && (!hasUniqueKey(f.old.Feed) || !hasUniqueKey(f.updated.Feed)):
		release("excluding one copy of a key releases the other, and no pinned unique key rules copies out")
	}
	if f.rows == Narrows && holdsClashes(f.old.Feed) && holdsClashes(f.updated.Feed) {
		release("a row that a unique rule held may load once the rows that it clashed with do not")
	}
}

// holdsClashes reports whether a `unique` test has a say in which rows load.
func holdsClashes(feed *compiler.Feed) bool {
	return slices.ContainsFunc(feed.Rules, func(rule *compiler.Rule) bool {
		return compiler.HasTerm[*compiler.Unique](rule.Check) && (rule.Else != compiler.Flag || hasSuccessor(feed, rule))
	})
}

func hasSuccessor(feed *compiler.Feed, rule *compiler.Rule) bool {
	return slices.ContainsFunc(feed.Rules, func(other *compiler.Rule) bool { return slices.Contains(other.After, rule) })
}

// hasUniqueKey reports whether sources.lock shows that no key can come twice.
func hasUniqueKey(feed *compiler.Feed) bool {
	catalog := feed.Source.Pinned
	if catalog == nil {
		return false
	}
	dialect, err := sqlgen.Lookup(catalog.Engine)
	if err != nil {
		return false
	}
	isInKey := func(name string) bool {
		pinned, _ := catalog.Find(name)
		stored, isTyped := sqlgen.LikelyType(dialect, pinned.Type)
		return isTyped && slices.ContainsFunc(feed.Key, func(key *compiler.Column) bool {
			column, found := catalog.Find(key.From)
			return found && column == pinned && keepsApart(key, stored)
		})
	}
	return slices.ContainsFunc(catalog.UniqueKeys, func(names []string) bool { return all(names, isInKey) })
}

// keepsApart reports whether different values at the source stay different in a column. As ints, "1" and "01" do not.
func keepsApart(column *compiler.Column, stored value.Type) bool {
	kind := column.Type.Kind
	isPlain := column.Lookup == nil && column.Computed == nil && column.Format == nil
	foldsCase := column.Type.Form == value.UUID && stored.Form != value.UUID
	return isPlain && !foldsCase && kind == stored.Kind && kind != value.Timestamp && kind != value.Bool
}

// withstandsLossIn reports whether a feed holds back all that it did when the feed that fills its source loses rows.
func (f *Feed) withstandsLossIn(writer *Feed) bool {
	reader := f.updated.Feed
	keyStaysUnique := all(writer.updated.Key, func(written *compiler.Column) bool {
		return slices.ContainsFunc(reader.Key, func(key *compiler.Column) bool {
			return strings.EqualFold(key.From, written.Name) && keepsApart(key, written.Type)
		})
	})
	return keyStaysUnique && !reader.Journal && !holdsClashes(reader)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// allInKey reports whether some columns are the same in every copy of a key.
func allInKey(columns []*compiler.Column, feed *compiler.Feed) bool {
	return all(columns, func(column *compiler.Column) bool { return slices.Contains(feed.Key, column) })
}
