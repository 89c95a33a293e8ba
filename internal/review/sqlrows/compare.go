package sqlrows

import (
	"math"
	"math/big"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/review/sqlread"
	"gatec/lang"
)

const (
	hasFormat  = "a test of a column that has a `format`"
	otherTypes = "a comparison of different types"
	asTextToo  = "a time that may be compared as text"
	inSomeZone = "a time whose meaning depends on a time zone"
)

func mirrored(operator string) string {
	switch {
	case operator == "<>" || operator == "=":
		return operator
	case operator[0] == '<':
		return ">" + operator[1:]
	}
	return "<" + operator[1:]
}

func (t *translator) compare(at lang.Range, operator string, left, right []branch) truth {
	return t.pairs(at, left, right, func(a, b branch) truth {
		var result truth
		var why string
		switch {
		case !comparesAlikeAsText(a, b) || !comparesAlikeAsText(b, a):
			why = asTextToo
		case a.column != nil && b.column != nil:
			why = "a comparison of two columns"
		case a.column != nil:
			result, why = t.compareColumn(a, operator, b)
		case b.column != nil:
			result, why = t.compareColumn(b, mirrored(operator), a)
		default:
			result, why = t.compareConstants(a, operator, b)
		}
		if why != "" {
			return t.unreadTest(at, why, a.column, b.column)
		}
		return result
	})
}

// comparesAlikeAsText is false if it matters whether a time has been turned into text. Dates sort as their text does.
func comparesAlikeAsText(a, b branch) bool {
	return !a.maySpell || a.kind() == value.Date && b.constant != nil && len(b.constant.text) == len(time.DateOnly)
}

func holds(order int, operator string) bool {
	return order == 0 && strings.Contains(operator, "=") || order < 0 && operator[0] == '<' ||
		order > 0 && strings.Contains(operator, ">")
}

func (t *translator) compareConstants(a branch, operator string, b branch) (result truth, whyNot string) {
	x, y := a.constant, b.constant
	if converted, ok := t.coerce(x, y.kind); ok {
		x = converted
	} else if y, ok = t.coerce(y, x.kind); !ok {
		return result, otherTypes
	}
	order := strings.Compare(x.text, y.text)
	switch {
	case x.kind == value.Decimal:
		p, isNumber := parseNumber(x.text)
		q, isOtherNumber := parseNumber(y.text)
		if !isNumber || !isOtherNumber {
			return result, otherTypes
		}
		order = p.Cmp(q)
	case x.isInstant != y.isInstant:
		return result, inSomeZone
	case x.kind.IsTime():
		p, _ := value.ParseTime(x.text)
		q, _ := value.ParseTime(y.text)
		order = p.Compare(q)
	case x.kind == value.String && order != 0:
		if operator != "=" && operator != "<>" {
			return result, "an order of strings"
		}
		rules, isKnown := t.collation(a, b)
		if !isKnown && loosest.fold(x.text) == loosest.fold(y.text) {
			return result, unknownCollation
		}
		order = strings.Compare(rules.fold(x.text), rules.fold(y.text))
	}
	return twoValued(constantly(holds(order, operator))), ""
}

// untestable says why a column's values are not those that the query sees, if they are not.
func (t *translator) untestable(b branch) string {
	kind := b.column.Type.Kind
	stored, isStored := storedType(t.Dialect, b.stored)
	switch {
	case b.column.Format != nil && t.Side == Source:
		return hasFormat
	case kind == value.Float || kind == value.Bytes || isStored && stored.Kind == value.Float:
		return "a test of a float or of bytes"
	case kind.IsTime() && t.Side == Source && t.model.Feed.Source.Zone != nil && !isZoned(t.Dialect, b.stored):
		return inSomeZone
	case isStored && b.column.Computed == nil && (stored.Kind == value.String) != (kind == value.String) && !t.Dialect.TimesAreText:
		return "a test of a column that is stored as " + b.stored.Type + " and declared as " + b.column.Type.String()
	}
	return ""
}

func (t *translator) compareColumn(subject branch, operator string, other branch) (result truth, whyNot string) {
	if why := t.untestable(subject); why != "" {
		return result, why
	}
	column, c := subject.column, other.constant
	isEquality := operator == "=" || operator == "<>"
	if subject.through == asText {
		if !isEquality || c.kind != value.String || (value.Type{Kind: value.Int}).Read(c.text) != value.Of(c.text) {
			return result, "a number that is compared as text"
		}
		subject.through, c = "", &constant{kind: value.Decimal, text: c.text}
	}
	if subject.kind() == value.Bool {
		return t.compareBool(column, operator, other)
	}
	c, ok := t.coerce(c, subject.kind())
	switch {
	case !ok:
		return result, otherTypes
	case c.kind == value.String && !isEquality:
		return result, "an order of strings"
	case c.kind == value.String:
		result, whyNot = t.matchText(subject, other, c.text, false, true)
		return result.notIf(operator == "<>"), whyNot
	case c.kind.IsTime():
		return t.compareTime(subject, operator, c)
	}
	number, isNumber := parseNumber(c.text)
	switch {
	case !isNumber:
		return result, otherTypes
	case subject.through == sqlread.Year:
		return t.compareYear(column, operator, number)
	}
	return t.compareNumber(column, operator, number), ""
}

