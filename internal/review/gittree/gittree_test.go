package gittree_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatec/internal/review/gittree"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func git(t *testing.T, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	if output, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestTreeStandsInForTheDisk(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		outer := t.TempDir()
		top := filepath.Join(outer, "repo")
		must(t, os.MkdirAll(filepath.Join(top, "specs", "deep"), 0o755))
		must(t, os.Symlink(top, filepath.Join(outer, "shortcut")))
		t.Chdir(filepath.Join(outer, "shortcut", "specs"))
		for name, text := range map[string]string{"a.gate": "a", "deep/é \"b\".gate": "b", "../list.csv": "c", "../../outside.csv": "o"} {
			must(t, os.WriteFile(name, []byte(text), 0o644))
		}
		must(t, os.Symlink("../list.csv", "link.csv"))
		must(t, os.Symlink("deep", "folder"))
		must(t, os.Symlink("loop", "loop"))
		git(t, "init", "-q", "--object-format="+hash, top)
		git(t, "add", "-A", "..")
		git(t, "commit", "-qm", "first")
		must(t, errors.Join(os.RemoveAll("deep"), os.WriteFile("a.gate", nil, 0o644), os.WriteFile("new.gate", nil, 0o644), os.Remove("../list.csv")))

		tree, err := gittree.Open(t.Context(), "deep", "HEAD", ".gate")
		must(t, err)
		for name, want := range map[string]string{
			"a.gate": "a", "folder/é \"b\".gate": "b", "../list.csv": "c", "link.csv": "c", "../../outside.csv": "o",
			filepath.Join(outer, "shortcut", "specs", "a.gate"): "a",
		} {
			if got, err := fs.ReadFile(tree, name); string(got) != want {
				t.Errorf("%s holds %q, want %q (%v)", name, got, want, err)
			}
		}
		if _, err := tree.Open("new.gate"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("an untracked file gives %v", err)
		}
		if _, err := tree.Open("loop"); err == nil || !strings.Contains(err.Error(), "too many symbolic links") {
			t.Errorf("a loop gives %v", err)
		}
		if names, err := fs.Glob(tree, "*"); err != nil || !slices.Equal(names, []string{"a.gate", "deep", "folder", "link.csv", "loop"}) {
			t.Errorf("the folder holds %q (%v)", names, err)
		}
		must(t, tree.Close())
	}
}
