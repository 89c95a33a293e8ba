package sqlgen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gatec/compiler"
	"gatec/compiler/value"
)

// converter gives typed values for raw ones. The source's gate, the stage and the quarantine all use it,
// so a value means the same in each.
type converter struct {
	d    Dialect
	feed *compiler.Feed
	// native holds the columns that already have their type.
	native map[*compiler.Column]bool
}

// stages lists what must happen to a raw value, in order. Each stage is given the result of the one before.
func (v converter) stages(c *compiler.Column) (stages []func(previous, raw string) string) {
	if isText(c.Type) {
		return nil
	}
	if !v.native[c] {
		if c.Format != nil {
			stages = append(stages, func(_, raw string) string {
				return noted("From the format "+c.Format.Text+" to ISO 8601.", v.toISO(c.Format, raw))
			})
		}
		stages = append(stages, func(previous, _ string) string {
			return noted("As "+c.Type.String()+", or null if the text is not exactly one.", v.d.parse(c.Type, previous))
		})
	}
	if v.isLocal(c) {
		stages = append(stages, func(local, raw string) string {
			return noted("From the source's time zone to UTC.", v.toUTC(c, local, raw))
		})
	}
	return stages
}

// isLocal reports whether a column's values are in the source's zone unless they name their own.
func (v converter) isLocal(c *compiler.Column) bool {
	return c.Type.Kind == value.Timestamp && v.feed.Source.Zone != nil
}

// layers wraps a table, which has the columns to keep under their spec names, in the subqueries that
// convert some of them. The result is read through the alias s, by typed.
func (v converter) layers(from string, keep []string, convert []*compiler.Column) string {
	stages := each(convert, v.stages)
	for depth := 0; ; depth++ {
		columns, converts := of("s", keep), false
		for i, c := range convert {
			name, raw := derived(v.d, "typed", c), "s."+v.d.quote(c.Name)
			previous := "s." + name
			if depth == 0 {
				previous = v.unconverted(c)
			}
			switch {
			case depth < len(stages[i]):
				columns, converts = append(columns, stages[i][depth](previous, raw)+" AS "+name), true
			case len(stages[i]) > 0:
				columns = append(columns, previous)
			}
		}
		if !converts {
			return from + " AS s"
		}
		from = block(v.d.fence(query{columns: columns, from: from + " AS s"}.String()))
	}
}

func (v converter) unconverted(c *compiler.Column) string {
	raw := "s." + v.d.quote(c.Name)
	if v.native[c] {
		return when(v.d.fits(c.Type, raw), raw)
	}
	return raw
}

// typed is a column's value in the result of layers.
func (v converter) typed(c *compiler.Column) string {
	if len(v.stages(c)) == 0 {
		return v.unconverted(c)
	}
	return "s." + derived(v.d, "typed", c)
}

// toISO moves the fields of a formatted date into ISO order. Other text stays, so ISO is accepted too.
func (v converter) toISO(layout *value.Layout, raw string) string {
	raw = v.d.show(stringType, raw)
	fields := map[value.Field]string{value.Hour: "'00'", value.Minute: "'00'", value.Second: "'00'"}
	var shape []patternPart
	for _, part := range layout.Parts {
		if part.Field == "" {
			shape = append(shape, patternPart{plain: part.Literal})
			continue
		}
		fields[part.Field] = fmt.Sprintf("substr(%s, %d, %d)", raw, len(shape)+1, len(part.Field))
		shape = append(shape, slices.Repeat([]patternPart{{wildcard: "_"}}, len(part.Field))...)
	}
	if name, ok := fields[value.MonthName]; ok {
		var months []string
		for month := time.January; month <= time.December; month++ {
			months = append(months, fmt.Sprintf("WHEN '%s' THEN '%02d'", strings.ToUpper(month.String()[:3]), month))
		}
		fields[value.Month] = "CASE " + indent(v.d.call(compiler.Upper, name)+"\n"+strings.Join(months, "\n")) + "\nEND"
	}
	iso := []string{fields[value.Year], "'-'", fields[value.Month], "'-'", fields[value.Day]}
	if layout.Has(value.Hour) || layout.Has(value.Minute) || layout.Has(value.Second) {
		iso = append(iso, "' '", fields[value.Hour], "':'", fields[value.Minute], "':'", fields[value.Second])
	}
	if strings.HasSuffix(layout.Text, "Z") && layout.Has(value.Hour) {
		iso = append(iso, "'Z'")
	}
	return cases(raw, branch{v.d.like(v.d.exact(raw), shape), v.d.concat(iso...)})
}

// hasRaw reports whether a column can hold a misfit, so that its raw text travels beside its value.
func hasRaw(d Dialect, feed *compiler.Feed, c *compiler.Column) bool {
	switch c.Type.Kind {
	case value.String:
		return slices.Contains(feed.Key, c)
	case value.Bytes:
		return slices.Contains(feed.Key, c) && d.Traits().MaxKey > 0
	default:
		return true
	}
}

func isText(t value.Type) bool { return t.Kind == value.String || t.Kind == value.Bytes }

// KeyLimit is how many bytes a string or bytes column of a key may hold, or 0 for any number.
func KeyLimit(d Dialect, feed *compiler.Feed, c *compiler.Column) int {
	sharers := filter(feed.Key, func(c *compiler.Column) bool { return isText(c.Type) })
	if !slices.Contains(sharers, c) {
		return 0
	}
	return d.Traits().MaxKey / len(sharers)
}

// rows reads a table of raw values in the layout of the load's typed tables: each column's value, and
// then the raw text of each misfit. With escapes, the table has _gate_escaped.
func (v converter) rows(from string, columns []*compiler.Column, escapes bool, others ...string) ([]assignment, query) {
	if escapes {
		others = append(others, escapedColumn)
	}
	var values, misfits []assignment
	for _, c := range columns {
		name, typed := v.d.quote(c.Name), v.typed(c)
		raw, usable := "s."+name, []string{always}
		if limit := KeyLimit(v.d, v.feed, c); limit > 0 {
			usable = append(usable, v.d.byteLength(typed)+" <= "+number(limit))
		}
		if escapes && c.Type.Kind == value.String && hasRaw(v.d, v.feed, c) {
			usable = append(usable, "COALESCE(s."+escapedColumn+", '') <> '"+EscapedKey+"'")
		}
		if v.d.Traits().Untyped && len(v.stages(c)) == 0 {
			typed = v.d.parse(c.Type, raw)
		}
		typed = when(allOf(usable...), typed)
		if v.native[c] {
			raw = v.d.extract(c.Type, raw)
			values = append(values, assignment{name, v.d.cast(typed, v.d.columnType(c.Type, false))})
		} else {
			values = append(values, assignment{name, typed})
		}
		if hasRaw(v.d, v.feed, c) {
			misfits = append(misfits, assignment{derived(v.d, "raw", c), when(isNull(typed), raw)})
		}
	}
	return slices.Concat(values, misfits, copied("s", others)), query{from: v.layers(from, join(columnNames(v.d, columns), others), columns)}
}
