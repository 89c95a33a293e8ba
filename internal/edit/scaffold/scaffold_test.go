package scaffold

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriteTakesBackItsFilesOnAFailure(t *testing.T) {
	dir := t.TempDir()
	// The first file stands where the second needs a folder.
	if _, err := Write(dir, []File{{Path: "data"}, {Path: "data/orders.csv"}}); err == nil {
		t.Fatal("both files were written")
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the folder holds %v, %v", left, err)
	}
}

func TestWriteKeepsAGitignore(t *testing.T) {
	dir := t.TempDir()
	if _, err := Write(dir, []File{{Path: ".gitignore", Content: []byte("mine")}}); err != nil {
		t.Fatal(err)
	}
	written, err := Write(dir, []File{{Path: ".gitignore", Content: []byte("new")}, {Path: "project.gate"}})
	kept, _ := os.ReadFile(filepath.Join(dir, ".gitignore"))
	if err != nil || len(written) != 1 || string(kept) != "mine" {
		t.Errorf("wrote %v, %v, and .gitignore holds %q", written, err, kept)
	}
}
