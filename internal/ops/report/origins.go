package report

import (
	"strings"

	"gatec/compiler"
	"gatec/internal/ops/held"
	"gatec/internal/render"
)

// origin says where something of a feed comes from, if that is not simply its source's table.
type origin struct{ Name, Is string }

func originsOf(spec *compiler.Feed) (origins []origin) {
	add := func(name, is string) { origins = append(origins, origin{render.Brief(name), render.Brief(is)}) }
	for _, lookup := range spec.Lookups {
		var joins []string
		for _, join := range lookup.On {
			from := join.FromColumn
			if join.From != nil {
				from = join.From.Name + "." + from
			}
			joins = append(joins, join.Column+" is "+from)
		}
		add(lookup.Name, "the row of "+lookup.Table.Spell()+" whose "+strings.Join(joins, " and whose "))
	}
	for _, c := range spec.Visible() {
		if is := held.Origin(c); is != "" {
			add(c.Name, is)
		}
	}
	for _, c := range spec.Private {
		add(c.Name, "private: it is read at the source, and never leaves it")
	}
	return origins
}

// parent is the feed that another follows.
type parent struct{ Name, On string }

func parentOf(spec *compiler.Feed) *parent {
	if spec.Follows == nil {
		return nil
	}
	var names []string
	for _, c := range spec.Follows.On {
		names = append(names, c.Name)
	}
	return &parent{render.Brief(spec.Follows.Parent.Name), render.Brief(strings.Join(names, ", "))}
}
