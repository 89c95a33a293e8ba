package sqlgen

import (
	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

var (
	stringType    = value.Type{Kind: value.String}
	intType       = value.Type{Kind: value.Int}
	boolType      = value.Type{Kind: value.Bool}
	timestampType = value.Type{Kind: value.Timestamp}
)

// row turns predicates into SQL about one row of some table.
//
// Negations are pushed down to single tests, and each negated test is true on null. So a condition is
// never wrongly true, and where it is null the predicate is false, which is how WHERE and WHEN treat it.
type row struct {
	d Dialect
	// value is a column's typed value, null also for a misfit.
	value func(*compiler.Column) string
	// raw is null only when the column is.
	raw func(*compiler.Column) string
	// lookup answers Unique and Exists, and is never null.
	lookup func(compiler.Predicate) string
}

func (r row) holds(p compiler.Predicate) string { return r.condition(p, false) }

func (r row) fails(p compiler.Predicate) string { return r.condition(p, true) }

func (r row) grouping(columns []*compiler.Column) []string {
	return join(each(columns, func(c *compiler.Column) []string { return r.d.grouping(c.Type, r.value(c)) })...)
}

func (r row) condition(p compiler.Predicate, negated bool) string {
	switch p := p.(type) {
	case *compiler.Constant:
		return boolean(p.Value != negated)
	case *compiler.Not:
		return r.condition(p.Term, !negated)
	case *compiler.And:
		return r.junction(p.Terms, negated, !negated)
	case *compiler.Or:
		return r.junction(p.Terms, negated, negated)
	case *compiler.In:
		return r.among(p.Column, p.Values, negated)
	case *compiler.IsNull:
		if negated {
			return notNull(r.raw(p.Column))
		}
		return r.d.lacks(p.Column.Type, r.raw(p.Column))
	case *compiler.IsKnown:
		return r.condition(prove.ExpandKnown(p), negated)
	}
	if negated {
		return not(definite(r.test(p)))
	}
	return r.test(p)
}

func (r row) junction(terms []compiler.Predicate, negated, needsAll bool) string {
	conditions := each(terms, func(term compiler.Predicate) string { return r.condition(term, negated) })
	if needsAll {
		return and(conditions...)
	}
	return or(conditions...)
}

func (r row) among(column *compiler.Column, values []compiler.Literal, negated bool) string {
	literals := each(values, func(l compiler.Literal) string { return r.d.literal(column.Type, l.Text) })
	typed := r.value(column)
	switch {
	case len(literals) == 0:
		return boolean(negated)
	case len(literals) == 1 && negated:
		return or(isNull(typed), typed+" <> "+literals[0])
	case len(literals) == 1:
		return typed + " = " + literals[0]
	case negated:
		return or(isNull(typed), in(typed+" NOT", literals))
	default:
		return in(typed, literals)
	}
}

func (r row) test(p compiler.Predicate) string {
	switch p := p.(type) {
	case *compiler.Interval:
		return r.interval(p)
	case *compiler.Prefix:
		return r.d.like(r.value(p.Column), matchPattern(compiler.StartsWith, p.Text))
	case *compiler.Match:
		return r.d.like(r.operand(p.Subject), matchPattern(p.Kind, p.Pattern))
	case *compiler.Comparison:
		return r.comparison(p)
	case *compiler.Missing:
		if isExact(p.Subject) {
			return r.d.tolerate(r.fraction(p.Subject).missing())
		}
		return isNull(r.operand(p.Subject))
	default:
		return r.lookup(p)
	}
}

func (r row) interval(p *compiler.Interval) string {
	typed := r.value(p.Column)
	bound := func(b *compiler.Bound, operator string) string {
		if b == nil {
			return always
		}
		if !b.Open {
			operator += "="
		}
		return r.d.compare(p.Column.Type, typed, operator, r.d.literal(p.Column.Type, b.Text))
	}
	if p.Low == nil && p.High == nil {
		return notNull(typed)
	}
	return and(bound(p.Low, ">"), bound(p.High, "<"))
}

func matchPattern(kind compiler.MatchKind, text string) []patternPart {
	switch plain := (patternPart{plain: text}); kind {
	case compiler.StartsWith:
		return []patternPart{plain, anyText}
	case compiler.EndsWith:
		return []patternPart{anyText, plain}
	case compiler.Contains:
		return []patternPart{anyText, plain, anyText}
	default:
		return parseLike(text)
	}
}
