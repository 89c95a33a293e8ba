package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestSpecs runs a copy of the example feeds, without what an earlier run of them left.
func TestSpecs(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/specs.txtar"},
		Setup: func(env *testscript.Env) error {
			specs := filepath.Join(env.WorkDir, "specs")
			if err := os.CopyFS(specs, os.DirFS("../../specs")); err != nil {
				return err
			}
			return os.RemoveAll(filepath.Join(specs, "build"))
		},
	})
}
