package runner

import (
	"slices"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
	"gatec/sqlgen"
)

// packer turns source rows into the rows of an inlet. Where it can, it gives the values their types, which
// is many times faster than the SQL that does so for the stage. A property test keeps the two alike.
type packer struct {
	inlet         sqlgen.Inlet
	before, after sqlgen.Step

	traits  sqlgen.Traits
	columns []packedColumn
	row     connector.Row
}

type packedColumn struct {
	*compiler.Column
	isKey bool
	limit int
	// rawField is where a misfit goes, or 0 if each value goes into the column's own field as it came.
	rawField int
}

func newPacker(feed *compiler.Feed, d sqlgen.Dialect, intake sqlgen.Intake) *packer {
	p := &packer{traits: d.Traits()}
	var rawFields map[*compiler.Column]int
	if intake.NeedsSQL() {
		p.before, p.inlet, p.after = intake.Raw()
	} else {
		p.inlet, rawFields = intake.Typed()
	}
	for _, c := range intake.Columns {
		p.columns = append(p.columns, packedColumn{c, slices.Contains(feed.Key, c), sqlgen.KeyLimit(d, feed, c), rawFields[c]})
	}
	p.row = make(connector.Row, len(p.inlet.Fields))
	return p
}

func (p *packer) pack(source connector.Row) connector.Row {
	clear(p.row)
	escaped := &p.row[len(p.row)-1]
	for i, cell := range source {
		if cell.State == value.Null {
			continue
		}
		c, text, fits := &p.columns[i], cell.Text, true
		if c.rawField != 0 && c.Type.Kind != value.String {
			if canonical, ok := c.Type.Canonical(text); ok && (c.limit == 0 || len(text) <= c.limit) {
				p.row[i] = value.Of(canonical)
				continue
			}
			fits = false
		}
		if c.Type.Kind != value.Bytes && !store.IsStorable(text, p.traits) {
			text, fits = strconv.Quote(text), false
			if c.isKey {
				*escaped = value.Of(sqlgen.EscapedKey)
			} else if escaped.State == value.Null {
				*escaped = value.Of(sqlgen.EscapedValue)
			}
		}
		if c.rawField != 0 && (!fits || c.limit > 0 && len(text) > c.limit) {
			p.row[c.rawField] = value.Of(text)
		} else {
			p.row[i] = value.Of(text)
		}
	}
	return p.row
}
