package draft

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler/value"
	"gatec/internal/render"
)

// domain is the known values of one gate or of several.
type domain struct {
	name   string
	of     value.Type
	values map[string]bool
	// columns are the names of the columns that have it, in the project or the draft.
	columns []string
	// tables are the draft's that use it.
	tables []*table
	// exists is set for one of the project's. It stays as it is, since a new value would need a decision in every feed.
	exists bool
}

// shareDomains gives gates that hold the same kind of thing one domain, so that a value is spelled in one place.
func (d *Draft) shareDomains() {
	d.domains = d.project.domains()
	for _, t := range d.tables {
		for _, c := range t.gates {
			at := slices.IndexFunc(d.domains, func(shared *domain) bool { return shared.suits(c, len(d.request.Gates) > 0) })
			if at < 0 {
				at = len(d.domains)
				d.domains = append(d.domains, &domain{name: d.nameDomain(t, c), of: c.drafted, values: map[string]bool{}})
			}
			d.domains[at].add(t, c)
		}
	}
}

// nameDomain tells one table's status from another's by the table's name.
func (d *Draft) nameDomain(t *table, c *column) string {
	name := domainName(c.Name)
	if d.project.taken[strings.ToLower(name)] {
		name = domainName(t.feed + " " + c.Name)
		if strings.EqualFold(t.feed, c.Name) {
			name = domainName(c.Name + " value")
		}
	}
	return unused(name, d.project.taken)
}

// suits goes by names and values together: an order's status is not a user's, and most sets of ints overlap.
func (shared *domain) suits(c *column, isChosenByName bool) bool {
	if shared.of != c.drafted {
		return false
	}
	common := 0
	for _, v := range c.values {
		if shared.values[v] {
			common++
		}
	}
	hasName := slices.ContainsFunc(shared.columns, func(name string) bool {
		return strings.EqualFold(domainName(name), domainName(c.Name))
	})
	hasNoun := slices.ContainsFunc(shared.columns, func(name string) bool { return lastWord(name) == lastWord(c.Name) })
	overlaps := common > 0 && 2*common >= min(len(c.values), len(shared.values))
	return hasName && (common > 0 || isChosenByName) || hasNoun && overlaps && c.drafted.Kind == value.String
}

func (shared *domain) add(t *table, c *column) {
	c.domain, shared.columns = shared, append(shared.columns, c.Name)
	if !slices.Contains(shared.tables, t) {
		shared.tables = append(shared.tables, t)
	}
	var unknown []string
	for _, v := range c.values {
		if !shared.exists {
			shared.values[v] = true
		} else if !shared.values[v] {
			unknown = append(unknown, render.Value(c.drafted, value.Of(v)))
		}
	}
	if unknown != nil {
		t.leftOut = append(t.leftOut, fmt.Sprintf(
			"the values of %s that domain %s lacks, whose rows are trapped until they are decided: %s",
			c.Name, shared.name, strings.Join(unknown, ", ")))
	}
}
