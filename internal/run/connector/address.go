package connector

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen"
)

// Address is where a connection leads. Printing one never shows a password.
type Address struct {
	// Name is the connection's name in the spec.
	Name   string
	Scheme string
	// Path is the file of a SQLite database or the folder of CSV files.
	Path string
	// server is nil if there is a Path.
	server *url.URL
}

func (a Address) String() string {
	if a.server == nil {
		return a.Scheme + ":" + a.Path
	}
	return a.Scheme + "://" + a.server.Host + a.server.EscapedPath()
}

// SameAs reports whether two addresses lead to one database as one user.
func (a Address) SameAs(other Address) bool {
	if a.server != nil && other.server != nil {
		return a.server.String() == other.server.String()
	}
	mine, myErr := os.Stat(a.Path)
	theirs, theirErr := os.Stat(other.Path)
	return a.Scheme == other.Scheme && myErr == nil && theirErr == nil && os.SameFile(mine, theirs)
}

// Reaches reports whether a session at the address can read a source table of another address, and under which name.
func (a Address) Reaches(other Address, table compiler.Table) (compiler.Table, bool) {
	if a.SameAs(other) {
		return table, true
	}
	if rename, ok := renamers[a.Scheme]; ok && a.Scheme == other.Scheme {
		return rename(*other.server, *a.server, table)
	}
	return nil, false
}

// renamers has an entry for each scheme whose sessions can read beyond the database that their URL names.
var renamers = map[string]func(server, other url.URL, table compiler.Table) (compiler.Table, bool){"trino": trinoNames}

// Book holds the URLs that were given for connections, by name.
type Book map[string]string

// ParseBook reads NAME=URL arguments. Its errors repeat no part of a URL.
func ParseBook(arguments []string, connections []*compiler.Connection) (Book, error) {
	book := Book{}
	for _, argument := range arguments {
		name, location, ok := strings.Cut(argument, "=")
		if !ok || !slices.ContainsFunc(connections, func(c *compiler.Connection) bool { return c.Name == name }) {
			var names []string
			for _, c := range connections {
				names = append(names, c.Name)
			}
			return nil, fmt.Errorf("--conn takes NAME=URL, where NAME is a connection of the project: %s", strings.Join(names, ", "))
		}
		book[name] = location
	}
	return book, nil
}

// Resolve takes a connection's URL from the book, or else the environment, or else the spec.
func (b Book) Resolve(c *compiler.Connection) (address Address, err error) {
	location, given := b[c.Name]
	if !given {
		// A variable that is set but empty is a secret that failed to arrive, and must not send rows to the default.
		location, given = os.LookupEnv(c.Variable())
	}
	if given {
		address, err = ParseURL(location, "")
	} else {
		address, err = Default(c)
	}
	if err != nil {
		return Address{}, fmt.Errorf("connection %s: %w", c.Name, err)
	}
	address.Name = c.Name
	return address, nil
}

// Default returns the address that the spec gives a connection.
func Default(c *compiler.Connection) (Address, error) {
	switch {
	case isOnlyBuilt(c.Engine) && !strings.Contains(c.Default, ":"):
		return Address{}, fmt.Errorf("%w, with --conn %s=URL or %s", onlyBuilt(c.Engine), c.Name, c.Variable())
	case c.Default == "":
		return Address{}, fmt.Errorf("it has no URL; give --conn %s=URL or set %s", c.Name, c.Variable())
	case isLocal(c.Engine) && !strings.HasPrefix(c.Default, c.Engine+":"):
		return ParseURL(c.Engine+":"+c.Default, c.Dir)
	default:
		return ParseURL(c.Default, c.Dir)
	}
}

func isLocal(scheme string) bool { return scheme == "sqlite" || scheme == csvScheme }

// isOnlyBuilt holds for an engine that has a dialect and no connector.
func isOnlyBuilt(engine string) bool {
	return slices.Contains(sqlgen.Names(), engine) && openers[cmp.Or(schemeAliases[engine], engine)] == nil
}

func onlyBuilt(engine string) error {
	return fmt.Errorf("gatec writes SQL for %s, but cannot connect to it; run the files of `gatec build` in its own shell, "+
		"or try the feed on another engine, such as sqlite:try.db", engine)
}

var schemeAliases = map[string]string{"postgresql": "postgres", "mariadb": "mysql"}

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
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return Address{Scheme: scheme, Path: path}, nil
	}
	if isOnlyBuilt(scheme) {
		return Address{}, onlyBuilt(scheme)
	}
	rest, hasSlashes := strings.CutPrefix(rest, "//")
	if _, known := openers[scheme]; !known || !hasSlashes {
		servers := slices.DeleteFunc(slices.Sorted(maps.Keys(openers)), isLocal)
		return Address{}, fmt.Errorf("the URL must start with sqlite:, csv:, %s://", strings.Join(servers, "://, "))
	}
	server, err := parseServer(scheme, rest)
	return Address{Scheme: scheme, server: server}, err
}

// errMalformed stands in for url.Parse's errors, which quote the text.
var errMalformed = errors.New("the URL is malformed (it is not shown, as it may hold a password); " +
	"in a user name, password or parameter write / ? # @ as %2F %3F %23 %40")

func parseServer(scheme, rest string) (*url.URL, error) {
	at := strings.LastIndex(rest, "@")
	// With such a character before the @, part of a password would be taken for a host or database, and printed.
	if at >= 0 && strings.ContainsAny(rest[:at], "/?#") {
		return nil, errMalformed
	}
	server, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil {
		return nil, errMalformed
	}
	if at >= 0 {
		user, password, hasPassword := strings.Cut(rest[:at], ":")
		if server.User = url.User(unescape(user)); hasPassword {
			server.User = url.UserPassword(unescape(user), unescape(password))
		}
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