// compareBool tries both of the column's values.
func (t *translator) compareBool(column *compiler.Column, operator string, other branch) (result truth, whyNot string) {
	result = isUnknown
	for _, text := range []string{"true", "false"} {
		outcome, why := t.compareConstants(branch{constant: &constant{kind: value.Bool, text: text}}, operator, other)
		if why != "" {
			return result, why
		}
		has := oneOf(column, text)
		result = truth{anyOf(result.yes, allOf(has, outcome.yes)), anyOf(result.no, allOf(has, outcome.no))}
	}
	return result, ""
}

func oneOf(column *compiler.Column, texts ...string) *Condition {
	if len(texts) == 0 {
		return never
	}
	test := &compiler.In{Column: column, Values: make([]compiler.Literal, len(texts))}
	for i, text := range texts {
		test.Values[i].Text = text
	}
	return leaf(test)
}

// where is a test that is true for some of a column's values, and false for the others.
func (t *translator) where(column *compiler.Column, yes *Condition) truth {
	return truth{yes, allOf(yes.Not(), t.isNull(column).Not())}
}

// compareTo tests a column against one of its own values.
func (t *translator) compareTo(column *compiler.Column, operator, text string) truth {
	if operator == "=" || operator == "<>" {
		return t.where(column, oneOf(column, text)).notIf(operator == "<>")
	}
	isStrict := len(operator) == 1
	below := leaf(&compiler.Interval{Column: column, High: &compiler.Bound{Text: text, Open: isStrict == (operator[0] == '<')}})
	above := leaf(&compiler.Interval{Column: column, Low: &compiler.Bound{Text: text, Open: isStrict != (operator[0] == '<')}})
	return truth{below, above}.notIf(operator[0] == '>')
}

// compareBetween tests a column against a constant that lies between one of its values and the next.
func (t *translator) compareBetween(column *compiler.Column, operator, floor string) truth {
	switch operator {
	case "=", "<>":
		return t.where(column, never).notIf(operator == "<>")
	case "<", "<=":
		return t.compareTo(column, "<=", floor)
	}
	return t.compareTo(column, ">", floor)
}

func (t *translator) compareNumber(column *compiler.Column, operator string, number *big.Rat) truth {
	power := func(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
	least, most := big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64)
	if column.Type.Kind == value.Decimal {
		most.Sub(power(column.Type.Precision), big.NewInt(1))
		least.Neg(most)
	}
	// Count in units of the column's last digit.
	unit := power(column.Type.Scale)
	floor, rest := new(big.Int).DivMod(new(big.Int).Mul(number.Num(), unit), number.Denom(), new(big.Int))
	switch {
	case floor.Cmp(least) < 0:
		return t.where(column, never).notIf(holds(1, operator))
	case floor.Cmp(most) > 0:
		return t.where(column, never).notIf(holds(-1, operator))
	}
	text := new(big.Rat).SetFrac(floor, unit).FloatString(column.Type.Scale)
	if rest.Sign() != 0 {
		return t.compareBetween(column, operator, text)
	}
	return t.compareTo(column, operator, text)
}

func (t *translator) compareTime(subject branch, operator string, c *constant) (result truth, whyNot string) {
	column := subject.column
	if c.isInstant != isZoned(t.Dialect, subject.stored) && (subject.stored.Type != "" || !t.Dialect.KeepsCase) {
		return result, inSomeZone
	}
	moment, _ := value.ParseTime(c.text)
	day := moment.Truncate(24 * time.Hour)
	switch {
	case t.Dialect.TimesAreText && (c.kind != value.Date || subject.kind() != value.Date && operator != "<" && operator != ">="):
		return result, asTextToo
	case subject.through == asDay && !day.Equal(moment):
		return result, otherTypes
	case subject.through == asDay:
		return t.comparePeriod(column, operator, day, day.AddDate(0, 0, 1))
	case column.Type.Kind == value.Timestamp:
		return t.compareTo(column, operator, value.FormatTime(moment)), ""
	case c.isInstant:
		return result, inSomeZone
	case !day.Equal(moment):
		return t.compareBetween(column, operator, day.Format(time.DateOnly)), ""
	}
	return t.compareTo(column, operator, day.Format(time.DateOnly)), ""
}

const lastYear = 9999

func (t *translator) compareYear(column *compiler.Column, operator string, year *big.Rat) (result truth, whyNot string) {
	if !year.IsInt() || year.Sign() <= 0 || year.Cmp(big.NewRat(lastYear, 1)) > 0 {
		return result, "a number that is no year"
	}
	start := time.Date(int(year.Num().Int64()), time.January, 1, 0, 0, 0, 0, time.UTC)
	return t.comparePeriod(column, operator, start, start.AddDate(1, 0, 0))
}

// comparePeriod tests the day or year of a column against the one from start up to end.
func (t *translator) comparePeriod(
	column *compiler.Column,
	operator string,
	start, end time.Time,
) (result truth, whyNot string) {
	if end.Year() > lastYear {
		return result, "a date at the end of the calendar"
	}
	text := func(moment time.Time) string { return column.Type.Read(moment.Format(time.DateOnly)).Text }
	isFromStart, isBeforeEnd := t.compareTo(column, ">=", text(start)), t.compareTo(column, "<", text(end))
	switch operator {
	case ">=", "<":
		return isFromStart.notIf(operator == "<"), ""
	case "<=", ">":
		return isBeforeEnd.notIf(operator == ">"), ""
	}
	return conjunction([]truth{isFromStart, isBeforeEnd}).notIf(operator == "<>"), ""
}
