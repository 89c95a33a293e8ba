// Package randfeed makes seeded random feeds for tests, with rows that try every case that their gates can tell apart.
package randfeed

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Spec is a project of one feed, f, from table s of connection src to table t of connection dst. Its key is id.
type Spec struct {
	// Exclude, Include and AllowedGaps are predicates.
	Exclude, Include, AllowedGaps []string

	columns []column
	random  *rand.Rand
}

type column struct {
	template
	nullable bool
	// values are the constants that predicates may name: for a domain column, the domain.
	values []string
}

// New returns a spec that compiles, but whose halves are unrelated, so it seldom passes lint.
func New(seed uint64) *Spec {
	s := newSpec(seed)
	for _, half := range []*[]string{&s.Exclude, &s.Include} {
		for range s.random.IntN(4) {
			*half = append(*half, s.predicate(3))
		}
	}
	if s.oneIn(4) {
		s.AllowedGaps = []string{s.predicate(1)}
	}
	return s
}

// InSync returns a spec that has no lint errors.
func InSync(seed uint64) *Spec {
	s := newSpec(seed)
	s.decide(nil, 3)
	return s
}

func newSpec(seed uint64) *Spec {
	s := &Spec{random: rand.New(rand.NewPCG(seed, 0))}
	all := templates()
	for _, i := range s.random.Perm(len(all))[:1+s.random.IntN(3)] {
		c := column{template: all[i], nullable: s.oneIn(3), values: all[i].constants}
		if c.domain != "" {
			c.values, _ = s.split(c.constants)
		}
		s.columns = append(s.columns, c)
	}
	return s
}

func (s *Spec) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func pick[T any](s *Spec, items ...T) T { return items[s.random.IntN(len(items))] }

// split deals values into two lists. The first is never empty.
func (s *Spec) split(values []string) (some, rest []string) {
	values = slices.Clone(values)
	s.random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	n := 1 + s.random.IntN(len(values))
	return values[:n:n], values[n:]
}

func list(values []string) string { return "[" + strings.Join(values, ", ") + "]" }

func (s *Spec) predicate(depth int) string {
	if depth == 0 || s.oneIn(3) {
		return s.test(pick(s, s.columns...))
	}
	if s.oneIn(4) {
		return "not (" + s.predicate(depth-1) + ")"
	}
	return "(" + s.predicate(depth-1) + pick(s, " and ", " and ", " or ") + s.predicate(depth-1) + ")"
}

func (s *Spec) test(c column) string {
	some, rest := s.split(c.values)
	tests := []string{" == " + some[0], " != " + some[0], " in " + list(some), " in " + list(rest), " not in " + list(rest), pick(s, " is null", " is not null")}
	if c.domain != "" {
		tests = append(tests, " is known")
	}
	if c.prefixes != nil {
		tests = append(tests, " starts with "+pick(s, c.prefixes...), " starts with "+pick(s, c.prefixes...))
	}
	if c.ordered {
		low := s.random.IntN(len(c.constants))
		tests = append(tests, " between "+c.constants[low]+" and "+pick(s, c.constants[low:]...))
		for _, operator := range []string{" < ", " <= ", " > ", " >= "} {
			tests = append(tests, operator+pick(s, c.constants...))
		}
	}
	if s.oneIn(40) {
		return pick(s, "true", "false")
	}
	return c.name + pick(s, tests...)
}

// decide deals the leaves of a random decision tree to the two halves.
func (s *Spec) decide(path []string, depth int) {
	if depth == 0 || len(path) > 0 && s.oneIn(4) {
		half := pick(s, &s.Exclude, &s.Include)
		*half = append(*half, strings.Join(path, " and "))
		return
	}
	c := pick(s, s.columns...)
	yes := s.test(c)
	no := "not (" + yes + ")"
	if c.domain != "" {
		no = "(" + c.name + " is known and " + no + ")"
		yes = "(" + c.name + " is known and " + yes + ")"
		if s.oneIn(2) {
			some, rest := s.split(c.values)
			if yes, no = c.name+" in "+list(some), c.name+" in "+list(rest); c.nullable {
				no = "(" + no + " or " + c.name + " is null)"
			}
		}
	}
	s.decide(append(slices.Clip(path), yes), depth-1)
	s.decide(append(slices.Clip(path), no), depth-1)
}

