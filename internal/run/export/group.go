package export

import (
	"errors"
	"fmt"
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
)

// group is a run of rows that agree in the columns of `group by`.
type group struct {
	// number counts from 1.
	number int64
	// first is a copy of its first row.
	first []value.Value
	tally
}

// walk goes through a file's rows, and tells where each group opens and closes.
type walk struct {
	open, close func(*group) error
	row         func(*group, []value.Value) error
}

// over returns the figures of the whole file. The group that a row gets is nil if the layout has none.
func (w walk) over(rows *rowSource) (figures, error) {
	layout := rows.layout
	for _, c := range layout.GroupBy {
		if !slices.Contains(rows.Columns, c) {
			return figures{}, fmt.Errorf("the rows lack column %s, which groups them", c.Name)
		}
	}
	file := newTally(rows, layout.Headers, layout.Trailers)
	order := groupOrder{rows: rows, nullSide: make([]int, len(layout.GroupBy))}
	var current *group
	err := rows.each(func(row []value.Value) error {
		if len(layout.GroupBy) > 0 {
			isNew, err := order.opensGroup(current, row)
			if isNew {
				file.groups++
				next := &group{file.groups, slices.Clone(row), newTally(rows, layout.GroupHeaders, layout.GroupTrailers)}
				err = w.move(current, next)
				current = next
			}
			if err != nil {
				return err
			}
			current.add(row)
		}
		file.add(row)
		return w.row(current, row)
	})
	if err == nil && current != nil {
		err = w.close(current)
	}
	return file.figures(), err
}

func (w walk) move(from, to *group) error {
	if from != nil {
		if err := w.close(from); err != nil {
			return err
		}
	}
	return w.open(to)
}

// groupOrder proves that no group comes twice, without remembering any: each must sort after the one before.
type groupOrder struct {
	rows *rowSource
	// nullSide says for each column whether null has sorted first (-1) or last (1). Engines differ.
	nullSide []int
}

var errOutOfOrder = errors.New("the pool gave this row out of order, which would split its group")

func (o *groupOrder) opensGroup(current *group, row []value.Value) (bool, error) {
	if current == nil {
		return true, nil
	}
	for i, c := range o.rows.layout.GroupBy {
		place := o.rows.places[c.Index]
		before, after := current.first[place], row[place]
		if before == after {
			continue
		}
		if !o.ascends(i, c, before, after) {
			return false, o.rows.rowError(row, "column "+c.Name, errOutOfOrder)
		}
		return true, nil
	}
	return false, nil
}

func (o *groupOrder) ascends(i int, c *compiler.Column, before, after value.Value) bool {
	side := 1
	switch {
	case before.State == value.Null:
		side = -1
	case after.State != value.Null:
		return c.Type.Compare(before.Text, after.Text) < 0
	}
	if o.nullSide[i] == 0 {
		o.nullSide[i] = side
	}
	return o.nullSide[i] == side
}
