package reconcile

import (
	"fmt"
	"strconv"

	"gatec/compiler/value"
)

// tally is the count, checksum and totals of some rows, whatever their order.
type tally struct {
	rows     int64
	checksum uint64
	// totals is in the order of shape.summed, and is nil until a row is added.
	totals []value.Sum
}

func (t *tally) add(hash uint64, amounts []value.Value) {
	t.rows++
	t.checksum += hash
	t.grow(len(amounts))
	for i, amount := range amounts {
		if amount.State == value.Valid {
			t.totals[i].Add(amount.Text)
		}
	}
}

func (t *tally) grow(totals int) {
	if len(t.totals) < totals {
		t.totals = make([]value.Sum, totals)
	}
}

// merge adds another tally if sign is 1, and takes it away if sign is -1.
func (t *tally) merge(other tally, sign int64) {
	t.rows += sign * other.rows
	t.checksum += uint64(sign) * other.checksum
	t.grow(len(other.totals))
	for i, total := range other.totals {
		t.totals[i].AddSum(total, sign)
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
		scale := c.Type.Scale
		measures = append(measures, Measure{"total", c.Name, source.totals[i].Text(scale), target.totals[i].Text(scale)})
	}
	return measures
}
