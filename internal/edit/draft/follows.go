package draft

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/lang"
)

// parent is a feed that another could follow.
type parent struct {
	feed string
	// key has the source's names.
	key []string
	// steps counts the feeds that must follow another before this one is gated.
	steps int
}

// offerFollows works outwards from the gated tables, so that no offer leads in a circle through tables without a gate.
func (d *Draft) offerFollows() {
	parents := d.gatedParents()
	for steps, grew := 0, true; grew; steps++ {
		grew = false
		for _, t := range d.tables {
			relation := d.relation(t.source.Table)
			known, isKnown := parents[relation]
			if isKnown && (known.steps > 0 || steps > 0) {
				continue
			}
			t.offers = d.offersFor(t, parents, steps)
			if t.offers != nil && !isKnown {
				parents[relation], grew = t.asParent(steps+1), true
			}
		}
	}
}

func (d *Draft) gatedParents() map[connector.Relation]parent {
	parents := map[connector.Relation]parent{}
	for _, feed := range d.project.feeds {
		isGated := feed.Follows != nil || len(feed.Exclude.Clauses) > 0 ||
			slices.ContainsFunc(feed.Columns, func(c *compiler.Column) bool { return c.Domain != nil })
		sharesConnections := feed.Source.Connection.Name == d.project.source && feed.Target.Connection.Name == d.project.target
		if isGated && sharesConnections && feed.Target.File == nil {
			existing := parent{feed: feed.Name}
			for _, c := range feed.Key {
				existing.key = append(existing.key, c.From)
			}
			parents[d.relation(feed.Source.Table)] = existing
		}
	}
	for _, t := range d.tables {
		if len(t.gates) > 0 {
			parents[d.relation(t.source.Table)] = t.asParent(0)
		}
	}
	return parents
}

func (t *table) asParent(steps int) parent {
	p := parent{feed: t.feed, steps: steps}
	for _, c := range t.key {
		p.key = append(p.key, c.From)
	}
	return p
}

func (d *Draft) offersFor(t *table, parents map[connector.Relation]parent, steps int) (offers []string) {
	relationOf := func(r connector.Relation) connector.Relation { return d.relation(compiler.Table{r.Schema, r.Name}) }
	own := d.relation(t.source.Table)
	for _, key := range d.layout.ForeignKeys {
		p, isKnown := parents[relationOf(key.Parent)]
		if !isKnown || p.steps != steps || relationOf(key.Child) != own || relationOf(key.Parent) == own {
			continue
		}
		on := t.columnsFor(key, p.key)
		offer := fmt.Sprintf("follows %s on %s", lang.QuoteName(p.feed), namesOf(on))
		if p.steps > 0 {
			offer += "  # once that feed follows its own parent"
		}
		if on != nil && !slices.Contains(offers, offer) {
			offers = append(offers, offer)
		}
	}
	return offers
}

// columnsFor returns a foreign key's columns in the order of the parent's key, or nil if it leads to other columns.
func (t *table) columnsFor(key connector.ForeignKey, parentKey []string) (on []*column) {
	if len(key.Columns) != len(parentKey) {
		return nil
	}
	for i, name := range parentKey {
		at := slices.IndexFunc(key.ParentColumns, func(other string) bool { return strings.EqualFold(name, other) })
		if key.ParentColumns[i] == "" {
			at = i
		}
		if at < 0 || t.find(key.Columns[at]) == nil {
			return nil
		}
		on = append(on, t.find(key.Columns[at]))
	}
	return on
}
