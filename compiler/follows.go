package compiler

import (
	"strings"

	"gatec/compiler/finding"
	"gatec/compiler/value"
	"gatec/lang"
)

// Ancestors returns the feed that this one follows, then the one that that follows, and so on.
func (f *Feed) Ancestors() (ancestors []*Feed) {
	// A feed in a cycle is broken, but it is still asked.
	seen := map[*Feed]bool{f: true}
	for f.Follows != nil && !seen[f.Follows.Parent] {
		f = f.Follows.Parent
		seen[f], ancestors = true, append(ancestors, f)
	}
	return ancestors
}

// follows checks what it can without the parent's key, which may not be compiled yet.
func (f *feedCompiler) follows(s *lang.Follows) {
	on := f.columnList(s.Columns.Items, "`follows`", value.Float)
	parent := f.scope.feedsByName[s.Parent.Text]
	if parent == nil {
		undefined(f, "feed", s.Parent, f.scope.feedsByName, "`follows` names the feed that holds each row's parent")
		return
	}
	f.feed.Follows = &Follows{Range: f.file.Range(s), Parent: parent.feed, On: on}
	f.feed.Broken = f.feed.Broken || len(on) < len(s.Columns.Items)
	for _, side := range []struct {
		verb        string
		here, there *Connection
		at          lang.Range
	}{
		{"reads from", f.feed.Source.Connection, parent.feed.Source.Connection, parent.feed.Source.Range},
		{"loads into", f.feed.Target.Connection, parent.feed.Target.Connection, parent.feed.Target.Range},
	} {
		if side.here != nil && side.there != nil && side.here != side.there {
			f.errorf(s.Parent, finding.Type, "feed %s %s connection %s, and this one %s %s",
				quote(s.Parent.Text), side.verb, quote(side.there.Name), side.verb, quote(side.here.Name)).
				see(side.at, "the parent's is named here").
				help("each gate joins a row to its parent, so both feeds need the same source and target connections")
		}
	}
}

// implyInclude gives a feed that follows the include half that it omits: all that it does not exclude.
// So the target's gate still holds if the source's is lost.
func (f *feedCompiler) implyInclude() {
	if f.feed.Follows == nil || f.has("include") {
		return
	}
	at := f.feed.Follows.Range
	var when Predicate = &Constant{at, true}
	if clauses := f.feed.Exclude.Clauses; len(clauses) > 0 {
		excluded := &Or{Range: at}
		for _, clause := range clauses {
			excluded.Terms = append(excluded.Terms, clause.When)
		}
		when = &Not{at, excluded}
	}
	f.feed.Include.Clauses, f.feed.Include.Implied = []Clause{{Range: at, When: when}}, true
}

// checkParents goes from parents to children, since a child's gates hold those of its parent and break with them.
func (c *compilation) checkParents() {
	var children []*Feed
	for _, f := range c.feeds {
		if f.feed.Follows != nil {
			children = append(children, f.feed)
		}
	}
	for _, feed := range RunOrder(children) {
		child, parent := c.feedsByName[feed.Name], c.feedsByName[feed.Follows.Parent.Name]
		if parent.isBroken() {
			feed.Broken = true
		} else if !child.isBroken() {
			child.checkParentKey()
		}
	}
}

func (f *feedCompiler) isBroken() bool { return f.feed.Broken || len(f.problems) > 0 }

func (f *feedCompiler) checkParentKey() {
	follows := f.feed.Follows
	parent := follows.Parent
	if parent.IsKeyless() {
		f.errorAt(follows.Range, finding.Type, "feed %s has `key none`, so no row can name a parent in it", quote(parent.Name)).
			see(parent.Range, "the parent is declared here").help("name the parent's key")
		return
	}
	if len(follows.On) != len(parent.Key) {
		var names []string
		for name := range namesOf(parent.Key) {
			names = append(names, lang.QuoteName(name))
		}
		f.errorAt(follows.Range, finding.Type, "these columns do not match the key of feed %s, which is %s",
			quote(parent.Name), quote(excerpt(strings.Join(names, ", ")))).
			see(parent.Range, "the parent is declared here").
			help("name one column for each of that key's, in the same order")
		return
	}
	for i, column := range follows.On {
		key := parent.Key[i]
		switch {
		case !column.Type.Joins(key.Type):
			f.errorAt(follows.Range, finding.Type, "%s, and in feed %s key %s",
				describe(column), quote(parent.Name), describe(key)).
				see(key.Range, "the parent's key is declared here").help("give both columns one type")
		case column.IsHashed() || key.IsHashed():
			f.errorAt(follows.Range, finding.Type, "`follows` cannot join on a hashed column").
				help("%s; join on a key that is not hashed", whyHashIsLate)
		}
	}
}
