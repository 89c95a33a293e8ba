package diff

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"gatec/compiler"
	"gatec/internal/run/connector"
)

// One place has many spellings. What is compared here errs towards "the same", which asks for more approvals.

// database is where a connection leads, as far as the spec tells. Without a default it has only its variable.
type database struct {
	variable, scheme string
	// path is that of a file or folder, or the name of a database on a server.
	host, path string
}

func (v version) database(connection *compiler.Connection) database {
	d := database{variable: connection.Variable()}
	address, err := connector.Default(&compiler.Connection{Engine: connection.Engine, Default: connection.Default})
	switch {
	case connection.Default == "":
	case err != nil: // An engine that gatec only writes SQL for.
		d.scheme, d.path = connection.Engine, v.fromRoot(connection.Dir, strings.TrimPrefix(connection.Default, connection.Engine+":"))
	case address.Path != "":
		d.scheme, d.path = address.Scheme, v.fromRoot(connection.Dir, address.Path)
	default:
		if server, err := url.Parse(address.String()); err == nil {
			d.scheme, d.host, d.path = server.Scheme, "//"+strings.ToLower(server.Hostname()), server.Path
		}
	}
	return d
}

func (d database) mayBe(other database) bool {
	switch {
	case d.variable == other.variable:
		return true
	case d.scheme == "" || d.scheme != other.scheme:
		return false
	case d.host != "":
		// A host has other names, and a table's name may reach into another database of its host.
		return d.host == other.host || strings.EqualFold(d.path, other.path)
	default:
		return samePath(d.path, other.path)
	}
}

// samePath goes by the last name alone where a path leaves the project, since nothing says where that is deployed.
func samePath(a, b string) bool {
	if !filepath.IsLocal(a) || !filepath.IsLocal(b) {
		a, b = path.Base(a), path.Base(b)
	}
	return strings.EqualFold(a, b)
}

// table leaves out the schema, which a name need not give, and the suffix of a target's other tables.
type table struct {
	database
	name string
}

func (v version) table(connection *compiler.Connection, name compiler.Table) table {
	stem, _, _ := strings.Cut(strings.ToLower(name[len(name)-1]), "__")
	return table{v.database(connection), stem}
}

func (t table) mayBe(other table) bool {
	return t.name == other.name && t.database.mayBe(other.database)
}

// route is where one version of a feed reads and writes.
type route struct {
	source, target table
	// folder holds the files of a file extract, and is otherwise empty.
	folder string
}

func (v version) route() (r route) {
	if v.Feed == nil {
		return r
	}
	r.source, r.target = v.table(v.Source.Connection, v.Source.Table), v.table(v.Target.Connection, v.Target.Table)
	if file := v.Target.File; file != nil {
		fixed, _, _ := strings.Cut(v.fromRoot(file.Dir, file.Path), "{")
		r.folder = path.Dir(fixed)
	}
	return r
}

// writesWithin reports whether a route's files land in another's folder, or below it.
func (r route) writesWithin(other route) bool {
	for folder := r.folder; folder != "" && other.folder != ""; folder = path.Dir(folder) {
		if samePath(folder, other.folder) {
			return true
		}
		if folder == path.Dir(folder) {
			break
		}
	}
	return false
}
