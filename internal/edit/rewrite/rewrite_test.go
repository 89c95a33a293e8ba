package rewrite_test

import (
	"os"
	"path/filepath"
	"testing"

	"gatec/internal/edit/rewrite"
)

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	file, link, other := filepath.Join(dir, "file"), filepath.Join(dir, "link"), filepath.Join(dir, "other")
	for _, err := range []error{os.WriteFile(file, []byte("old"), 0o600), os.Chmod(file, 0o640), os.WriteFile(other, []byte("edited"), 0o600), os.Symlink("file", link)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	check := func(want string) {
		t.Helper()
		data, _ := os.ReadFile(file)
		info, _ := os.Stat(file)
		entries, _ := os.ReadDir(dir)
		if string(data) != want || info.Mode().Perm() != 0o640 || len(entries) != 3 || entries[1].Type() != os.ModeSymlink {
			t.Errorf("got %q with mode %v among %v, want %q", data, info.Mode(), entries, want)
		}
	}
	change := rewrite.Change{Path: link, Old: []byte("old"), New: []byte("new")}
	if err := rewrite.Files(change, rewrite.Change{Path: other, Old: []byte("old")}); err == nil {
		t.Error("a file that someone else has edited was replaced")
	}
	check("old")
	if err := rewrite.Files(change); err != nil {
		t.Error(err)
	}
	check("new")
}
