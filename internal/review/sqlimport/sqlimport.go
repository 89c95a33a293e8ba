// Package sqlimport drafts a feed whose halves mean what a team's extract and load do, and says where the two disagree.
package sqlimport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/edit/scaffold"
	"gatec/internal/review/sqlread"
	"gatec/internal/review/sqlrows"
	"gatec/internal/run/address"
	"gatec/lang"
)

// The names of a draft's connections.
const (
	sourceName = "src"
	targetName = "dwh"
)

// Dialects lists the engines whose SQL can be read, and that a spec can name.
func Dialects() []string {
	return slices.DeleteFunc(sqlread.DialectNames(), func(name string) bool { return !slices.Contains(compiler.Engines, name) })
}

// Input is a file of SQL, and the engine that runs it. With Request.From, the engine may be left out.
type Input struct{ Path, Engine string }

// Request says what to import.
type Request struct {
	Extract, Load Input
	// From is the source's database, or nil if types and values must come from the queries.
	From *address.Address
	// Dir is where the draft will stand, as its paths are relative to that.
	Dir string
}

// Result is a draft, and what is wrong with the queries.
type Result struct {
	Feed string
	// Spec is the feed's file, which is also among Files.
	Spec     string
	Files    []scaffold.File
	Findings []finding.Finding
}

// draft is a feed on its way to text.
type draft struct {
	Request
	model         *sqlrows.Model
	feed          *compiler.Feed
	extract, load *half
	// database is nil without Request.From.
	database *database

	selected []*compiler.Column
	leftOut  []sqlread.Output
	// keyRemark says where the key came from, if it is a guess.
	keyRemark string
	// hasNulls has the columns in which the source has a null today.
	hasNulls map[*compiler.Column]bool
	// nullsNamed has those whose nulls the extract speaks of. It is nil until it is needed.
	nullsNamed map[*compiler.Column]bool
}

// half is one query, and the clauses that say the same.
type half struct {
	Input
	query   *sqlrows.Query
	filter  *sqlrows.Filter
	clauses []clause
}

// Import reads the queries, and with Request.From the source. It writes nothing.
func Import(ctx context.Context, request Request) (result *Result, err error) {
	d := &draft{Request: request, feed: &compiler.Feed{}, hasNulls: map[*compiler.Column]bool{}}
	d.model = &sqlrows.Model{Feed: d.feed, IsDraft: true}
	if request.From != nil {
		if d.database, err = openDatabase(ctx, *request.From); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, d.database.Close()) }()
		d.Extract.Engine = cmp.Or(d.Extract.Engine, d.database.Dialect().Name())
		d.Load.Engine = cmp.Or(d.Load.Engine, d.Extract.Engine)
		d.model.Catalog = func(side sqlrows.Side, table []string) *compiler.Catalog {
			if side == sqlrows.Target && d.extract.query.Dialect.SameTable(table, d.feed.Source.Table) {
				return nil // The load reads a copy of that table.
			}
			return d.database.catalog(ctx, table)
		}
	}
	if err := d.readQueries(ctx); err != nil {
		return nil, err
	}
	d.chooseKey()
	d.translate()
	if err := d.chooseDomains(ctx); err != nil {
		return nil, err
	}
	// Again, since a test that ignores letter case also matches the domains' other spellings.
	d.translate()
	d.settleColumns()
	return d.finish()
}

func (d *draft) readQueries(ctx context.Context) (err error) {
	if d.extract, err = d.read(d.Extract, sqlrows.Source); err != nil {
		return err
	}
	extract := d.extract.query
	if len(extract.Main.Name) == 0 {
		cause := extract.Obstacles[0]
		return &sqlread.Error{
			Range:   cause.Range,
			Message: "the extract must read a table, and gatec cannot model " + cause.What,
		}
	}
	if err := d.database.require(ctx, extract.Main); err != nil {
		return err
	}
	d.selected, d.leftOut = extract.Select()
	extract.GuessTypes()
	if d.load, err = d.read(d.Load, sqlrows.Target); err != nil {
		return err
	}
	d.load.query.GuessTypes()
	table := extract.Main.Name
	if writes := d.load.query.Writes; len(writes) > 0 {
		table, d.feed.Target.Table = writes, writes
	}
	d.feed.Name = feedName(table[len(table)-1])
	if d.feed.Target.Table == nil {
		d.feed.Target.Table = compiler.Table{d.feed.Name}
	}
	return d.database.failure()
}

func (d *draft) read(input Input, side sqlrows.Side) (*half, error) {
	dialect, ok := sqlread.DialectNamed(input.Engine)
	if !ok || !slices.Contains(Dialects(), input.Engine) {
		return nil, fmt.Errorf("there is no dialect %q; the dialects are %s", input.Engine, strings.Join(Dialects(), ", "))
	}
	if info, err := os.Stat(input.Path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", input.Path)
	}
	data, err := compiler.ReadSpec(compiler.Disk{}, input.Path)
	if err != nil {
		return nil, err
	}
	query, failure := d.model.Read(lang.NewSource(filepath.Clean(input.Path), data), side, sqlread.Options{Dialect: dialect})
	if failure != nil {
		return nil, failure
	}
	return &half{Input: input, query: query}, nil
}

// feedName makes a name that needs no quotes in a spec, in a shell, or as a file's name.
func feedName(table string) string {
	name := strings.Join(words(table), "_")
	if name == "" || lang.QuoteName(name) != name || strings.EqualFold(name, "project") {
		return "t_" + name
	}
	return name
}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// finish writes the draft out, compiles that text, and judges the queries by it.
func (d *draft) finish() (*Result, error) {
	feedText, err := d.feedText()
	if err != nil {
		return nil, err
	}
	result := &Result{Feed: d.feed.Name}
	var parsed []*lang.File
	for _, spec := range [][2]string{{compiler.ProjectFile, d.projectText()}, {d.feed.Name + compiler.Extension, feedText}} {
		path := filepath.Join(d.Dir, spec[0])
		if result.Spec, err = lang.Format(compiler.Parse(path, []byte(spec[1]))); err != nil {
			return nil, fmt.Errorf("no spec could be drafted: %w", err)
		}
		parsed = append(parsed, compiler.Parse(path, []byte(result.Spec)))
		result.Files = append(result.Files, scaffold.File{Path: spec[0], Content: []byte(result.Spec)})
	}
	project, findings := compiler.Compile(withoutLock{}, cmp.Or(d.Dir, "."), parsed)
	if len(findings) > 0 {
		return nil, fmt.Errorf("no spec could be drafted: %s", findings[0].Message)
	}
	if d.database != nil {
		text, err := d.database.pin(project.Feeds[0]).Text()
		if err != nil {
			return nil, err
		}
		result.Files = append(result.Files, scaffold.File{Path: compiler.LockFile, Content: text})
	}
	result.Findings = d.judge(project)
	return result, nil
}

// withoutLock is the disk, but for the sources.lock of a project that the draft is no part of.
type withoutLock struct{}

func (withoutLock) Open(name string) (fs.File, error) {
	if filepath.Base(name) == compiler.LockFile {
		return nil, fs.ErrNotExist
	}
	return compiler.Disk{}.Open(name)
}
