package value

import (
	"math/big"
	"strings"
)

// Sum adds up the values of one int or decimal column exactly, however many digits that takes. Its zero value is 0.
type Sum struct {
	// The sum is small plus large, in units of the column's last digit. Most values touch only small.
	small int64
	// large is replaced and never changed, so a Sum may be copied.
	large *big.Int
}

// Add takes a value's canonical text. That of a null is empty, and adds nothing.
func (s *Sum) Add(canonical string) {
	const smallDigits, smallLimit = 18, 1 << 62
	if len(canonical) > smallDigits {
		units, _ := new(big.Int).SetString(strings.Replace(canonical, ".", "", 1), 10)
		*s = Sum{large: units.Add(units, s.Units())}
		return
	}
	units, sign := int64(0), int64(1)
	for i := range len(canonical) {
		if c := canonical[i]; c == '-' {
			sign = -1
		} else if c != '.' {
			units = units*10 + int64(c-'0')
		}
	}
	s.small += sign * units
	if s.small > smallLimit || s.small < -smallLimit {
		*s = Sum{large: s.Units()}
	}
}

// AddSum adds another sum of the same column so many times. With -1, it takes it away.
func (s *Sum) AddSum(other Sum, times int64) {
	units := other.Units()
	units.Mul(units, big.NewInt(times))
	*s = Sum{large: units.Add(units, s.Units())}
}

// Units returns the sum in units of the column's last digit.
func (s Sum) Units() *big.Int {
	units := big.NewInt(s.small)
	if s.large != nil {
		units.Add(units, s.large)
	}
	return units
}

// Text returns the sum's canonical text, given the column's scale.
func (s Sum) Text(scale int) string {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(s.Units(), unit).FloatString(scale)
}
