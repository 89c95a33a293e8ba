package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// workspace is one case's folder, and what must be undone after it.
type workspace struct {
	settings
	dir      string
	cleanups []func() error
}

// files maps paths to contents.
type files map[string]string

// size applies -scale.
func (w *workspace) size(full int) int { return max(1, int(math.Round(float64(full)*w.scale))) }

// random gives the same numbers each time that it is called.
func (w *workspace) random() *rand.Rand { return rand.New(rand.NewPCG(w.seed, 0)) }

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

// write fills each named folder of the workspace.
func (w *workspace) write(folders map[string]files) error {
	for folder, contents := range folders {
		for name, content := range contents {
			path := filepath.Join(w.dir, folder, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

// in is a command that runs in a folder of the workspace.
func (w *workspace) in(folder string, args ...string) command {
	return command{args: args, dir: w.path(folder)}
}

// setAside is a `before` that moves away a folder of many files. Deleting them would slow the next run, because
// ext4 searches past each inode that was freed a moment ago.
func (w *workspace) setAside(name string) func() error {
	return func() error {
		aside, err := os.MkdirTemp(w.dir, "old-")
		if err == nil {
			err = os.Rename(w.path(name), filepath.Join(aside, name))
		}
		if errors.Is(err, os.ErrNotExist) {
			return nil
		}
		return err
	}
}

// remover is a `before` that takes away what the last run wrote.
func (w *workspace) remover(name string) func() error {
	return func() error { return os.RemoveAll(w.path(name)) }
}

func (w *workspace) close() (err error) {
	for _, cleanup := range slices.Backward(w.cleanups) {
		err = errors.Join(err, cleanup())
	}
	if w.keep == "" {
		err = errors.Join(err, os.RemoveAll(w.dir))
	}
	return err
}
