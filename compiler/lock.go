package compiler

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gatec/compiler/finding"
	"gatec/lang"
)

// LockFile holds the catalogs of a project's sources, at its root.
const LockFile = "sources.lock"

const (
	lockVersion = 1
	lockHeading = "# The sources' tables as `gatec pin` last found them. Commit this file, and do not edit it.\n"
)

// Lock is the content of sources.lock.
type Lock map[SourceTable]*Catalog

// SourceTable names a table of a connection, as the spec spells both.
type SourceTable struct {
	Connection string
	// parts has a zero byte between the parts of the table's name, which keeps the type comparable.
	parts string
}

// TableOn names a table of a connection.
func TableOn(connection *Connection, table Table) SourceTable {
	return SourceTable{connection.Name, strings.Join(table, "\x00")}
}

// Table returns the table's name.
func (s SourceTable) Table() Table { return strings.Split(s.parts, "\x00") }

// String spells the name as a spec does.
func (s SourceTable) String() string {
	parts := s.Table()
	for i, part := range parts {
		parts[i] = lang.QuoteName(part)
	}
	return lang.QuoteName(s.Connection) + ": " + strings.Join(parts, ".")
}

// Compare orders tables by connection, then by name.
func (s SourceTable) Compare(other SourceTable) int {
	return cmp.Or(strings.Compare(s.Connection, other.Connection), strings.Compare(s.parts, other.parts))
}

// lockDocument is a Lock as TOML has it.
type lockDocument struct {
	Version int         `toml:"version"`
	Tables  []lockTable `toml:"table,omitempty"`
}

type lockTable struct {
	Connection string       `toml:"connection"`
	Name       []string     `toml:"name"`
	Engine     string       `toml:"engine,omitempty"`
	FoldsNames bool         `toml:"names_ignore_case,omitempty"`
	UniqueKeys [][]string   `toml:"unique_keys,omitempty"`
	Columns    []lockColumn `toml:"columns,inline,multiline"`
}

type lockColumn struct {
	Name      string `toml:"name"`
	Type      string `toml:"type,omitempty"`
	NotNull   bool   `toml:"not_null,omitempty"`
	Collation string `toml:"collation,omitempty"`
	Inexact   bool   `toml:"inexact,omitempty"`
}

// Text gives the same bytes for the same catalogs, with a line for each column.
func (l Lock) Text() ([]byte, error) {
	document := lockDocument{Version: lockVersion}
	for _, name := range l.Tables() {
		catalog := l[name]
		table := lockTable{
			Connection: name.Connection, Name: name.Table(), Engine: catalog.Engine, FoldsNames: catalog.FoldsNames,
			UniqueKeys: slices.SortedFunc(slices.Values(catalog.UniqueKeys), slices.Compare),
		}
		for _, column := range catalog.Columns {
			table.Columns = append(table.Columns, lockColumn(column))
		}
		document.Tables = append(document.Tables, table)
	}
	text := bytes.NewBufferString(lockHeading)
	err := toml.NewEncoder(text).Encode(document)
	return text.Bytes(), err
}

// Tables lists the pinned tables, in order.
func (l Lock) Tables() []SourceTable {
	tables := make([]SourceTable, 0, len(l))
	for name := range l {
		tables = append(tables, name)
	}
	slices.SortFunc(tables, SourceTable.Compare)
	return tables
}

// loadedLock has a nil Lock if there is no such file, or if it is damaged.
type loadedLock struct {
	Lock
	reporter
}

func loadLock(fsys fs.FS, root string) *loadedLock {
	path, loaded := filepath.Join(root, LockFile), &loadedLock{}
	data, err := fs.ReadFile(fsys, filepath.ToSlash(path))
	source := &lang.Source{Path: path, Text: lang.Decode(data)}
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		loaded.errorAt(lang.Range{Source: source}, finding.Syntax, "%v", readError(path, err))
	default:
		loaded.parse(source)
	}
	return loaded
}

