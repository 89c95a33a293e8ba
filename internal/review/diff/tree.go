package diff

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatec/compiler"
)

// Files are those of one version, which may have symbolic links of its own.
type Files interface {
	fs.FS
	ReadLink(name string) (string, error)
}

// Disk is the machine's Files.
type Disk struct{ compiler.Disk }

// ReadLink implements Files.
func (Disk) ReadLink(name string) (string, error) { return os.Readlink(name) }

// realPath follows the links in an absolute path, whose end need not exist.
func realPath(files Files, path string) string {
	const mostLinks = 40
	done, rest := splitRoot(path)
	for links := 0; len(rest) > 0; {
		done, rest = filepath.Join(done, rest[0]), rest[1:]
		target, err := files.ReadLink(done)
		if err != nil || links == mostLinks {
			continue
		}
		links++
		root, parts := splitRoot(target)
		done, rest = filepath.Dir(done), append(parts, rest...)
		if filepath.IsAbs(target) {
			done = root
		}
	}
	return done
}

func splitRoot(path string) (root string, parts []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

// tree is where one version's files are.
type tree struct {
	files Files
	// root is the project's folder as it was given, and realRoot is where that leads.
	root, realRoot string
	// listings has the symbolic links in folders of sources, by the table that each would be.
	listings map[string]map[string][]string
	// links keeps the answers of linksOf.
	links map[string][]string
}

func newTree(v Version) *tree {
	absolute, _ := filepath.Abs(v.Project.Root) // Without a working folder, paths stay relative to the root.
	return &tree{v.Files, v.Project.Root, realPath(v.Files, absolute), map[string]map[string][]string{}, map[string][]string{}}
}

// fromRoot spells a path so that moving the spec that holds it shows, and moving the whole project does not.
func (t *tree) fromRoot(dir, path string) string {
	if relative, err := filepath.Rel(t.root, filepath.Join(dir, path)); err == nil && !filepath.IsAbs(path) {
		path = relative
	}
	return filepath.ToSlash(filepath.Clean(path))
}

func (t *tree) absolute(fromRoot string) string {
	if filepath.IsAbs(fromRoot) {
		return filepath.Clean(fromRoot)
	}
	return filepath.Join(t.realRoot, fromRoot)
}

// linksOf returns the other paths that symbolic links make of one, for any values of its placeholders.
// Those within the project are from its root.
func (t *tree) linksOf(fromRoot string) []string {
	if _, known := t.links[fromRoot]; !known {
		t.links[fromRoot] = slices.Clip(t.followLinks(fromRoot))
	}
	return t.links[fromRoot]
}

func (t *tree) followLinks(fromRoot string) (others []string) {
	written := t.absolute(fromRoot)
	candidates := []string{written}
	if folder := filepath.Dir(written); strings.Contains(folder, "{") {
		toPattern := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`, "{batch}", "[0-9]*", "{date}", "[0-9]*")
		matches, _ := fs.Glob(t.files, toPattern.Replace(filepath.ToSlash(folder))) // The pattern is sound.
		for _, match := range matches {
			candidates = append(candidates, filepath.Join(match, filepath.Base(written)))
		}
	}
	for _, candidate := range candidates {
		resolved := realPath(t.files, candidate)
		if resolved == candidate {
			continue
		}
		if relative, err := filepath.Rel(t.realRoot, resolved); err == nil && filepath.IsLocal(relative) {
			resolved = relative
		}
		others = append(others, filepath.ToSlash(resolved))
	}
	slices.Sort(others)
	return slices.Compact(others)
}

// linkedFiles returns the symbolic links in a folder that may be a table, in any letter case.
func (t *tree) linkedFiles(folder, table string) []string {
	if t.listings[folder] == nil {
		t.listings[folder] = map[string][]string{}
		entries, _ := fs.ReadDir(t.files, filepath.ToSlash(t.absolute(folder))) // The folder may be on another machine.
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				stem := strings.ToLower(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
				t.listings[folder][stem] = append(t.listings[folder][stem], folder+"/"+entry.Name())
			}
		}
	}
	return slices.Clip(t.listings[folder][strings.ToLower(table)])
}
