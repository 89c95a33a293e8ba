// Package address reads the URLs of connections. It imports no driver.
package address

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"gatec/compiler"
)

// Address is where a connection leads. Printing one never shows a password.
type Address struct {
	// Name is the connection's name in the spec.
	Name   string
	Scheme string
	// Path is the file of a SQLite database or the folder of files.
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

// Server returns a copy of the URL, password and all, of an address that has no Path.
func (a Address) Server() *url.URL {
	server := *a.server
	return &server
}

// Reaches reports whether a session at the address can read a source table of another address, and under which name.
func (a Address) Reaches(other Address, table compiler.Table) (compiler.Table, bool) {
	if a.SameAs(other) {
		return table, true
	}
	if a.Scheme == Trino && other.Scheme == Trino {
		return trinoNames(*other.server, *a.server, table)
	}
	return nil, false
}

// trinoNames gives a table of one URL the name that it has at another, if they differ only in catalog and schema.
func trinoNames(server, other url.URL, table compiler.Table) (compiler.Table, bool) {
	const wholeName = 3
	defaults := strings.FieldsFunc(server.Path, func(r rune) bool { return r == '/' })
	server.Path, server.RawPath, other.Path, other.RawPath = "", "", "", ""
	if missing := wholeName - len(table); server.String() == other.String() && missing >= 0 && missing <= len(defaults) {
		return append(defaults[:missing], table...), true
	}
	return nil, false
}

// IsFolder reports whether the address is a folder of files, each of which is a table.
func (a Address) IsFolder() bool { return compiler.IsFolder(a.Scheme) }

// IsCSV reports whether the address is a folder of CSV files.
func (a Address) IsCSV() bool { return a.Scheme == CSV }

// Shareable returns a server's URL, unless it has a password or a parameter that might be a secret.
func (a Address) Shareable() (string, bool) {
	if _, hasPassword := a.server.User.Password(); hasPassword || a.server.Fragment != "" {
		return "", false
	}
	harmless := []string{"sslmode", "sslrootcert", "tls", "connect_timeout", "application_name", "search_path"}
	for parameter := range strings.SplitSeq(a.server.RawQuery, "&") {
		if name, _, _ := strings.Cut(parameter, "="); parameter != "" && !slices.Contains(harmless, name) {
			return "", false
		}
	}
	return a.server.String(), true
}
