package diff

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/lang"
	"gatec/sqlgen"
)

// newNames gives, by their old name, the feeds that `was` renames.
func newNames(old, updated *compiler.Project) map[string]string {
	names := map[string]string{}
	for _, feed := range updated.Feeds {
		if feed.Was != "" && !slices.ContainsFunc(old.Feeds, func(other *compiler.Feed) bool { return other.Name == feed.Name }) {
			names[feed.Was] = feed.Name
		}
	}
	return names
}

// renamesTarget reports whether the new version takes over the old one's tables under another name.
func (f *Feed) renamesTarget() bool {
	old, updated := f.old.Target, f.updated.Target
	return updated.Was != nil && place(old.Connection, old.Table) == place(updated.Connection, updated.Was)
}

// compareStored finds what `run` will refuse until `migrate` has run. A `was` brings stored rows or values along,
// so one that does not name what the old version had may bring any.
func (f *Feed) compareStored() {
	old, updated := f.old, f.updated
	const unknown = "it takes over whatever is stored under that name"
	if old.Name != updated.Name {
		f.noteForBoth(Change{Subject: "feed", Effect: Neutral, Old: lang.QuoteName(old.Name), New: lang.QuoteName(updated.Name), Note: "renamed"})
	} else if updated.Was != "" && updated.Was != old.Was {
		f.noteForBoth(Change{Subject: "feed", Effect: Mixed, New: "was " + lang.QuoteName(updated.Was), Note: unknown})
		f.Migrate = true
	}
	if was := updated.Target.Was; was != nil && !f.renamesTarget() && !slices.Equal(was, old.Target.Was) {
		f.noteForBoth(Change{Subject: "target", Effect: Mixed, New: "was " + was.Spell(), Note: unknown})
		f.Migrate = true
	}
	stored := map[string]*compiler.Column{}
	for _, column := range old.Columns {
		stored[column.Name] = column
	}
	isOther := old.Name != updated.Name || f.renamesTarget()
	keptKey := make([]*compiler.Column, len(updated.Key))
	for _, column := range updated.Columns {
		before := stored[column.Name]
		if column.Was != "" && (before == nil || before.Was != column.Was) {
			isOther = true
			if before != nil || stored[column.Was] == nil || !f.joins.sameOrigin(stored[column.Was], column) {
				f.noteForBoth(Change{Subject: "column " + column.Name, Effect: Mixed, New: "was " + lang.QuoteName(column.Was), Note: unknown})
			}
			before = stored[column.Was]
		}
		place := slices.Index(updated.Key, column)
		if place >= 0 {
			keptKey[place] = before
		}
		isOther = isOther || before != nil && before.Type != column.Type && (place >= 0 || !sqlgen.Holds(column.Type, before.Type))
	}
	if !slices.Equal(keptKey, old.Key) {
		// Rows that were quarantined as duplicates may load, and others may become duplicates.
		f.noteForBoth(Change{Subject: "key", Effect: Mixed, Old: names(old.Key), New: names(updated.Key)})
		isOther = true
	}
	f.Migrate = f.Migrate || isOther && f.keepsTables()
}

func (f *Feed) keepsTables() bool {
	old, updated := f.old.Target, f.updated.Target
	return f.renamesTarget() || place(old.Connection, old.Table) == place(updated.Connection, updated.Table)
}

func indexesOf(v version) string {
	var texts []string
	for _, index := range v.Indexes {
		texts = append(texts, names(index))
	}
	slices.Sort(texts)
	return strings.Join(texts, "; ")
}

// schemasOf spells the mappings that bear on some tables.
func schemasOf(connection *compiler.Connection, tables ...compiler.Table) string {
	var texts []string
	for _, mapping := range connection.Schemas {
		if slices.ContainsFunc(tables, func(t compiler.Table) bool { return len(t) > 1 && t[len(t)-2] == mapping.Name }) {
			texts = append(texts, "schema "+lang.QuoteString(mapping.Name)+" from "+lang.QuoteString(mapping.Variable))
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

// sourceSchemas covers the lookups and parents too.
func sourceSchemas(v version) string {
	var tables []compiler.Table
	for _, feed := range append(v.Ancestors(), v.Feed) {
		tables = append(tables, feed.Source.Table)
		for _, lookup := range feed.Lookups {
			tables = append(tables, lookup.Table)
		}
	}
	return schemasOf(v.Source.Connection, tables...)
}
