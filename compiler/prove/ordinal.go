package prove

import (
	"math"
	"math/big"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

// ordinals numbers the values of a discrete type, so that neighbours differ by one.
type ordinals struct {
	value.Type
	least, most *big.Int
}

func ordinalsOf(t value.Type) ordinals {
	o := ordinals{Type: t}
	switch t.Kind {
	case value.Int:
		o.least, o.most = big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64)
	case value.Decimal:
		o.most, _ = new(big.Int).SetString("0"+strings.Repeat("9", t.Precision), 10)
		o.least = new(big.Int).Neg(o.most)
	case value.Bool:
		o.least, o.most = big.NewInt(0), big.NewInt(1)
	default:
		o.least, _ = o.around("0001-01-01")
		o.most, _ = o.around("9999-12-31 23:59:59.999999")
	}
	return o
}

// shared returns the ordinals of the values that two comparable types can both hold.
func (o ordinals) shared(other ordinals) ordinals {
	if other.Scale < o.Scale {
		o, other = other, o
	}
	_, least := o.around(other.text(other.least))
	most, _ := o.around(other.text(other.most))
	o.least, o.most = o.clamp(least), o.clamp(most)
	return o
}

func (o ordinals) clamp(n *big.Int) *big.Int {
	switch {
	case n.Cmp(o.least) < 0:
		return o.least
	case n.Cmp(o.most) > 0:
		return o.most
	default:
		return n
	}
}

// around returns the ordinals at or below and at or above a canonical text. They differ if it has digits that the type lacks.
func (o ordinals) around(text string) (floor, ceiling *big.Int) {
	switch o.Kind {
	case value.Bool:
		floor = new(big.Int)
		if text == "true" {
			floor.SetInt64(1)
		}
	case value.Date:
		moment, _ := value.ParseTime(text[:len(time.DateOnly)])
		floor = big.NewInt(moment.Unix() / compiler.SecondsPerDay)
	case value.Timestamp:
		moment, _ := value.ParseTime(text)
		floor = big.NewInt(moment.UnixMicro())
	default:
		whole, fraction, _ := strings.Cut(text, ".")
		fraction += strings.Repeat("0", max(0, o.Scale-len(fraction)))
		floor, _ = new(big.Int).SetString(whole+fraction[:o.Scale], 10)
		if strings.Trim(fraction[o.Scale:], "0") != "" {
			if text[0] == '-' {
				floor = plus(floor, -1)
			}
			return floor, plus(floor, 1)
		}
	}
	return floor, floor
}

// text returns the canonical text of an ordinal.
func (o ordinals) text(n *big.Int) string {
	switch o.Kind {
	case value.Bool:
		return [...]string{"false", "true"}[n.Sign()]
	case value.Date:
		return time.Unix(n.Int64()*compiler.SecondsPerDay, 0).UTC().Format(time.DateOnly)
	case value.Timestamp:
		return value.FormatTime(time.UnixMicro(n.Int64()))
	default:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(o.Scale)), nil)
		return new(big.Rat).SetFrac(n, unit).FloatString(o.Scale)
	}
}

// plain is a value that looks ordinary in an example.
func (o ordinals) plain() *big.Int {
	if o.Kind.IsTime() {
		n, _ := o.around("2000-01-01")
		return n
	}
	return new(big.Int)
}

func plus(n *big.Int, step int64) *big.Int { return new(big.Int).Add(n, big.NewInt(step)) }

// Comparable reports whether one space can hold a column that has these types in two versions.
func Comparable(a, b value.Type) bool {
	return a.Kind == b.Kind || a.Kind.IsExactNumber() && b.Kind.IsExactNumber()
}
