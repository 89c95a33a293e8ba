package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/sqlgen/dialect"
	"gatec/sqlgen/sql"
)

// Source writes the queries that read a feed. They hold the exclude half and nothing of the include half.
type Source struct {
	converter
	table sql.Name
	// isCopy is set when the rows are in the table that NewCopy makes.
	isCopy bool
	// catalog is nil where the queries must be right whatever types the source's columns have.
	catalog *compiler.Catalog
	natives map[*compiler.Column]dialect.Native
}

// NewSource makes queries that are right whatever types the source's columns have.
func NewSource(feed *compiler.Feed, d Dialect) *Source {
	return &Source{converter: converter{scope: scope{d: d, feed: feed}}, table: dialect.TableName(d, feed.Source.Table)}
}

// NewCopy is NewSource for rows that are in no database. They go into an inlet on the embedded SQLite, whose
// last field takes the name of the built-in rule that a row breaks, if any.
func NewCopy(feed *compiler.Feed) (source *Source, create Step, inlet Inlet) {
	source = NewSource(feed, MustLookup("sqlite"))
	source.table, source.isCopy = "gatec_source", true
	inlet = source.rawInlet(source.table, feed.Columns, faultColumn)
	columns := each(inlet.Fields, func(f Field) dialect.Definition { return dialect.Definition{Name: sql.Name(f.Name)} })
	return source, step("", source.d.CreateScratch(source.table, columns)...), inlet
}

// WithCatalog returns a Source that does not parse the columns which already have their declared type.
func (s *Source) WithCatalog(catalog compiler.Catalog) *Source {
	known := *s
	known.catalog, known.forms, known.natives = &catalog, map[*compiler.Column]form{}, map[*compiler.Column]dialect.Native{}
	for _, c := range s.feed.Columns {
		column := known.sourceColumn(c)
		if column.Catalog == nil {
			continue
		}
		if native, isNative := s.d.Native(column); isNative {
			known.natives[c], known.forms[c] = native, uncheckedForm
			if native.Fits.IsTrue() {
				known.forms[c] = validForm
			}
		}
	}
	return &known
}

// Storing returns a Source whose queries have only text that the database's encoding has.
func (s *Source) Storing(stores func(text string) bool) *Source {
	narrowed := *s
	narrowed.stores = stores
	return &narrowed
}

// described is a column as the catalog has it, or nil.
func (s *Source) described(c *compiler.Column) *compiler.CatalogColumn {
	if s.catalog == nil || c.Lookup != nil || c.Computed != nil {
		return nil
	}
	if column, found := s.catalog.Find(c.From); found {
		return &column
	}
	return nil
}

func (s *Source) sourceColumn(c *compiler.Column) dialect.SourceColumn {
	return dialect.SourceColumn{
		Column: c, Reference: s.as("s").Col(s.d.Quote(c.From)), Table: s.feed.Source.Table, Catalog: s.described(c), IsLocal: s.isLocal(c),
	}
}

// own is a column's value in the source's table, as s, in the column's form.
func (s *Source) own(c *compiler.Column) sql.Value {
	if s.isCopy {
		return s.as("s").Col(s.name(c))
	}
	if native, isNative := s.natives[c]; isNative {
		return native.Value
	}
	return s.d.Read(s.sourceColumn(c))
}

// tableRow tests the source's table itself, and so only the columns that need no converting.
func (s *Source) tableRow() row {
	return row{scope: s.scope, cell: func(c *compiler.Column) cell {
		if native, isNative := s.natives[c]; isNative {
			return cell{native, s.d.IsNull(c.Type, s.sourceColumn(c).Reference)}
		}
		result := s.typedCell(c, s.own(c), sql.IsNull(s.own(c)))
		if c.Type.Kind == value.String {
			result.Bare = s.d.Exact(result.Value)
		}
		return result
	}}
}

// SendsFault reports whether each row ends with one more cell, which names the built-in rule that it breaks, if any.
func (s *Source) SendsFault() bool { return s.isCopy }

// IsNative reports whether the columns need no conversion, so that values which differ at source differ at the target.
func (s *Source) IsNative(columns []*compiler.Column) bool {
	return !slices.ContainsFunc(columns, func(c *compiler.Column) bool { return s.forms[c] == rawForm || s.isLocal(c) })
}

// uniqueKey is a constraint of the catalog that keeps any key from coming twice, if there is one.
func (s *Source) uniqueKey() []string {
	if s.catalog == nil || !s.IsNative(s.feed.Key) {
		return nil
	}
	isOutsideKey := func(name string) bool {
		return !slices.ContainsFunc(s.feed.Key, func(c *compiler.Column) bool { return s.described(c).Name == name })
	}
	for _, key := range s.catalog.UniqueKeys {
		if !slices.ContainsFunc(key, isOutsideKey) {
			return key
		}
	}
	return nil
}

// HasUniqueKey reports whether a constraint keeps any key from coming twice.
func (s *Source) HasUniqueKey() bool { return s.uniqueKey() != nil }

// CanMove reports whether the engine, if it is the target's too, can move the rows by itself and keep every promise.
func (s *Source) CanMove() bool {
	readsTwice := s.feed.Incremental || KeepsAbsent(s.feed)
	return !s.d.Traits().MovesWithoutSnapshot || !readsTwice && !slices.ContainsFunc(s.feed.Columns, s.mayHoldBadText)
}

// mayHoldBadText holds for a binary column that is not declared as bytes. Only gatec can quarantine what is not UTF-8.
func (s *Source) mayHoldBadText(c *compiler.Column) bool {
	column := s.described(c)
	if column == nil {
		return false
	}
	stored, isKnown := s.d.StoredType(column.Type)
	return isKnown && stored.Kind == value.Bytes && c.Type.Kind != value.Bytes
}

// pin is what queries rely on that were written from the catalog.
func (s *Source) pin() dialect.Pin {
	pin := dialect.Pin{Table: s.feed.Source.Table, UniqueKey: s.uniqueKey()}
	for _, c := range s.feed.Columns {
		if column := s.described(c); column != nil && !slices.Contains(pin.Columns, *column) {
			pin.Columns = append(pin.Columns, *column)
		}
	}
	return pin
}
