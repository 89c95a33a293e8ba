// Package dbt writes the views of feeds as a dbt project: models, their sources and descriptions, and tests that
// warn while rows are held.
package dbt

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/sqlgen"
	"gatec/sqlgen/dialect"
)

// Project is the feeds that have one target connection, which is dbt's.
type Project struct {
	connection *compiler.Connection
	d          sqlgen.Queries
	feeds      []*compiler.Feed
}

// New picks, from all of a spec's feeds, those that can be models on a connection.
func New(all []*compiler.Feed, connection *compiler.Connection, d sqlgen.Queries) Project {
	feeds := slices.DeleteFunc(slices.Clone(all), func(feed *compiler.Feed) bool {
		return feed.Broken || feed.Target.Connection != connection || feed.Target.File != nil ||
			compiler.IsFolder(feed.Source.Connection.Engine)
	})
	return Project{connection, dialect.ForViews(d), feeds}
}

// Check reports what dbt cannot do of a feed that sqlgen.CheckViews accepts.
func (p Project) Check(feed *compiler.Feed) (findings []finding.Finding) {
	refuse := func(message, help string) {
		findings = append(findings, finding.Finding{
			Code: finding.Unsupported, Severity: finding.Error, Feed: feed.Name, Range: feed.Range, Message: message, Help: help,
		})
	}
	if feed.Target.Connection != p.connection {
		refuse(fmt.Sprintf("a dbt project has one database, and this feed's target is %s, not %s", feed.Target.Connection.Name, p.connection.Name),
			"build a project for each connection, with --feed and --out")
	}
	for _, table := range append(sqlgen.LandedTables(feed), feed.Target.Table) {
		if strings.ContainsAny(strings.Join(table, ""), "\"'`]\\") {
			refuse("dbt does not escape a quote, bracket or backslash in a name, and "+table.Spell()+" has one",
				"rename it, or use --format views")
		}
	}
	return findings
}

// Models writes a feed's three models, and the file that describes them.
func (p Project) Models(feed *compiler.Feed) []sqlgen.File {
	relations := &relations{Queries: p.d, project: p, feed: feed}
	newViews := sqlgen.NewViews
	// The check of a pin names the table, and only dbt knows its target's schema.
	for _, reader := range append(feed.Ancestors(), feed) {
		if slices.ContainsFunc(sqlgen.LandedTables(reader), func(table compiler.Table) bool { return len(table) == 1 }) {
			newViews = sqlgen.NewGeneralViews
		}
	}
	views := newViews(feed, relations)
	var files []sqlgen.File
	for _, role := range sqlgen.ViewRoles {
		query := views.Query(role).String()
		files = append(files, file(modelName(feed, role)+".sql", header(feed, sqlgen.ViewPurpose(role))+"\n"+relations.template(query)+"\n"))
	}
	return append(files, file("schema.yml", p.describe(feed)))
}

// Tests writes the tests that warn while a feed holds rows.
func (p Project) Tests(feed *compiler.Feed) (files []sqlgen.File) {
	for _, role := range []sqlgen.Role{sqlgen.TrapRole, sqlgen.QuarantineRole} {
		name := modelName(feed, role)
		files = append(files, file(name+"_is_empty.sql",
			header(feed, "Warns while rows are held.")+"\n{{ config(severity='warn') }}\nSELECT * FROM "+ref(name)+"\n"))
	}
	return files
}

// Settings is dbt_project.yml.
func Settings() sqlgen.File {
	return file("dbt_project.yml", yamlHeader+"name: gatec\nprofile: gatec\nquoting:\n  identifier: true\n")
}

func file(name, text string) sqlgen.File {
	return sqlgen.File{Name: name, Side: sqlgen.TargetSide, Text: text}
}

func header(feed *compiler.Feed, about string) string {
	return asText(sqlgen.Script(fmt.Sprintf("%s for feed %s. Change the spec, not this file.\n%s", sqlgen.Marker[len("-- "):], feed.Name, about)))
}

func modelName(feed *compiler.Feed, role sqlgen.Role) string {
	return identifier(feed.Name) + string(role)
}

// identifier is a name that dbt takes anywhere. If it had to change, a hash keeps it apart from others.
func identifier(name string) string {
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if plain == name {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return plain + "_" + hex.EncodeToString(sum[:4])
}
