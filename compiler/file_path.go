package compiler

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gatec/compiler/finding"
	"gatec/lang"
)

// Expand gives a batch's path, which like Path is relative to Dir.
func (t *FileTarget) Expand(batch int64, started time.Time) string {
	return strings.NewReplacer("{batch}", strconv.FormatInt(batch, 10), "{date}", started.UTC().Format(time.DateOnly)).Replace(t.Path)
}

// Locate finds a path that is relative to Dir, unless it is absolute.
func (t *FileTarget) Locate(path string) string { return locate(t.Dir, path) }

func locate(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// mayBe reports whether some batch would write to a path. Both are in lower case.
func mayBe(pattern, path string) bool {
	if start, _, expands := strings.Cut(pattern, "{"); !expands || !strings.HasPrefix(path, start) {
		return pattern == path
	}
	expression := strings.NewReplacer(`\{batch\}`, `\d+`, `\{date\}`, `\d{4}-\d\d-\d\d`).Replace(regexp.QuoteMeta(pattern))
	matches, _ := regexp.MatchString("^"+expression+"$", path)
	return matches
}

// checkFiles finds file extracts that would replace something else that the project reads or writes.
func (c *compilation) checkFiles() {
	var taken []claimedPath
	for _, f := range c.feeds {
		file := f.feed.Target.File
		if file == nil {
			continue
		}
		if taken == nil {
			taken = c.claimedPaths()
		}
		pattern := strings.ToLower(file.Locate(file.Path))
		switch extension := filepath.Ext(pattern); extension {
		case ".bad", ".log", ".tmp", ".gate":
			f.errorAt(f.feed.Target.Range, finding.Type, "names that end in %s are for gatec's own files", extension).help("give the file another extension, like .csv or .txt")
		}
		for _, other := range taken {
			// checkTargets has reported two feeds with the very same path.
			if (other.writer == nil || other.path != pattern) && mayBe(pattern, other.path) {
				f.errorAt(f.feed.Target.Range, finding.Duplicate, "this file would replace %s", other.what).
					see(other.Range, "that is named here").help("give the file another path")
				break
			}
		}
	}
}

type claimedPath struct {
	lang.Range
	path, what string
	// writer is nil unless the path is that of a file extract.
	writer *Feed
}

func (c *compilation) claimedPaths() []claimedPath {
	taken := []claimedPath{}
	claim := func(at lang.Range, path, what string, writer *Feed) {
		taken = append(taken, claimedPath{at, strings.ToLower(path), what, writer})
	}
	local := func(c *Connection) string { return locate(c.Dir, strings.TrimPrefix(c.Default, c.Engine+":")) }
	for _, connection := range c.project.Connections {
		if connection.Engine == sqliteEngine && connection.Default != "" {
			claim(connection.Range, local(connection), "the database of connection "+quote(connection.Name), nil)
		}
	}
	for _, domain := range c.project.Domains {
		if domain.CSV != "" {
			claim(domain.Range, domain.CSV, "the values of domain "+quote(domain.Name), nil)
		}
	}
	for _, feed := range c.project.Feeds {
		if source := feed.Source; source.Connection != nil && IsFolder(source.Connection.Engine) && source.Connection.Default != "" {
			path := filepath.Join(local(source.Connection), FileInFolder(source.Connection.Engine, source.Table))
			claim(source.Range, path, "the source of feed "+quote(feed.Name), nil)
		}
		if file := feed.Target.File; file != nil {
			claim(feed.Target.Range, file.Locate(file.Path), "the file of feed "+quote(feed.Name), feed)
		}
	}
	return taken
}
