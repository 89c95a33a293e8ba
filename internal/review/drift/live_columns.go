package drift

import (
	"context"
	"slices"
	"strconv"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
)

// Change is how a source column differs from the spec.
type Change string

// The changes.
const (
	// Added is a column that the spec does not declare.
	Added   Change = "added"
	Dropped Change = "dropped"
	// Retyped is a column that has, or by its type may have, values that do not fit the declared type.
	Retyped Change = "type"
)

// ColumnChange is one such column, under its name at the source.
type ColumnChange struct {
	Column     string `json:"column"`
	Change     Change `json:"change"`
	Declared   string `json:"declared,omitempty"`
	SourceType string `json:"source_type,omitempty"`
	Misfits    int64  `json:"misfits,omitempty"`
}

// noteDropped returns the columns that the source's own table still has, and those that need no other.
func (l *Live) noteDropped(feed *compiler.Feed, catalog compiler.Catalog) (present []*compiler.Column) {
	for _, c := range feed.Declared() {
		if c.Computed != nil {
			continue
		}
		if _, found := catalog.Find(c.From); found || c.Lookup != nil {
			present = append(present, c)
		} else {
			l.Columns = append(l.Columns, ColumnChange{Column: c.From, Change: Dropped, Declared: c.Type.String()})
		}
	}
	for _, c := range feed.Computed {
		if !slices.ContainsFunc(c.Inputs(), func(input *compiler.Column) bool { return !slices.Contains(present, input) }) {
			present = append(present, c)
		}
	}
	return present
}

func (l *Live) noteAdded(feed *compiler.Feed, catalog compiler.Catalog) {
	declared := map[compiler.CatalogColumn]bool{}
	for _, c := range feed.SourceColumns() {
		if column, _ := catalog.Find(c.Name); slices.Equal(c.Table, feed.Source.Table) {
			declared[column] = true
		}
	}
	for _, column := range catalog.Columns {
		if !declared[column] && column.Name != "" {
			l.Columns = append(l.Columns, ColumnChange{Column: column.Name, Change: Added, SourceType: column.Type})
		}
	}
}

func (l *Live) noteRetyped(ctx context.Context, feed *compiler.Feed, source *connector.Source) error {
	typed := slices.DeleteFunc(feed.Declared(), func(c *compiler.Column) bool {
		return c.Computed != nil || c.Type.Kind.IsText() && c.Type.Form != value.UUID
	})
	if len(typed) == 0 {
		return nil
	}
	return source.DB.Query(ctx, source.SQL.MisfitCounts(typed))(func(counts connector.Row) error {
		for i, c := range typed {
			misfits, err := strconv.ParseInt(counts[i].Text, 10, 64)
			if err != nil {
				return err
			}
			name, table := c.From, feed.Source.Table
			if c.Lookup != nil {
				name, table = c.Lookup.Name+"."+c.From, c.Lookup.Table
			}
			column, _ := source.CatalogOf(table).Find(c.From)
			if misfits > 0 || hasOutgrown(source.DB.Dialect(), column.Type, c.Type) {
				l.Columns = append(l.Columns, ColumnChange{name, Retyped, c.Type.String(), column.Type, misfits})
			}
		}
		return nil
	})
}

// hasOutgrown reports whether a source's decimal has room for digits that the declared number has not. Other types are
// often read as narrower ones on purpose, such as text as a date, so only their values can tell.
func hasOutgrown(d sqlgen.Dialect, catalogType string, declared value.Type) bool {
	stored, isKnown := sqlgen.LikelyType(d, catalogType)
	if !isKnown || stored.Kind != value.Decimal {
		return false
	}
	return declared.Kind == value.Decimal && !sqlgen.Holds(declared, stored) || declared.Kind == value.Int && stored.Scale > 0
}
