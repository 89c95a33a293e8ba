// Package sqlgen writes all of gatec's SQL, and is the only package that knows how engines differ.
//
// A Source gives the statements that read a feed's rows, and a Target those that store them. Both are
// written once, against the dialect interface. Every name and value is quoted into the text, so the
// statements need no parameters and run the same from a file as from the runner.
package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/value"
)

// Dialect is one engine's way of saying things. Its methods take and return SQL text.
// A dialect embeds standard, and overrides only what its engine does otherwise.
type Dialect interface {
	Name() string
	Traits() Traits
	// StoredType reads a type from the catalog. It reports false unless each value of such a column is
	// stored the way that gatec would store it.
	StoredType(catalogType string) (value.Type, bool)

	naming
	converting
	comparing
	storing
}

// Traits are the limits and habits of an engine that shared code must respect.
type Traits struct {
	// MaxName is the longest name of a table or column, in bytes.
	MaxName int
	// MaxKey is how many bytes the string and bytes columns of one key may hold together, or 0 for any number.
	MaxKey int
	// FoldsNames is set when names match whatever their letter case.
	FoldsNames bool
	// StoresNUL is set when a string may hold a zero byte.
	StoresNUL bool
	// SendsText is set when a typed column of a result arrives as text that value.Type.Canonical reads, with no cast.
	SendsText bool
	// Untyped is set when a column may hold values of any type, so that its declared type proves nothing.
	Untyped bool
	// Embedded is set for the engine that runs inside gatec.
	Embedded bool
	// CommitsDDL is set when making a table ends a transaction.
	CommitsDDL bool
	// MovesWithoutSnapshot is set when each INSERT … SELECT sees its own moment, although plain queries can share one.
	MovesWithoutSnapshot bool
	// NeedsIndexes is set when a join that has no index compares every pair of rows.
	NeedsIndexes bool
	// Distributed is set when a table may be far too large to sort on the one node that sends its rows.
	Distributed bool
	// ColumnsHideAliases is set when t.id, in a subquery whose table has a column t, is taken for a field of that column.
	ColumnsHideAliases bool
}

type naming interface {
	quote(name string) string
	// qualify drops the parts of a table's name that the engine has no place for.
	qualify(table compiler.Table) compiler.Table
	text(s string) string
	literal(t value.Type, canonical string) string
	columnType(t value.Type, isKey bool) string
	// bounded narrows a string or bytes type to so many characters, where only such a column can be in a key.
	bounded(columnType string, most int) string
	// rawType is the type of a column that holds values as they came.
	rawType(t value.Type) string
	// null is a null of a column type.
	null(columnType string) string
	// values is a table of literal rows, with quoted column names.
	values(columns []string, rows [][]string) string
}

type converting interface {
	// expose undoes what extract would get wrong about a column of some types.
	expose(column sourceColumn) string
	// isInstant reports whether a type of timestamp knows its zone, although StoredType accepts it.
	isInstant(catalogType string) bool
	// extract reads a source column of any type as a raw value.
	extract(t value.Type, column string) string
	// parse converts a raw value, or gives null where value.Type.Canonical would refuse it. It never fails.
	parse(t value.Type, raw string) string
	// fits holds unless a column of the right type has a value that gatec has no spelling for, such as infinity.
	fits(t value.Type, column string) string
	cast(typed, columnType string) string
	// spell turns a typed value into a raw one that parse accepts.
	spell(t value.Type, typed string) string
	// show turns a raw value into text for people.
	show(t value.Type, raw string) string
	// addSeconds gives null where the result would leave the years 1 to 9999.
	addSeconds(timestamp, seconds string) string
	// midnight turns a date into a timestamp.
	midnight(date string) string
	// now is the time in UTC.
	now() string
	// fence makes the engine compute a subquery's columns once, however often they are used.
	fence(query string) string
}

