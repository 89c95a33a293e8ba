package gittree_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatec/internal/review/gittree"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o644))
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	git(t, "-C", dir, "add", "-A")
	git(t, "-C", dir, "commit", "-qm", "change")
}

// newRepository has one commit on main, in which specs/a.gate holds "old".
func newRepository(t *testing.T) string {
	t.Helper()
	top := t.TempDir()
	git(t, "init", "-q", "-b", "main", top)
	write(t, filepath.Join(top, "specs", "a.gate"), "old")
	commitAll(t, top)
	return top
}

// read returns a file's text at a ref, or the error.
func read(t *testing.T, ref, name string) string {
	t.Helper()
	tree, err := gittree.Open(t.Context(), filepath.Dir(name), ref, ".gate")
	if err != nil {
		return err.Error()
	}
	defer func() { must(t, tree.Close()) }()
	text, err := fs.ReadFile(tree, name)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func expect(t *testing.T, situation, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", situation, got, want)
	}
}

func TestFiltersAreThoseOfTheCommit(t *testing.T) {
	t.Chdir(newRepository(t))
	git(t, "config", "filter.rot.clean", "tr a-y b-z")
	git(t, "config", "filter.rot.smudge", "tr b-z a-y")
	write(t, ".gitattributes", "*.csv filter=rot\n*.txt working-tree-encoding=UTF-16LE\n")
	write(t, "specs/list.csv", "plain")
	write(t, "specs/wide.txt", "w\x00")
	commitAll(t, ".")
	write(t, ".gitattributes", "*.gate filter=rot\n")

	expect(t, "a filter that the work tree drops", read(t, "main", "specs/list.csv"), "plain")
	expect(t, "a filter that the work tree adds", read(t, "main", "specs/a.gate"), "old")
	expect(t, "an encoding", read(t, "main", "specs/wide.txt"), "w\x00")
	git(t, "config", "filter.rot.smudge", "false")
	expect(t, "a filter that fails", read(t, "main", "specs/list.csv"), "git cannot check it out")
}

func TestSubmodules(t *testing.T) {
	inner, shared := newRepository(t), newRepository(t)
	allowFiles := "protocol.file.allow=always"
	git(t, "-C", shared, "-c", allowFiles, "submodule", "add", "-q", inner, "inner")
	commitAll(t, shared)
	top := newRepository(t)
	t.Chdir(top)
	git(t, "-c", allowFiles, "submodule", "add", "-q", shared, "specs/shared")
	commitAll(t, ".")
	expect(t, "a nested one that is not cloned", read(t, "main", "specs/shared/inner/specs/a.gate"), "git submodule update")
	if err := gittree.RequireSubmodules(t.Context(), "specs"); err == nil || !strings.Contains(err.Error(), "inner is not checked out") {
		t.Errorf("got %v", err)
	}

	git(t, "-c", allowFiles, "submodule", "update", "-q", "--init", "--recursive")
	must(t, gittree.RequireSubmodules(t.Context(), "specs"))
	write(t, "specs/shared/specs/a.gate", "new")
	commitAll(t, "specs/shared")
	expect(t, "one whose own main has moved on", read(t, "main", "specs/shared/specs/a.gate"), "old")
	expect(t, "a nested one", read(t, "main", "specs/shared/inner/specs/a.gate"), "old")
	git(t, "rm", "-qf", "specs/shared")
	expect(t, "one that has been removed", read(t, "main", "specs/shared/specs/a.gate"), "old")
}

func TestVariablesOfHooks(t *testing.T) {
	top, linked := newRepository(t), filepath.Join(t.TempDir(), "linked")
	git(t, "-C", top, "worktree", "add", "-q", linked, "-b", "other")
	t.Chdir(linked)
	t.Setenv("GIT_DIR", filepath.Join(top, ".git", "worktrees", "linked"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(top, ".git", "worktrees", "linked", "index"))
	expect(t, "in a linked work tree", read(t, "main", "specs/a.gate"), "old")

	t.Chdir(t.TempDir())
	t.Setenv("GIT_DIR", filepath.Join(top, ".git"))
	t.Setenv("GIT_WORK_TREE", ".")
	expect(t, "with the repository apart", read(t, "main", "specs/a.gate"), "old")
}

func TestNothingStandsInForTheRef(t *testing.T) {
	t.Chdir(newRepository(t))
	git(t, "checkout", "-qb", "change")
	write(t, "specs/a.gate", "new")
	commitAll(t, ".")
	git(t, "replace", "main", "change")
	git(t, "tag", "main", "change")
	expect(t, "a tag with its name", read(t, "main", "specs/a.gate"), "write refs/heads/main or refs/tags/main")
	expect(t, "a replacement", read(t, "refs/heads/main", "specs/a.gate"), "old")
}