func (l *loadedLock) parse(source *lang.Source) {
	var document lockDocument
	err := toml.NewDecoder(strings.NewReader(source.Text)).DisallowUnknownFields().Decode(&document)
	unknown, hasUnknown := errors.AsType[*toml.StrictMissingError](err)
	malformed, isMalformed := errors.AsType[*toml.DecodeError](err)
	switch {
	case document.Version > lockVersion:
		l.errorAt(lineOf(source, "version", 0), finding.Syntax, "%s has version %d, from a newer gatec", LockFile, document.Version).
			help("upgrade gatec, or write it again with `gatec pin`")
	case hasUnknown:
		l.damaged(placeOf(source, &unknown.Errors[0]), "it has an unknown field")
	case isMalformed:
		l.damaged(placeOf(source, malformed), strings.TrimPrefix(malformed.Error(), "toml: "))
	case err != nil:
		l.damaged(lineOf(source, "", 0), strings.TrimPrefix(err.Error(), "toml: "))
	case document.Version != lockVersion:
		l.damaged(lineOf(source, "", 0), fmt.Sprintf("it lacks `version = %d`", lockVersion))
	default:
		l.take(source, document.Tables)
	}
}

func (l *loadedLock) take(source *lang.Source, tables []lockTable) {
	lock := make(Lock, len(tables))
	for i, table := range tables {
		name := TableOn(&Connection{Name: table.Connection}, table.Name)
		catalog := &Catalog{Engine: table.Engine, FoldsNames: table.FoldsNames, UniqueKeys: table.UniqueKeys}
		for _, column := range table.Columns {
			catalog.Columns = append(catalog.Columns, CatalogColumn(column))
		}
		fault := ""
		switch {
		case table.Connection == "" || len(table.Name) == 0 || !catalog.Exists():
			fault = "a table needs a connection, a name and columns"
		case lock[name] != nil:
			fault = fmt.Sprintf("table %s stands twice", name)
		case slices.ContainsFunc(table.UniqueKeys, func(key []string) bool { return len(key) == 0 }):
			fault = fmt.Sprintf("table %s has a unique key of no columns", name)
		}
		if fault != "" {
			l.damaged(lineOf(source, "[[table]]", i), fault)
			return
		}
		lock[name] = catalog
	}
	l.Lock = lock
}

func (l *loadedLock) damaged(at lang.Range, cause string) {
	if strings.HasPrefix(at.Source.Text[at.Start:], "<<<<<<<") {
		cause = "it has a merge conflict"
	}
	l.errorAt(at, finding.Syntax, "%s is damaged: %s", LockFile, cause).help("write it again with `gatec pin`")
}

// placeOf covers the rest of the line on which the decoder stopped.
func placeOf(source *lang.Source, err *toml.DecodeError) lang.Range {
	row, column := err.Position()
	at := lineOf(source, "", row-1)
	at.Start = min(at.Start+column-1, at.End)
	return at
}

// lineOf covers the nth line, from 0, among those that have a prefix. If there is none, it is the file's start.
func lineOf(source *lang.Source, prefix string, nth int) lang.Range {
	at, start := lang.Range{Source: source}, 0
	for line := range strings.Lines(source.Text) {
		if strings.HasPrefix(line, prefix) {
			if nth == 0 {
				at.Start, at.End = start, start+len(strings.TrimRight(line, "\r\n"))
				break
			}
			nth--
		}
		start += len(line)
	}
	return at
}

// Pin gives the project's sources and lookups the catalogs that a lock has for them. A nil lock unpins them.
func (p *Project) Pin(lock Lock) {
	p.Lock = lock
	for _, feed := range p.Feeds {
		connection := feed.Source.Connection
		if connection == nil {
			continue
		}
		feed.Source.HasLock = lock != nil
		feed.Source.Pinned = lock[TableOn(connection, feed.Source.Table)]
		for _, lookup := range feed.Lookups {
			lookup.Pinned = lock[TableOn(connection, lookup.Table)]
		}
	}
}
