package compiler

import (
	"path/filepath"
	"slices"
	"strings"

	"gatec/compiler/finding"
	"gatec/lang"
)

// Engines are the words that may follow a connection's name.
var Engines = []string{sqliteEngine, "postgres", "mysql", "mariadb", "sqlserver", "trino", "duckdb", "snowflake", CSVEngine, ParquetEngine}

// sqliteEngine keeps its database in a file, which no extract may overwrite.
const sqliteEngine = "sqlite"

func (c *compilation) declareConnection(s *lang.Connection) {
	connection := &Connection{Range: c.file.Range(s.Name), Name: s.Name.Text, Engine: s.Engine.Text, Dir: filepath.Dir(c.file.Source.Path)}
	if !slices.Contains(Engines, connection.Engine) {
		c.errorf(s.Engine, finding.Undefined, "there is no engine %s", quote(strings.Trim(c.file.Range(s.Engine).Text(), "`"))).
			help("write %s", lang.Alternatives(Engines)).suggest(connection.Engine, slices.Values(Engines), lang.QuoteName)
	}
	if s.Default != nil {
		if password, found := findPassword(c.file.Range(s.Default).Text()); found {
			c.errorf(lang.Extent{Start: s.Default.Start + password.Start, End: s.Default.Start + password.End}, finding.Secret,
				"connection %s has a password in the spec", quote(connection.Name)).
				help("remove it, and give the URL in %s or with --conn; change the password if it was committed", connection.Variable())
		} else {
			connection.Default = s.Default.Value
		}
	}
	c.mapSchemas(connection, s)
	if c.claim("connection", s.Name, connection.Variable(), "both would read one GATEC_CONN_ variable") {
		c.connections[connection.Name], c.project.Connections = connection, append(c.project.Connections, connection)
	} else {
		c.skipped[connection.Name] = true
	}
}
