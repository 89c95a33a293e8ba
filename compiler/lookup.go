package compiler

import (
	"maps"
	"slices"
	"strings"

	"gatec/compiler/finding"
	"gatec/lang"
)

// declareLookups checks a feed's lookups, which may stand in any order.
func (f *feedCompiler) declareLookups() {
	var statements []*lang.Lookup
	var lookups []*Lookup
	var folded map[string]*Lookup
	for _, statement := range f.syntax.Statements {
		s, isLookup := statement.(*lang.Lookup)
		if !isLookup {
			continue
		}
		if folded == nil {
			folded, f.lookups = map[string]*Lookup{}, map[string]*Lookup{}
		}
		lookup := &Lookup{Range: f.file.Range(s.Name), Name: s.Name.Text, Table: f.table(&s.Table)}
		f.lookups[lookup.Name] = lookup
		if first := folded[strings.ToLower(lookup.Name)]; first != nil {
			f.clash(lookup.Range, first.Range, "lookup", "most engines cannot tell them apart")
			continue
		}
		folded[strings.ToLower(lookup.Name)] = lookup
		statements, lookups = append(statements, s), append(lookups, lookup)
	}
	if lookups == nil {
		return
	}
	for i, s := range statements {
		for _, join := range s.On.Items {
			f.join(lookups[i], join)
		}
	}
	f.feed.Lookups = inOrder(lookups, (*Lookup).Needs, f.lookupCycle)
}

// Needs returns the other lookups that the lookup joins on.
func (l *Lookup) Needs() (needs []*Lookup) {
	for _, join := range l.On {
		if join.From != nil && !slices.Contains(needs, join.From) {
			needs = append(needs, join.From)
		}
	}
	return needs
}

func (f *feedCompiler) join(lookup *Lookup, s lang.Join) {
	isOwn := func(side lang.Reference) bool { return side.Lookup != nil && side.Lookup.Text == lookup.Name }
	from, own := s.Left, s.Right
	if isOwn(from) {
		from, own = own, from
	}
	if isOwn(from) || !isOwn(own) {
		f.errorf(s, finding.Type, "just one side of this `==` has to be a column of lookup %s", quote(lookup.Name)).
			help("write it like `%s == %s.id`", lang.QuoteName(s.Left.Column.Text), lang.QuoteName(lookup.Name))
		return
	}
	join := Join{Range: f.file.Range(s), FromColumn: from.Column.Text, Column: own.Column.Text}
	if from.Lookup != nil {
		join.From = f.lookup(*from.Lookup)
	}
	lookup.On = append(lookup.On, join)
}

// lookup resolves a name. If it returns nil, the feed is broken and the cause has been reported.
func (f *feedCompiler) lookup(name lang.Name) *Lookup {
	if lookup := f.lookups[name.Text]; lookup != nil {
		return lookup
	}
	f.feed.Broken = true
	if !f.syntax.Damaged || !f.file.Skipped[name.Text] {
		f.errorf(name, finding.Undefined, "feed %s has no lookup %s", quote(f.feed.Name), quote(name.Text)).
			help("add `lookup %[1]s: TABLE on COLUMN == %[1]s.id`; a column of the feed's own table has no prefix",
				lang.QuoteName(name.Text)).
			suggest(name.Text, maps.Keys(f.lookups), lang.QuoteName)
	}
	return nil
}

func (f *feedCompiler) lookupCycle(cycle []*Lookup) {
	path := describeCycle(cycle, " needs ", func(lookup *Lookup) string { return lookup.Name })
	p := f.errorAt(cycle[0].Range, finding.RuleCycle, "lookup %s joins on itself: %s", quote(cycle[0].Name), path).
		help("join one of them on a column of the feed's own table")
	for _, lookup := range cycle[1:min(len(cycle), maxPerList)] {
		p.see(lookup.Range, "this lookup is part of the cycle")
	}
}