type comparing interface {
	// exact makes a source string compare byte for byte.
	exact(s string) string
	// lacks holds when a source column is null.
	lacks(t value.Type, column string) string
	// grouping gives the terms of a GROUP BY or PARTITION BY that tell all values apart, however long they are.
	grouping(t value.Type, typed string) []string
	// same is equality under which null equals null.
	same(a, b string) string
	compare(t value.Type, a, operator, b string) string
	orderBy(t value.Type, typed string, descending bool) string
	like(s string, pattern []patternPart) string
	concat(parts ...string) string
	// position counts from 1, and is 0 when s lacks the part.
	position(s, part string) string
	byteLength(s string) string
	// call applies length, lower, upper or trim.
	call(function compiler.Function, s string) string
	// exactNumber prepares an int or decimal for arithmetic. The result is 10^scale times the value.
	exactNumber(t value.Type, typed string) (number string, scale int)
	// float converts a number.
	float(number string) string
	// tolerate makes arithmetic that overflows give null.
	tolerate(condition string) string
	// limits says what else of a feed the engine cannot hold exactly.
	limits(feed *compiler.Feed) []limit
}

type storing interface {
	// session returns the settings that the statements rely on.
	session() []string
	// querySession is what a file that holds one query must say first.
	querySession() []string
	// begin starts the load's transaction, if the engine has them. With snapshot, all reads see one moment.
	begin(snapshot bool) []string
	beginRead() []string
	commit() []string
	rollback() []string
	// lock waits until no other load holds the table, and holds it to the end of the load.
	lock(table compiler.Table) []string
	// unlock is empty where the end of the transaction frees the lock.
	unlock(table compiler.Table) []string
	// tryLock is a query that takes the same lock until the session ends, and says whether it did.
	// It is empty where the connector has to lock.
	tryLock(table compiler.Table) string
	// stopIf fails, with the text of the summary's error, if there is one. The summary is among the scratch tables.
	stopIf(summary string, scratches []string) []string

	// columnsOf is a query for the name and type of each column of a table or view, with no rows if there is none.
	columnsOf(table compiler.Table) string
	// uniqueKeysOf is a query for the name of each constraint that makes rows unique and each of its columns, or empty.
	uniqueKeysOf(table compiler.Table) string
	// schemaExists is a query with a row if the table's schema exists. It is empty where DDL can be undone.
	schemaExists(table compiler.Table) string
	createSchema(table compiler.Table) []string
	createTable(name string, definitions, primaryKey []string) []string
	// addPrimaryKey is empty unless it is faster to add a key after the rows.
	addPrimaryKey(table string, columns []string) string
	createView(name, query string) []string
	// addMissingColumns is empty where a repeatable script cannot do that.
	addMissingColumns(table string, definitions []string) []string
	widen(table, column string, from, to value.Type) []string

	// scratchName places a table that lives as long as one load of a target.
	scratchName(table, target compiler.Table) compiler.Table
	// indexTerm stands for a string or bytes column in an index, of which it may take so many characters.
	indexTerm(column string, most int) string
	createScratch(name string, definitions []string) []string
	createScratchAs(name, query string, key []string) []string
	// prepareScratch readies a filled table for joins on its key.
	prepareScratch(table compiler.Table, key []string) []string
	dropScratch(names []string) []string

	// joinInBulk keeps the planner from comparing every pair of rows when it expects few, or lets it choose again.
	joinInBulk(isOn bool) []string
	// probe joins a table, as t, by looking up each row in its primary key.
	probe(table, on string) string
	// updateFrom updates the table, as t, from the rows of a query, as c.
	updateFrom(table, query, on string, set []assignment) string
	// empty removes all rows of a table, provided that the load got as far as its summary.
	empty(table, summary string) string
}

var dialects = []Dialect{sqlite{}, postgres{}, mysql{name: "mysql"}, mysql{name: "mariadb"}, duckdb{}, trino{}}

// Names lists the dialects.
func Names() []string {
	return each(dialects, Dialect.Name)
}

// Lookup finds the dialect of an engine. CSV files are read through the embedded SQLite.
func Lookup(engine string) (Dialect, error) {
	if engine == "csv" {
		return sqlite{}, nil
	}
	if i := slices.Index(Names(), engine); i >= 0 {
		return dialects[i], nil
	}
	return nil, fmt.Errorf("there is no dialect %q; the dialects are %s", engine, strings.Join(Names(), ", "))
}

// MustLookup is Lookup for a name that the program itself holds.
func MustLookup(engine string) Dialect {
	d, err := Lookup(engine)
	if err != nil {
		panic(err)
	}
	return d
}
