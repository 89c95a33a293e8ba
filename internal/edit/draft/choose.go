package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/render"
	"gatec/internal/run/connector"
)

func (c *column) isNamedLike(words string) bool {
	name := strings.ToLower(c.From)
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(name, word) })
}

func (c *column) mayBeInKey() bool {
	return c.profile.nulls == 0 && c.drafted.Kind != value.Float && !c.drafted.IsDocument()
}

// chooseKey takes the user's word, or else the primary key, or else a unique index, or else columns that
// happen to be unique, or else none.
func (t *table) chooseKey(ctx context.Context, source *connector.Source) (err error) {
	t.key, err = t.named(keyFlag)
	if err != nil || t.key != nil {
		return err
	}
	primary := t.columnsWhere(func(c *column) bool { return c.keyPlace > 0 })
	slices.SortFunc(primary, func(a, b *column) int { return a.keyPlace - b.keyPlace })
	for _, c := range primary {
		if c.drafted.Kind == value.Float {
			c.keepAsString("a float cannot be in a key")
		} else if c.drafted.IsDocument() {
			c.keepAsString(c.drafted.String() + " cannot be in a key")
		}
	}
	declared := [][]*column{primary}
	for _, names := range source.Catalog.UniqueKeys {
		var key []*column
		for _, name := range names {
			key = append(key, t.find(name))
		}
		declared = append(declared, key)
	}
	for _, key := range declared {
		if len(key) > 0 && !slices.ContainsFunc(key, func(c *column) bool { return c == nil || !c.mayBeInKey() }) {
			t.key = key
			return nil
		}
	}
	for _, key := range t.keyCandidates() {
		var columns []*compiler.Column
		for _, c := range key {
			columns = append(columns, c.Column)
		}
		repeats, err := source.DB.Query(ctx, source.SQL.FirstRepeat(columns)).All()
		if err != nil || len(repeats) == 0 {
			t.key, t.keyOrigin = key, "a guess: the table declares no key, and no two rows share this one today"
			return err
		}
	}
	t.keyOrigin = "no column or likely pair of columns is unique, so equal rows are all copied"
	return nil
}

// keyCandidates has single columns first, those named like an id ahead, and then pairs of the first few columns.
func (t *table) keyCandidates() (keys [][]*column) {
	const mostSingles, mostPaired = 8, 4
	usable := t.columnsWhere(func(c *column) bool { return c.mayBeInKey() && c.drafted.Kind != value.Decimal })
	own := strings.ToLower(t.ownName())
	rank := func(c *column) int {
		switch name := strings.ToLower(c.From); {
		case name == "id" || name == own+"id" || name == own+"_id":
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

// chooseModified wants a timestamp whose name says that it follows edits.
// A wrong guess would make rows stale, so there is often none.
func (t *table) chooseModified() {
	times := t.columnsWhere(func(c *column) bool {
		return c.drafted.Kind == value.Timestamp && c.profile.nulls == 0 && !slices.Contains(t.key, c) &&
			c.isNamedLike("updat modif changed edited")
	})
	if len(times) > 0 {
		t.modified = times[0]
	}
}

// chooseGates takes the user's word, or else the one likeliest column, as each gate is a list of decisions to make.
func (t *table) chooseGates(ctx context.Context, source *connector.Source) (err error) {
	if t.gates, err = t.named(gateFlag); err != nil {
		return err
	}
	if t.gates == nil {
		t.otherGates = t.gateCandidates()
	}
	if len(t.draft.request.Gates) == 0 && len(t.otherGates) > 0 {
		t.gates, t.otherGates = t.otherGates[:1], t.otherGates[1:]
	}
	for _, c := range t.gates {
		if err := t.readValues(ctx, source, c); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) gateCandidates() []*column {
	const fewValues = 50
	isTelling := func(c *column) bool {
		return c.isNamedLike("country region territory continent currency status state " +
			"type kind category product store channel segment brand")
	}
	candidates := t.columnsWhere(func(c *column) bool {
		distinct := len(c.profile.distinct)
		isFew := distinct >= 2 && distinct <= fewValues && (c.profile.values >= 2*distinct || isTelling(c) && c.profile.repeats)
		// A column with a remark holds numbers or dates that could not be given their type.
		isText := c.drafted.Kind == value.String && !c.drafted.IsStructured()
		return isFew && c.remark == "" && (isText || c.drafted.Kind == value.Int && isTelling(c))
	})
	last := func(isPoor bool) int {
		if isPoor {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(candidates, func(a, b *column) int {
		return cmp.Or(last(!isTelling(a))-last(!isTelling(b)),
			a.profile.nulls-b.profile.nulls, int(a.drafted.Kind)-int(b.drafted.Kind))
	})
	return candidates
}

// readValues lists a gate's values over the whole table.
// One that does not fit an int or is not UTF-8 is left for the quarantine.
func (t *table) readValues(ctx context.Context, source *connector.Source, c *column) error {
	if c.drafted.Kind == value.Bytes {
		return fmt.Errorf("--gate: column %q holds bytes, and a gate needs strings or ints", c.From)
	}
	if c.drafted.Kind != value.Int && c.drafted.Kind != value.String {
		c.drafted, c.format, c.remark = value.Type{Kind: value.String}, "", ""
	}
	c.drafted = c.drafted.Unrefined()
	misfits := 0
	err := source.DB.Query(ctx, source.SQL.ValueCounts(c.Column))(func(row connector.Row) error {
		if row[0].State == value.Null {
			c.profile.nulls++
		} else if text, fits := c.drafted.Canonical(row[0].Text); fits {
			c.values = append(c.values, text)
		} else {
			misfits++
		}
		if len(c.values) > compiler.MaxDomainValues {
			return fmt.Errorf("--gate: column %q has more than the %d values that a domain may have",
				c.From, compiler.MaxDomainValues)
		}
		return nil
	})
	if misfits > 0 {
		t.leftOut = append(t.leftOut, fmt.Sprintf("%s of %s that a domain of type %s cannot list",
			render.Count(misfits, "value"), c.Name, c.drafted))
	}
	c.values = sortValues(c.drafted, c.values)
	return err
}
