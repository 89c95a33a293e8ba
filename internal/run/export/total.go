package export

import (
	"math/big"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// total sums a column exactly, in units of its last digit. Nulls add nothing.
type total struct {
	column *compiler.Column
	// place is that of the column in a row.
	place int
	// The sum is recent plus rest. Most rows touch only the first.
	recent int64
	rest   *big.Int
}

func (t *total) add(cell value.Value) {
	const safeDigits, safeSum = 18, 1 << 62
	if len(cell.Text) > safeDigits {
		units, _ := new(big.Int).SetString(strings.Replace(cell.Text, ".", "", 1), 10)
		t.rest, t.recent = units.Add(units, t.sum()), 0
		return
	}
	units, sign := int64(0), int64(1)
	for i := range len(cell.Text) {
		if c := cell.Text[i]; c == '-' {
			sign = -1
		} else if c != '.' {
			units = units*10 + int64(c-'0')
		}
	}
	t.recent += sign * units
	if t.recent > safeSum || t.recent < -safeSum {
		t.rest, t.recent = t.sum(), 0
	}
}

func (t *total) sum() *big.Int {
	sum := big.NewInt(t.recent)
	if t.rest != nil {
		sum.Add(sum, t.rest)
	}
	return sum
}

// text is canonical at the column's scale, with as many digits as it takes.
func (t *total) text() string {
	scale := t.column.Type.Scale
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(t.sum(), unit).FloatString(scale)
}
