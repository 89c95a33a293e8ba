package report

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/internal/ops/held"
	"gatec/internal/review/drift"
)

// undecided is the state of a row that neither half matches, where drift has no word for it.
const undecided drift.State = "undecided"

// fate is the states that the rows with some value can be in. Which one a row is in depends on its other columns.
type fate []drift.State

type valueFate struct {
	value value.Value
	fate  fate
}

// columnFates is what the gates do with each value of a column.
type columnFates struct {
	column *compiler.Column
	// isTested is false for a domain column that no clause looks at.
	isTested bool
	// named has the values of the domain, and the constants of the clauses.
	named []valueFate
	// prefixes and other cover the values that are not named. The longest prefix counts.
	prefixes []valueFate
	other    fate
}

// fatesOf judges the columns that the gates look at. It gives none for halves that are too complex to prove.
func fatesOf(spec *compiler.Feed) (all []columnFates) {
	alone := []*compiler.Feed{spec}
	known := map[string][]drift.Value{}
	for _, column := range drift.Between(alone, alone).Feeds[0].Columns {
		known[column.Name] = column.Values
	}
	space, columns := prove.NewSpace(spec), held.GateColumns(spec)
	outcomes := space.Outcomes(spec, spec)
	predicates := prove.Predicates(slices.Concat(spec.Clauses(), spec.AllowedGaps))
	tested := prove.Columns(predicates...)
	for _, column := range columns {
		fates := columnFates{column: column, isTested: slices.Contains(tested, column)}
		for _, v := range known[column.Name] {
			fates.named = append(fates.named, valueFate{v.Value.Value, v.States})
		}
		// The other columns hold known values. This one holds any but those of its domain, which drift has judged.
		var within []*prove.Rows
		for _, c := range columns {
			if c == column && c.Domain != nil {
				within = append(within, space.Not(space.Or(space.KnownIn(c), space.Null(c))))
			} else {
				within = append(within, space.KnownIn(c))
			}
		}
		constants, prefixes := constantsOf(column, predicates)
		samples, proved := sampleFates(space, outcomes, space.And(within...), column)
		if !proved {
			return nil
		}
		fates.addSamples(samples, constants, prefixes)
		all = append(all, fates)
	}
	return all
}

// sampleFates has a value for each set of values that no clause tells apart.
func sampleFates(space *prove.Space, outcomes map[compiler.Outcome]*prove.Rows, within *prove.Rows,
	column *compiler.Column,
) (samples map[value.Value]fate, proved bool) {
	states := map[compiler.Outcome]drift.State{
		compiler.Trapped: undecided, compiler.Excluded: drift.Excluded, compiler.Included: drift.Included,
	}
	samples = map[value.Value]fate{}
	for _, outcome := range slices.Sorted(maps.Keys(states)) {
		values, answer := space.Values(space.And(within, outcomes[outcome]), column)
		if answer == prove.Unknown {
			return nil, false
		}
		for _, v := range values {
			samples[v] = append(samples[v], states[outcome])
		}
	}
	return samples, true
}

// constantsOf returns what predicates compare a column with, in the order of the text.
func constantsOf(column *compiler.Column, predicates []compiler.Predicate) (constants []value.Value, prefixes []string) {
	for _, p := range predicates {
		compiler.Walk(p, func(term compiler.Predicate) {
			if in, ok := term.(*compiler.In); ok && in.Column == column {
				for _, literal := range in.Values {
					constants = append(constants, value.Of(literal.Text))
				}
			}
			if prefix, ok := term.(*compiler.Prefix); ok && prefix.Column == column {
				prefixes = append(prefixes, prefix.Text)
			}
		})
	}
	return constants, prefixes
}

func (c *columnFates) addSamples(samples map[value.Value]fate, constants []value.Value, prefixes []string) {
	for _, v := range append(constants, value.Value{}) {
		if fate, isLeft := samples[v]; isLeft {
			c.named = append(c.named, valueFate{v, fate})
			delete(samples, v)
		}
	}
	slices.Sort(prefixes)
	prefixes = slices.Compact(prefixes)
	byPrefix := map[string]fate{}
	for v, fate := range samples {
		prefix := v.Text
		for _, isPrefix := slices.BinarySearch(prefixes, prefix); prefix != "" && !isPrefix; {
			prefix = prefix[:len(prefix)-1]
			_, isPrefix = slices.BinarySearch(prefixes, prefix)
		}
		byPrefix[prefix] = slices.Compact(slices.Sorted(slices.Values(append(byPrefix[prefix], fate...))))
	}
	for _, prefix := range prefixes {
		if fate := byPrefix[prefix]; prefix != "" && fate != nil {
			c.prefixes = append(c.prefixes, valueFate{value.Of(prefix), fate})
		}
	}
	c.other = byPrefix[""]
}

// row is a row of a grid, without its values.
func (f fate) row() gridRow {
	row := gridRow{Exclude: drift.ShareOf(f, drift.Excluded), Include: drift.ShareOf(f, drift.Included)}
	for _, state := range f {
		row.Outcomes = append(row.Outcomes, outcome(state))
	}
	return row
}

func outcome(state drift.State) badge {
	switch state {
	case drift.Included:
		return badge{"included", "Included"}
	case drift.Excluded:
		return badge{"excluded", "Excluded"}
	case drift.Pending:
		return badge{"trap", "Awaits a decision"}
	case undecided:
		return badge{"trap", "Trapped until decided"}
	case drift.Gap:
		return badge{"fault", "Gap: trapped"}
	default:
		return badge{"fault", "Overlap: lost"}
	}
}

// verdict says what a feed does with a value, for the search. A value passes if it gets through without being chosen.
func (f fate) verdict(isChosen bool) badge {
	if !isChosen && slices.Contains(f, drift.Included) {
		return badge{"included", "Passes"}
	}
	var verbs []string
	for _, state := range f {
		verb := "traps"
		switch state {
		case drift.Included:
			verb = "includes"
		case drift.Excluded, drift.Overlap:
			verb = "excludes"
		}
		if !slices.Contains(verbs, verb) {
			verbs = append(verbs, verb)
		}
	}
	if len(verbs) == 1 {
		return badge{outcome(f[0]).Class, capital(verbs[0])}
	}
	return badge{"mixed", capital(strings.Join(verbs, " or ")) + ", row by row"}
}

func capital(words string) string {
	_, width := utf8.DecodeRuneInString(words)
	return strings.ToUpper(words[:width]) + words[width:]
}
