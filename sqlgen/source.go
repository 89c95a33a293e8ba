package sqlgen

import (
	"slices"

	"gatec/compiler"
	"gatec/compiler/prove"
	"gatec/compiler/value"
)

// Source writes the queries that read a feed. They hold the exclude half and nothing of the include half.
type Source struct {
	converter
	// isCopy is set when the rows are in the table that NewCopy makes.
	isCopy bool
	// catalogTypes is nil in generated files, which cannot know them.
	catalogTypes map[*compiler.Column]string
}

// sourceColumn is what is known of a column that must be converted, or that holds strings.
type sourceColumn struct {
	*compiler.Column
	reference string
	table     compiler.Table
	// catalogType is empty if it is not known.
	catalogType string
	// isLocal is set when a time that names no zone is not in UTC.
	isLocal bool
}

// NewSource makes queries that are right whatever types the source's columns have.
func NewSource(feed *compiler.Feed, d Dialect) *Source {
	return &Source{converter: converter{d: d, feed: feed}}
}

const copyTable = "gatec_source"

// NewCopy is NewSource for rows that are in no database. They go into an inlet on the embedded SQLite.
func NewCopy(feed *compiler.Feed) (source *Source, create Step, inlet Inlet) {
	d := sqlite{}
	inlet = rawInlet(d, d.quote(copyTable), feed.Columns)
	return &Source{converter: converter{d: d, feed: feed}, isCopy: true}, step("", d.createScratch(inlet.Table, inlet.names())...), inlet
}

// WithCatalog returns a Source that skips the conversion of columns that already have their declared type.
func (s *Source) WithCatalog(catalogTypes map[*compiler.Column]string) *Source {
	native := map[*compiler.Column]bool{}
	for c, catalogType := range catalogTypes {
		stored, ok := s.d.StoredType(catalogType)
		native[c] = ok && !s.d.Traits().Untyped && stored.Kind == c.Type.Kind && Holds(c.Type, stored) &&
			(!s.isLocal(c) || !s.d.isInstant(catalogType))
	}
	return &Source{converter: converter{s.d, s.feed, native}, catalogTypes: catalogTypes}
}

// IsNative reports whether the columns need no conversion, so that values which differ at source differ at the target.
func (s *Source) IsNative(columns []*compiler.Column) bool {
	return !slices.ContainsFunc(columns, func(c *compiler.Column) bool { return len(s.stages(c)) > 0 })
}

// CanMove reports whether the engine, if it is the target's too, can move the rows by itself and keep every promise.
func (s *Source) CanMove() bool {
	readsTwice := s.feed.Incremental || (&Target{feed: s.feed}).KeepsAbsent()
	return !s.d.Traits().MovesWithoutSnapshot || !readsTwice && !slices.ContainsFunc(s.feed.Columns, s.mayHoldBadText)
}

// mayHoldBadText holds for a binary column that is not declared as bytes. Only gatec can quarantine what is not UTF-8.
func (s *Source) mayHoldBadText(c *compiler.Column) bool {
	stored, isKnown := s.d.StoredType(s.catalogTypes[c])
	return isKnown && stored.Kind == value.Bytes && c.Type.Kind != value.Bytes
}

// Holds reports whether every value of one type is a value of a wider one.
func Holds(wider, t value.Type) bool {
	switch {
	case wider.Kind == value.Decimal && t.Kind == value.Int:
		return wider.Precision-wider.Scale >= intDigits
	case wider.Kind == value.Decimal && t.Kind == value.Decimal:
		return wider.Scale >= t.Scale && wider.Precision-wider.Scale >= t.Precision-t.Scale
	default:
		return wider == t || wider.Kind == value.Timestamp && t.Kind == value.Date
	}
}

// Selection is some of a source's rows.
type Selection struct {
	source  *Source
	Columns []*compiler.Column
	// excluded selects the rows that the gate stops, in place of those that it passes.
	excluded bool
	// since, if not empty, is the SQL for the oldest modified time wanted.
	since      string
	inKeyOrder bool
}

// All is every row that is not excluded.
func (s *Source) All() Selection { return Selection{source: s, Columns: s.feed.Columns} }

// Keys is the narrow columns of every row that is not excluded.
func (s *Source) Keys() Selection { return Selection{source: s, Columns: NarrowColumns(s.feed)} }

// ExcludedKeys is the key of every row that is excluded.
func (s *Source) ExcludedKeys() Selection {
	return Selection{source: s, Columns: s.feed.Key, excluded: true}
}

// ChangedSince is the rows modified at or after a time, and those that lack a time or a key.
func (s *Source) ChangedSince(modified value.Value) Selection {
	selection, t := s.All(), s.feed.Modified[0].Type
	if selection.since = s.d.null(s.d.columnType(t, false)); modified.State == value.Valid {
		selection.since = s.d.literal(t, modified.Text)
	}
	return selection
}

// InKeyOrder asks for the rows in the order of their keys, and reports false if the source cannot sort them
// as they stand. The order is still not certain: an untyped column may hold anything.
func (s Selection) InKeyOrder() (Selection, bool) {
	traits := s.source.d.Traits()
	// A file is often in order already, and sorting its text would spoil that.
	s.inKeyOrder = !s.source.isCopy
	return s, !traits.Distributed && (traits.Untyped || s.source.IsNative(s.source.feed.Key))
}

// TypedQuery gives columns that are all native with just the types that a target of the same dialect has.
func (s Selection) TypedQuery() string { return s.encoded().String() }

func (s Selection) encoded() query {
	d := s.source.d
	return s.query(func(c *compiler.Column, raw string) string { return d.cast(raw, d.columnType(c.Type, false)) })
}