// Changed returns a copy with one random change to a half, to a domain or to a `?`.
func (s *Spec) Changed() *Spec {
	next := *s
	next.Exclude, next.Include, next.columns = slices.Clone(s.Exclude), slices.Clone(s.Include), slices.Clone(s.columns)
	half, c := pick(s, &next.Exclude, &next.Include), &next.columns[s.random.IntN(len(s.columns))]
	switch choice := s.random.IntN(6); {
	case choice == 0:
		c.nullable = !c.nullable
	case choice == 1 && len(c.values) < len(c.constants):
		c.values = c.constants
	case choice <= 2 || len(*half) == 0:
		*half = append(*half, s.predicate(2))
	case choice == 3:
		*half = (*half)[1:]
	case choice == 4:
		(*half)[0] = "(" + (*half)[0] + ") and " + s.predicate(1)
	default:
		next.Exclude, next.Include = next.Include, next.Exclude
	}
	return &next
}

// Rewritten returns a copy whose halves say the same in other words.
func (s *Spec) Rewritten() *Spec {
	next := *s
	for _, half := range []*[]string{&next.Exclude, &next.Include} {
		var clauses []string
		for _, clause := range slices.Backward(*half) {
			cut := s.predicate(1)
			clauses = append(clauses, fmt.Sprintf("(%s) and (%s)", cut, clause), fmt.Sprintf("not (not (%s) or (%s))", clause, cut))
		}
		*half = clauses
	}
	return &next
}

// Text returns the spec.
func (s *Spec) Text() string {
	var domains, columns, text strings.Builder
	for _, c := range s.columns {
		if c.domain != "" {
			fmt.Fprintf(&domains, "domain %s %s { %s }\n", c.typ, c.domain, strings.Join(c.values, ", "))
		}
		fmt.Fprintf(&columns, "    %s %s%s\n", c.name, c.typ, map[bool]string{true: "?"}[c.nullable])
	}
	fmt.Fprintf(&text, "connection src sqlite\nconnection dst sqlite\n%sfeed f {\n  source src: s\n  target dst: t\n", &domains)
	fmt.Fprintf(&text, "  columns {\n    id int\n%s  }\n  key id\n", &columns)
	for i, half := range [][]string{s.Exclude, s.Include} {
		fmt.Fprintf(&text, "  %s {\n", []string{"exclude", "include"}[i])
		for _, clause := range half {
			fmt.Fprintf(&text, "    when %s\n", clause)
		}
		text.WriteString("  }\n")
	}
	for _, gap := range s.AllowedGaps {
		fmt.Fprintf(&text, "  allow gap when %s because \"pending\"\n", gap)
	}
	return text.String() + "}\n"
}

// Rows returns every combination of each column's interesting values, at most about a thousand: the constants,
// their neighbours, unknown values, null and a misfit. Rows are indexed by Column.Index, and id counts from 1.
func Rows(feed *compiler.Feed) [][]value.Value {
	rows := [][]value.Value{{{}}}
	for _, column := range feed.Columns[1:] {
		var longer [][]value.Value
		for _, v := range probes(column) {
			for _, row := range rows {
				longer = append(longer, append(slices.Clip(row), v))
			}
		}
		rows = longer
	}
	for i, row := range rows {
		row[0] = value.Of(strconv.Itoa(i + 1))
	}
	return rows
}

func probes(column *compiler.Column) []value.Value {
	all := templates()
	t := all[slices.IndexFunc(all, func(t template) bool { return strings.Trim(t.name, "`") == column.Name })]
	values := []value.Value{{}}
	for _, text := range t.constants {
		if unquoted, err := strconv.Unquote(text); err == nil {
			text = unquoted
		}
		values = append(values, column.Type.Read(text))
	}
	for _, text := range t.others {
		values = append(values, column.Type.Read(text))
	}
	if t.misfit != "" {
		values = append(values, column.Type.Read(t.misfit))
	}
	return values
}
