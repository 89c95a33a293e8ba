package reconcile

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"gatec/compiler/value"
)

// tally is the count, checksum and totals of some rows, whatever their order.
type tally struct {
	rows     int64
	checksum uint64
	// totals is in the order of shape.summed, and is nil until a row is added.
	totals []total
}

func (t *tally) add(hash uint64, amounts []value.Value) {
	t.rows++
	t.checksum += hash
	t.grow(len(amounts))
	for i, amount := range amounts {
		if amount.State == value.Valid {
			t.totals[i].add(amount.Text)
		}
	}
}

func (t *tally) grow(totals int) {
	if len(t.totals) < totals {
		t.totals = make([]total, totals)
	}
}

// merge adds another tally if sign is 1, and takes it away if sign is -1.
func (t *tally) merge(other tally, sign int64) {
	t.rows += sign * other.rows
	t.checksum += uint64(sign) * other.checksum
	t.grow(len(other.totals))
	for i := range other.totals {
		sum := other.totals[i].sum()
		t.totals[i].large.Add(&t.totals[i].large, sum.Mul(sum, big.NewInt(sign)))
	}
}

func (s *shape) measures(source, target tally) []Measure {
	source.grow(len(s.summed))
	target.grow(len(s.summed))
	measures := []Measure{
		{Name: "rows", Source: strconv.FormatInt(source.rows, 10), Target: strconv.FormatInt(target.rows, 10)},
		{Name: "checksum", Source: fmt.Sprintf("%016x", source.checksum), Target: fmt.Sprintf("%016x", target.checksum)},
	}
	for i, c := range s.summed {
		measures = append(measures, Measure{"total", c.Name, source.totals[i].spell(c.Type.Scale), target.totals[i].spell(c.Type.Scale)})
	}
	return measures
}

// total is an exact sum, in units of the column's last digit. Most of the adding is done in small.
type total struct {
	small int64
	large big.Int
}

func (t *total) add(canonical string) {
	const smallDigits, smallLimit = 18, 1 << 62
	if len(canonical) > smallDigits {
		units, _ := new(big.Int).SetString(strings.Replace(canonical, ".", "", 1), 10)
		t.large.Add(&t.large, units)
		return
	}
	var units int64
	for i := range len(canonical) {
		if digit := canonical[i] - '0'; digit <= 9 {
			units = units*10 + int64(digit)
		}
	}
	if canonical[0] == '-' {
		units = -units
	}
	if t.small += units; t.small > smallLimit || t.small < -smallLimit {
		t.large.Set(t.sum())
		t.small = 0
	}
}

func (t *total) sum() *big.Int { return new(big.Int).Add(&t.large, big.NewInt(t.small)) }

func (t *total) spell(scale int) string {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(t.sum(), unit).FloatString(scale)
}