// Query gives the raw values, under the columns' names in the spec.
func (s Selection) Query() string {
	return s.query(func(c *compiler.Column, raw string) string {
		if s.source.native[c] {
			return asResult(s.source.d, c, raw)
		}
		return raw
	}).String()
}

// typed gives the rows as converter.rows does, for an engine that moves them by itself.
func (s Selection) typed() ([]assignment, query) {
	return s.source.rows(block(s.query(func(_ *compiler.Column, raw string) string { return raw }).String()), s.Columns, false)
}

func (s Selection) query(output func(c *compiler.Column, raw string) string) query {
	feed, d := s.source.feed, s.source.d
	q, r := s.rows()
	isMarker, isNoMarker := never, always
	if feed.DeletedWhen != nil {
		isMarker, isNoMarker = r.holds(feed.DeletedWhen), r.fails(feed.DeletedWhen)
	}
	narrow := NarrowColumns(feed)
	q.columns = aliased(each(s.Columns, func(c *compiler.Column) assignment {
		raw := output(c, r.raw(c))
		if !slices.Contains(narrow, c) {
			// A marker passes the gate whatever else it holds, so it must take nothing else along.
			raw = when(isNoMarker, raw)
		}
		return assignment{d.quote(c.Name), raw}
	}))
	clauses := each(prove.SourceGate(feed), func(c compiler.Clause) string { return explained(r.condition(c.When, !s.excluded), c.Because) })
	switch {
	case s.excluded:
		q.where = append(q.where, isNoMarker, or(clauses...))
	case feed.DeletedWhen != nil:
		q.where = append(q.where, or(isMarker, and(clauses...)))
	default:
		q.where = append(q.where, clauses...)
	}
	if s.since != "" {
		q.where = append(q.where, s.isRecent(r))
	}
	if s.inKeyOrder {
		q.orderBy = each(feed.Key, func(c *compiler.Column) string {
			if c.Type.Kind == value.String {
				return r.value(c)
			}
			return r.raw(c)
		})
	}
	return q
}

func (s Selection) isRecent(r row) string {
	feed, d := s.source.feed, s.source.d
	modified, misfit := feed.Modified[0], never
	time := r.value(modified)
	if s.source.native[modified] && s.source.IsNative(feed.Modified[:1]) {
		// The bare column lets the source use an index.
		time, misfit = r.raw(modified), not(parens(d.fits(modified.Type, r.raw(modified))))
	}
	terms := []string{d.compare(modified.Type, time, ">=", s.since), isNull(time), misfit}
	for _, c := range feed.Modified[1:] {
		terms = append(terms, isNull(r.value(c)))
	}
	for _, c := range feed.Key {
		terms = append(terms, isNull(r.raw(c)))
	}
	return or(terms...)
}

// rows is the FROM of the query, which for a journal has only the newest versions, and a way to test its rows.
func (s Selection) rows() (query, row) {
	v, feed, d := s.source.converter, s.source.feed, s.source.d
	tested := union(feed, prove.Columns(prove.Predicates(feed.Exclude.Clauses)...), markerColumns(feed))
	if feed.Journal {
		tested = union(feed, tested, feed.Key, feed.Modified)
	} else if s.since != "" {
		tested = union(feed, tested, feed.Modified)
	}
	table := tableName(d, feed.Source.Table)
	if s.source.isCopy {
		table = d.quote(copyTable)
	}
	stored := func(c *compiler.Column) string {
		switch {
		case s.source.isCopy:
			return "s." + d.quote(c.Name)
		case v.native[c] && c.Type.Kind != value.String:
			return "s." + d.quote(c.From)
		default:
			return d.extract(c.Type, d.expose(sourceColumn{c, "s." + d.quote(c.From), feed.Source.Table, s.source.catalogTypes[c], v.isLocal(c)}))
		}
	}
	r := row{d: d, raw: stored}
	r.value = func(c *compiler.Column) string {
		switch {
		case c.Type.Kind == value.String:
			return d.exact(r.raw(c))
		case len(v.stages(c)) > 0:
			return v.typed(c)
		default:
			return when(d.fits(c.Type, r.raw(c)), r.raw(c))
		}
	}
	if !feed.Journal && s.source.IsNative(tested) {
		return query{from: table + " AS s"}, r
	}
	needed := union(feed, s.Columns, tested, feed.Key)
	renamed := query{columns: aliased(each(needed, func(c *compiler.Column) assignment { return assignment{d.quote(c.Name), stored(c)} })), from: table + " AS s"}
	r.raw = func(c *compiler.Column) string { return "s." + d.quote(c.Name) }
	q := query{from: v.layers(renamed.block(), columnNames(d, needed), tested)}
	if feed.Journal {
		q.columns = []string{"s.*"}
		return newest(r, feed, q), r
	}
	return q, r
}

// newest keeps, of a query's rows, the last version of each key, and each row that lacks a key or a time.
func newest(r row, feed *compiler.Feed, versions query) query {
	placed := cases("0", branch{allOf(each(union(feed, feed.Key, feed.Modified), func(c *compiler.Column) string { return notNull(r.value(c)) })...), "1"})
	order := each(feed.Modified, func(c *compiler.Column) string { return r.d.orderBy(c.Type, r.value(c), true) })
	window := "PARTITION BY " + indent(commas(append(r.grouping(feed.Key), placed))) + "\nORDER BY " + indent(commas(order))
	versions.columns = append(versions.columns, placed+" AS _gate_placed", "RANK() OVER "+block(window)+" AS _gate_rank")
	return query{from: versions.block() + " AS s", where: []string{or("s._gate_rank = 1", "s._gate_placed = 0")}}
}
