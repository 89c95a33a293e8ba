package diff

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/lang"
)

// joins numbers the lookups of both versions of a feed. Those that find the same rows share a number, whatever their names.
type joins map[*compiler.Lookup]int

func numberJoins(versions ...*compiler.Feed) joins {
	numbers, byMeaning := joins{}, map[string]int{}
	for _, feed := range versions {
		for _, lookup := range feed.Lookups {
			var terms []string
			for _, join := range lookup.On {
				terms = append(terms, fmt.Sprintf("%d %q %q", numbers[join.From], join.FromColumn, join.Column))
			}
			slices.Sort(terms)
			meaning := fmt.Sprintf("%q %q", lookup.Table, terms)
			if byMeaning[meaning] == 0 {
				byMeaning[meaning] = len(byMeaning) + 1 // Zero is the feed's own table.
			}
			numbers[lookup] = byMeaning[meaning]
		}
	}
	return numbers
}

// sameOrigin reports whether two columns get their values in the same way.
func (j joins) sameOrigin(old, updated *compiler.Column) bool {
	if old.Computed != nil || updated.Computed != nil {
		return old.Origin() == updated.Origin()
	}
	return j[old.Lookup] == j[updated.Lookup] && old.From == updated.From && formatOf(old) == formatOf(updated)
}

// compareLookups counts even a lookup that no column reads, since a row with two matches is quarantined.
func (f *Feed) compareLookups() {
	onlyIn := func(these, those []*compiler.Lookup) []*compiler.Lookup {
		return slices.DeleteFunc(slices.Clone(these), func(lookup *compiler.Lookup) bool {
			return slices.ContainsFunc(those, func(other *compiler.Lookup) bool { return f.joins[other] == f.joins[lookup] })
		})
	}
	gone := onlyIn(f.old.Lookups, f.updated.Lookups)
	for _, lookup := range onlyIn(f.updated.Lookups, f.old.Lookups) {
		change := Change{Subject: "lookup " + lookup.Name, Effect: Mixed, New: lookupText(lookup)}
		if i := slices.IndexFunc(gone, func(old *compiler.Lookup) bool { return old.Name == lookup.Name }); i >= 0 {
			change.Old = lookupText(gone[i])
			gone = slices.Delete(gone, i, i+1)
		}
		if change.Old == change.New {
			change.Old, change.New, change.Note = "", "", "it joins on a lookup that changes"
		}
		f.noteForBoth(change)
	}
	for _, lookup := range gone {
		f.noteForBoth(Change{Subject: "lookup " + lookup.Name, Effect: Mixed, Old: lookupText(lookup)})
	}
}

func lookupText(lookup *compiler.Lookup) string {
	var terms []string
	for _, join := range lookup.On {
		from := lang.QuoteName(join.FromColumn)
		if join.From != nil {
			from = lang.QuoteName(join.From.Name) + "." + from
		}
		terms = append(terms, from+" == "+lang.QuoteName(lookup.Name)+"."+lang.QuoteName(join.Column))
	}
	return lookup.Table.Spell() + " on " + strings.Join(terms, " and ")
}

// comparePrivate leaves a column that gains or loses `private` to compareColumns.
func (f *Feed) comparePrivate() {
	for _, column := range f.updated.Private {
		switch old := declaredAs(f.old.Feed, column.Name); {
		case old == nil:
			f.noteForBoth(columnChange(nil, column, Neutral))
		case !f.readsAlike(old, column):
			f.noteForBoth(columnChange(old, column, Mixed))
		}
	}
	for _, old := range f.old.Private {
		if declaredAs(f.updated.Feed, old.Name) == nil {
			f.noteForBoth(columnChange(old, nil, Neutral))
		}
	}
}

// readsAlike reports whether two versions of a column give an expression the same values.
func (f *Feed) readsAlike(old, updated *compiler.Column) bool {
	return f.joins.sameOrigin(old, updated) && old.Type == updated.Type && old.Nullable == updated.Nullable
}

func declaredAs(feed *compiler.Feed, name string) *compiler.Column {
	i := slices.IndexFunc(feed.Private, func(column *compiler.Column) bool { return column.Name == name })
	if i < 0 {
		return feed.Column(name)
	}
	return feed.Private[i]
}

// comparePinned counts what the feed reads of sources.lock, because built SQL and approvals both rest on that.
func (f *Feed) comparePinned() {
	report := func(table compiler.Table, old, updated *compiler.Catalog) {
		var details []string
		switch {
		case old == nil && updated == nil:
		case old == nil:
			details = []string{"now pinned"}
		case updated == nil:
			details = []string{"no longer pinned"}
		default:
			read := slices.Concat(namesRead(f.old.Feed, table), namesRead(f.updated.Feed, table))
			details = catalogChanges(narrowedTo(*old, read), narrowedTo(*updated, read))
		}
		if details != nil {
			f.noteForBoth(Change{Subject: "table " + table.Spell(), Effect: Neutral, Note: strings.Join(details, "; ")})
		}
	}
	if place(f.old.Source.Connection, f.old.Source.Table) == place(f.updated.Source.Connection, f.updated.Source.Table) {
		report(f.updated.Source.Table, f.old.Source.Pinned, f.updated.Source.Pinned)
	}
	for _, lookup := range f.updated.Lookups {
		if i := slices.IndexFunc(f.old.Lookups, func(old *compiler.Lookup) bool { return f.joins[old] == f.joins[lookup] }); i >= 0 {
			report(lookup.Table, f.old.Lookups[i].Pinned, lookup.Pinned)
		}
	}
}

func namesRead(feed *compiler.Feed, table compiler.Table) (names []string) {
	for _, read := range feed.SourceColumns() {
		if slices.Equal(read.Table, table) {
			names = append(names, read.Name)
		}
	}
	return names
}

func narrowedTo(catalog compiler.Catalog, names []string) compiler.Catalog {
	isRead := map[string]bool{}
	for _, name := range names {
		column, found := catalog.Find(name)
		isRead[column.Name] = found
	}
	catalog.Columns = slices.DeleteFunc(slices.Clone(catalog.Columns), func(c compiler.CatalogColumn) bool { return !isRead[c.Name] })
	return catalog
}
