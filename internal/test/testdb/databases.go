package testdb

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"           // registers "pgx"
	_ "github.com/trinodb/trino-go-client/trino" // registers "trino"
)

// database says how to make and drop one database on a server.
type database struct {
	driver, dataSource string
	create, drop       string
	// path names the database in a gatec URL.
	path string
	// turns is set for a server that cannot make or drop two databases at once.
	turns *sync.Mutex
}

var databases = map[string]func(server url.URL, name string) database{
	"postgres": postgresDatabase,
	"mysql":    mysqlDatabase,
	"mariadb":  mysqlDatabase,
	"trino":    trinoSchema,
	SQLServer:  sqlserverDatabase,
}

// postgresDatabase sorts as a dictionary does, as most real ones do. Byte order would hide ordering bugs.
func postgresDatabase(server url.URL, name string) database {
	return database{
		driver: "pgx", dataSource: server.String(), path: "/" + name,
		create: "CREATE DATABASE " + name + " TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER icu ICU_LOCALE 'en-US'",
		drop:   "DROP DATABASE " + name + " WITH (FORCE)",
	}
}

// mysqlDatabase keeps the server's default character set and collation, which are case-blind.
func mysqlDatabase(server url.URL, name string) database {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", server.Host, server.User.Username()
	config.Passwd, _ = server.User.Password()
	return database{
		driver: "mysql", dataSource: config.FormatDSN(), path: "/" + name,
		create: "CREATE DATABASE " + name, drop: "DROP DATABASE " + name,
	}
}

func trinoSchema(server url.URL, name string) database {
	catalog, _, _ := strings.Cut(strings.TrimPrefix(server.Path, "/"), "/")
	endpoint := url.URL{Scheme: "http", User: server.User, Host: server.Host, RawQuery: url.Values{"catalog": {catalog}}.Encode()}
	return database{
		driver: "trino", dataSource: endpoint.String(), path: "/" + catalog + "/" + name,
		create: "CREATE SCHEMA " + name, drop: "DROP SCHEMA " + name + " CASCADE",
	}
}

func (d database) exec(statement string) error {
	if d.turns != nil {
		d.turns.Lock()
		defer d.turns.Unlock()
	}
	// A connection that the test left in a transaction would otherwise block the drop for good.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	db, err := sql.Open(d.driver, d.dataSource)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement)
	return errors.Join(err, db.Close())
}
