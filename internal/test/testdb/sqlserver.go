package testdb

import (
	"net/url"
	"sync"

	_ "github.com/microsoft/go-mssqldb" // registers "sqlserver"

	"gatec/internal/run/address"
)

// SQLServer is not among Engines, as CI has no such server.
const SQLServer = "sqlserver"

var sqlserverTurns sync.Mutex

// sqlserverDatabase keeps the server's default collation, which is mostly case-blind. It has row versions, so that
// a test can look at a target while a load is open. Babelfish always has them, and refuses to be told so.
func sqlserverDatabase(server url.URL, name string) database {
	settings := server.Query()
	if len(settings) == 0 && address.IsLoopback(server.Hostname()) {
		settings.Set("encrypt", "disable")
	}
	server.Scheme, server.Path, server.RawQuery = SQLServer, "", settings.Encode()
	alter := func(options string) string {
		return "IF @@VERSION NOT LIKE 'Babelfish%' EXEC ('ALTER DATABASE " + name + " SET " + options + "');\n"
	}
	return database{
		driver: SQLServer, dataSource: server.String(), path: "/" + name, turns: &sqlserverTurns,
		create: "CREATE DATABASE " + name + ";\n" + alter("ALLOW_SNAPSHOT_ISOLATION ON") + alter("READ_COMMITTED_SNAPSHOT ON"),
		drop:   alter("SINGLE_USER WITH ROLLBACK IMMEDIATE") + "DROP DATABASE " + name,
	}
}
