package diff

import (
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/lang"
)

// inherit passes on the changes in the feeds that this one follows or looks into.
func (f *Feed) inherit(byName map[string]*Feed, done map[*Feed]bool) {
	if done[f] || f.old.Feed == nil || f.updated.Feed == nil {
		return
	}
	done[f] = true
	for _, parent := range parentsOf(f.updated.Feed) {
		byName[parent.Name].inherit(byName, done)
	}
	if follows := f.updated.Follows; follows != nil && followsOf(f.old) == followsOf(f.updated) {
		f.inheritOutcomes(byName[follows.Parent.Name])
	}
	for _, rule := range f.updated.Rules {
		for _, other := range feedsReadBy(rule) {
			f.inheritMatches(rule, byName[other.Name])
		}
	}
}

func followsOf(v version) string {
	if v.Follows == nil {
		return ""
	}
	return lang.QuoteName(v.Follows.Parent.Name) + " on " + names(v.Follows.On)
}

func (f *Feed) compareFollows() {
	change := Change{Subject: "follows", Effect: Mixed, Old: followsOf(f.old), New: followsOf(f.updated)}
	switch {
	case change.Old == change.New:
		return
	case change.Old == "":
		change.Effect, f.Retire, f.Trap, f.retiresExcluded = Narrows, true, true, true
	case change.New == "":
		change.Effect, f.Backfill = Widens, true
	}
	f.noteForBoth(change)
}

// inheritOutcomes moves a child's rows with their parents.
func (f *Feed) inheritOutcomes(parent *Feed) {
	if parent.excludesMore {
		f.excludesMore = true
		f.splitsKeys = f.splitsKeys || !allInKey(f.updated.Follows.On, f.updated.Feed)
	}
	effect := parent.rows
	if names(parent.old.Key) != names(parent.updated.Key) {
		effect = Mixed
	}
	if effect == Equivalent {
		return
	}
	f.note(Change{Subject: "follows " + parent.Name, Effect: effect, Note: parent.rowChanges()})
	f.rows = f.rows.with(effect)
	f.needsBoth = f.needsBoth || parent.needsBoth
	f.Backfill, f.Retire = f.Backfill || parent.Backfill && effect != Narrows, f.Retire || parent.Retire
	// The children of a quarantined row wait in the trap.
	f.Trap = f.Trap || parent.Trap || parent.Quarantine
	f.retiresExcluded = f.retiresExcluded || parent.retiresExcluded
}

// rowChanges tells a child's reviewer what becomes of its parents.
func (f *Feed) rowChanges() string {
	const mostShown = 3
	if len(f.Moves) == 0 {
		return "its rows change with their parents"
	}
	var moves []string
	for _, move := range f.Moves[:min(len(f.Moves), mostShown)] {
		moves = append(moves, fmt.Sprintf("%s: %s -> %s", move.rows(), move.From, move.To))
	}
	return strings.Join(moves, "; ") + textIf(len(f.Moves) > mostShown || f.MoreMoves, "; and more")
}

func feedsReadBy(rule *compiler.Rule) (feeds []*compiler.Feed) {
	compiler.Walk(rule.Check, func(term compiler.Predicate) {
		if exists, ok := term.(*compiler.Exists); ok {
			feeds = append(feeds, exists.Feed)
		}
	})
	return feeds
}

// inheritMatches notes that more rows in the feed that `exists` reads let more rows through here.
func (f *Feed) inheritMatches(rule *compiler.Rule, other *Feed) {
	effect := other.rows
	if effect == Equivalent || effect == Neutral {
		return
	}
	// Under a `not`, or for a rule that others come after, the effect may be the opposite.
	mayReverse := hasSuccessor(f.updated.Feed, rule)
	compiler.Walk(rule.Check, func(term compiler.Predicate) {
		if not, ok := term.(*compiler.Not); ok && compiler.HasTerm[*compiler.Exists](not.Term) {
			mayReverse = true
		}
	})
	if mayReverse {
		effect = Mixed
	}
	f.note(Change{Subject: "rule " + rule.Name, Effect: effect, Note: "it reads feed " + other.Name + ", whose rows change"})
}
