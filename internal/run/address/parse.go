package address

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// The values of Address.Scheme.
const (
	SQLite    = "sqlite"
	CSV       = "csv"
	Parquet   = "parquet"
	MySQL     = "mysql"
	Postgres  = "postgres"
	Trino     = "trino"
	SQLServer = "sqlserver"
)

var (
	localSchemes  = []string{SQLite, CSV, Parquet}
	serverSchemes = []string{MySQL, Postgres, SQLServer, Trino}
)

func isLocal(scheme string) bool { return slices.Contains(localSchemes, scheme) }

// isOnlyBuilt holds for an engine that has a dialect and no connector.
func isOnlyBuilt(engine string) bool { return engine == "duckdb" || engine == "snowflake" }

func onlyBuilt(engine string) error {
	return fmt.Errorf("gatec writes SQL for %s, but cannot connect to it; run the files of `gatec build` in its own shell, "+
		"or try the feed on another engine, such as sqlite:try.db", engine)
}

var schemeAliases = map[string]string{"postgresql": Postgres, "mariadb": MySQL, "mssql": SQLServer}

// ParseURL reads a connection URL. A relative path in it starts at dir.
func ParseURL(location, dir string) (Address, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(location), ":")
	scheme = strings.ToLower(scheme)
	if alias, ok := schemeAliases[scheme]; ok {
		scheme = alias
	}
	if isLocal(scheme) {
		path := strings.TrimPrefix(rest, "//")
		if path == "" {
			return Address{}, fmt.Errorf("the URL needs a path after %s:", scheme) //nolint:staticcheck,revive // The colon is part of the URL.
		}
		if HasSecret(path) {
			return Address{}, fmt.Errorf("%s needs a path, and this looks like a server's URL (it is not shown, as it holds a password)", scheme)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return Address{Scheme: scheme, Path: path}, nil
	}
	if isOnlyBuilt(scheme) {
		return Address{}, onlyBuilt(scheme)
	}
	rest, hasSlashes := strings.CutPrefix(rest, "//")
	if !slices.Contains(serverSchemes, scheme) || !hasSlashes {
		return Address{}, fmt.Errorf("the URL must start with %s:, %s://",
			strings.Join(localSchemes, ":, "), strings.Join(serverSchemes, "://, "))
	}
	server, err := parseServer(scheme, rest)
	return Address{Scheme: scheme, server: server}, err
}

// ErrMalformed stands in for url.Parse's errors, which quote the text.
var ErrMalformed = errors.New("the URL is malformed (it is not shown, as it may hold a password); " +
	"its form is SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE, and within a part / ? # @ ; are %2F %3F %23 %40 %3B")

func parseServer(scheme, rest string) (*url.URL, error) {
	at := strings.LastIndex(rest, "@")
	// With such a character before the @, part of a password would be taken for a host or database, and printed.
	if at >= 0 && strings.ContainsAny(rest[:at], "/?#") {
		return nil, ErrMalformed
	}
	server, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil {
		return nil, ErrMalformed
	}
	if at >= 0 {
		user, password, hasPassword := strings.Cut(rest[:at], ":")
		if server.User = url.User(unescape(user)); hasPassword {
			server.User = url.UserPassword(unescape(user), unescape(password))
		}
	}
	if misplacesSecret(server) {
		return nil, ErrMalformed
	}
	return server, nil
}

// unescape takes text with a stray % as it stands.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
