package decide

import (
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
	"gatec/lang"
)

// subject is what a step is about: some values of a column, or else its null. It names the column, as each step has a new model.
type subject struct {
	column string
	texts  []string
	null   bool
}

func (s subject) with(texts []string) subject { return subject{column: s.column, texts: texts} }

func (s subject) values() []value.Value {
	if s.null {
		return []value.Value{{}}
	}
	values := make([]value.Value, len(s.texts))
	for i, text := range s.texts {
		values[i] = value.Of(text)
	}
	return values
}

// test matches the subject's rows in a feed.
func (s subject) test(feed *compiler.Feed) compiler.Predicate {
	if s.null {
		return &compiler.IsNull{Column: feed.Column(s.column)}
	}
	in := &compiler.In{Column: feed.Column(s.column)}
	for _, text := range s.texts {
		in.Values = append(in.Values, compiler.Literal{Text: text})
	}
	return in
}

func (s subject) where(feed *compiler.Feed) string    { return compiler.Format(s.test(feed)) }
func (s subject) whereNot(feed *compiler.Feed) string { return compiler.Format(not(s.test(feed))) }

// listedIn returns those of the subject's values that a test lists, and the others.
func (s subject) listedIn(in *compiler.In) (listed, others []string) {
	for _, text := range s.texts {
		if slices.ContainsFunc(in.Values, func(l compiler.Literal) bool { return l.Text == text }) {
			listed = append(listed, text)
		} else {
			others = append(others, text)
		}
	}
	return listed, others
}

func not(p compiler.Predicate) compiler.Predicate        { return &compiler.Not{Term: p} }
func and(terms ...compiler.Predicate) compiler.Predicate { return &compiler.And{Terms: terms} }
func or(terms ...compiler.Predicate) compiler.Predicate  { return &compiler.Or{Terms: terms} }

func anyClause(clauses []compiler.Clause) compiler.Predicate { return or(prove.Predicates(clauses)...) }

func conjuncts(p compiler.Predicate) (terms []compiler.Predicate) {
	all, ok := p.(*compiler.And)
	if !ok {
		return []compiler.Predicate{p}
	}
	for _, term := range all.Terms {
		terms = append(terms, conjuncts(term)...)
	}
	return terms
}

// listTest is one of the tests that a clause joins by `and`: a list that a column is in, or is not in.
type listTest struct {
	*compiler.In
	clause  compiler.Clause
	term    compiler.Predicate
	negated bool
	// rest is the clause's other tests.
	rest []compiler.Predicate
}

// listTests returns those tests of a clause that list values of the subject's column.
func (s subject) listTests(clause compiler.Clause) (tests []listTest) {
	terms := conjuncts(clause.When)
	for i, term := range terms {
		test := listTest{clause: clause, term: term}
		if negation, ok := term.(*compiler.Not); ok {
			term, test.negated = negation.Term, true
		}
		test.In, _ = term.(*compiler.In)
		if test.In != nil && test.Column.Name == s.column && !s.null {
			test.rest = slices.Concat(terms[:i], terms[i+1:])
			tests = append(tests, test)
		}
	}
	return tests
}

func spell(t value.Type, texts []string) []string {
	constants := make([]string, len(texts))
	for i, text := range texts {
		constants[i] = compiler.Spell(t, text)
	}
	return constants
}

// add lists more values. It returns nil if the list is not the test's own to change.
func (t listTest) add(texts []string) []lang.Edit {
	switch {
	case t.Set != nil && t.Set.Uses == 1:
		return lang.AddItems(t.Set.List, spell(t.Column.Type, texts))
	case t.Set != nil:
		return nil
	case strings.HasSuffix(t.Text(), "]"):
		return lang.AddItems(t.Range, spell(t.Column.Type, texts))
	case len(lang.Tokens(t.term.Span().Text())) != len(t.term.Span().Tokens()):
		return nil // There is a comment within.
	}
	all := subject{column: t.Column.Name, texts: append([]string{t.Values[0].Text}, texts...)}
	longer := all.test(&compiler.Feed{Columns: []*compiler.Column{t.Column}})
	if t.negated {
		longer = not(longer)
	}
	return []lang.Edit{{Range: t.term.Span(), Text: compiler.Format(longer)}}
}

// remove takes out some of the listed values. A `not in` that has none left goes too. It returns nil if that cannot be done.
func (t listTest) remove(texts []string) []lang.Edit {
	at := t.term.Span()
	switch {
	case t.Set != nil || len(texts) == 0:
		return nil
	case len(texts) < len(t.Values):
		return lang.RemoveItems(t.Range, func(token lang.Token) bool {
			return slices.Contains(texts, t.Column.Type.Read(token.Value()).Text)
		})
	case !t.negated:
		return nil
	}
	return withoutTerm(at, t.clause)
}

// withoutTerm takes a test, and the `and` before it, out of a clause.
func withoutTerm(term lang.Range, clause compiler.Clause) []lang.Edit {
	before, _ := term.Around(clause.Range)
	if before.Text != "and" {
		return nil
	}
	return []lang.Edit{lang.Remove(lang.Range{Source: term.Source, Start: before.Start, End: term.End})}
}

// require adds a test to a clause.
func require(clause compiler.Clause, test string) []lang.Edit {
	at := clause.When.Span()
	switch clause.When.(type) {
	case *compiler.Constant:
		return []lang.Edit{{Range: at, Text: test}}
	case *compiler.Or:
		return []lang.Edit{at.Source.Insert(at.Start, "("), at.Source.Insert(at.End, ") and "+test)}
	}
	return []lang.Edit{at.Source.Insert(at.End, " and "+test)}
}
