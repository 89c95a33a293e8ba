package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
)

func (c *column) isNamedLike(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(strings.ToLower(c.From), word) })
}

func (c *column) mayBeInKey() bool { return c.profile.nulls == 0 && c.drafted.Kind != value.Float }

// chooseKey takes the user's word, or else the primary key, or else a unique index, or else columns that happen to be unique.
func (d *Draft) chooseKey(ctx context.Context, source *connector.Source) (err error) {
	if d.key, err = d.find("--key", d.Key); err != nil || d.key != nil {
		return err
	}
	primary := d.columnsWhere(func(c *column) bool { return c.declaration.KeyPlace > 0 })
	if slices.SortFunc(primary, func(a, b *column) int { return a.declaration.KeyPlace - b.declaration.KeyPlace }); len(primary) > 0 {
		d.key = primary
		return nil
	}
	indexes, err := connector.UniqueKeys(ctx, source.DB, d.Table)
	if err != nil {
		return err
	}
	for _, names := range indexes {
		if key, err := d.find("", names); err == nil && !slices.ContainsFunc(key, func(c *column) bool { return !c.mayBeInKey() }) {
			d.key = key
			return nil
		}
	}
	for _, key := range d.keyCandidates() {
		var columns []*compiler.Column
		for _, c := range key {
			columns = append(columns, c.Column)
		}
		repeats, err := source.DB.Query(ctx, source.SQL.FirstRepeat(columns)).All()
		if err != nil || len(repeats) == 0 {
			d.key, d.keyOrigin = key, "a guess: the table declares no key, and no two rows share this one today"
			return err
		}
	}
	return errors.New("the table declares no key, and no column or likely pair of columns is unique; name the key with --key, once for each of its columns")
}

// keyCandidates has single columns first, those named like an id ahead, and then pairs of the first few columns.
func (d *Draft) keyCandidates() (keys [][]*column) {
	const mostSingles, mostPaired = 8, 4
	usable := d.columnsWhere(func(c *column) bool { return c.mayBeInKey() && c.drafted.Kind != value.Decimal })
	rank := func(c *column) int {
		switch name := strings.ToLower(c.From); {
		case name == "id" || name == strings.ToLower(d.Feed)+"id" || name == strings.ToLower(d.Feed)+"_id":
			return 0
		case c.drafted.Kind == value.Timestamp || c.drafted.Kind == value.Date && !c.profile.repeats:
			return 2
		default:
			return 1
		}
	}
	slices.SortStableFunc(usable, func(a, b *column) int { return rank(a) - rank(b) })
	var late [][]*column
	for _, c := range usable {
		if !c.profile.repeats && rank(c) == 2 {
			late = append(late, []*column{c})
		} else if !c.profile.repeats && len(keys) < mostSingles {
			keys = append(keys, []*column{c})
		}
	}
	for i, second := range usable[:min(len(usable), mostPaired)] {
		for _, first := range usable[:i] {
			if rank(second) < 2 {
				keys = append(keys, []*column{first, second})
			}
		}
	}
	return append(keys, late...)
}

// chooseModified wants a timestamp whose name says that it follows edits. A wrong guess would make rows stale, so there is often none.
func (d *Draft) chooseModified() {
	times := d.columnsWhere(func(c *column) bool {
		return c.drafted.Kind == value.Timestamp && c.profile.nulls == 0 && !slices.Contains(d.key, c) && c.isNamedLike("updat modif changed edited")
	})
	if len(times) > 0 {
		d.modified = times[0]
	}
}

// chooseGates takes the user's word, or else the one likeliest column, as each gate is a list of decisions to make.
func (d *Draft) chooseGates(ctx context.Context, source *connector.Source) (err error) {
	if d.gates, err = d.find("--gate", d.Gates); err != nil {
		return err
	}
	if candidates := d.gateCandidates(); d.gates == nil && len(candidates) > 0 {
		d.gates, d.otherGates = candidates[:1], candidates[1:]
	}
	for _, c := range d.gates {
		if err := c.readValues(ctx, source); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) gateCandidates() []*column {
	const fewValues = 50
	isTelling := func(c *column) bool {
		return c.isNamedLike("country region territory continent currency status state type kind category product store channel segment brand")
	}
	candidates := d.columnsWhere(func(c *column) bool {
		distinct := len(c.profile.distinct)
		isFew := distinct >= 2 && distinct <= fewValues && (c.profile.values >= 2*distinct || isTelling(c) && c.profile.repeats)
		return isFew && (c.drafted.Kind == value.String || c.drafted.Kind == value.Int && isTelling(c))
	})
	last := func(isPoor bool) int {
		if isPoor {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(candidates, func(a, b *column) int {
		return cmp.Or(last(!isTelling(a))-last(!isTelling(b)), a.profile.nulls-b.profile.nulls, int(a.drafted.Kind)-int(b.drafted.Kind))
	})
	return candidates
}

// readValues lists a gate's values over the whole table. One that does not fit an int or is not UTF-8 is left for the quarantine.
func (c *column) readValues(ctx context.Context, source *connector.Source) error {
	if c.drafted.Kind == value.Bytes {
		return fmt.Errorf("--gate: column %q holds bytes, and a gate needs strings or ints", c.From)
	} else if c.drafted.Kind != value.Int {
		c.drafted = value.Type{Kind: value.String}
	}
	err := source.DB.Query(ctx, source.SQL.ValueCounts(c.Column))(func(row connector.Row) error {
		if row[0].State == value.Null {
			c.profile.nulls++
		} else if text, fits := c.drafted.Canonical(row[0].Text); fits {
			c.values = append(c.values, text)
		}
		if len(c.values) > compiler.MaxDomainValues {
			return fmt.Errorf("--gate: column %q has more than the %d values that a domain may have", c.From, compiler.MaxDomainValues)
		}
		return nil
	})
	slices.SortFunc(c.values, func(a, b string) int {
		if c.drafted.Kind != value.Int {
			return strings.Compare(a, b)
		}
		x, _ := strconv.ParseInt(a, 10, 64)
		y, _ := strconv.ParseInt(b, 10, 64)
		return cmp.Compare(x, y)
	})
	c.values = slices.Compact(c.values)
	return err
}
