package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/internal/render"
	"gatec/internal/review/diff"
	"gatec/internal/review/gittree"
	"gatec/lint"
)

// projectVersion is the project at a path, on the disk or at a git ref.
type projectVersion struct {
	// role names the version in messages, as "old" or "source".
	role, path string
	// ref is empty for the disk.
	ref string

	loaded
	// files are open until close is called.
	files diff.Files
	err   error
}

func (v *projectVersion) String() string {
	if v.ref != "" {
		return fmt.Sprintf("the %s version (%s at %s)", v.role, v.path, v.ref)
	}
	return fmt.Sprintf("the %s version (%s)", v.role, v.path)
}

func (v *projectVersion) load(ctx context.Context, loader *compiler.Loader) {
	v.files = diff.Disk{}
	if v.ref != "" {
		tree, err := gittree.Open(ctx, v.path, v.ref, compiler.Extension)
		if err != nil {
			v.err = err
			return
		}
		v.files = tree
	}
	v.project, v.findings, v.err = loader.Load(v.files, v.path)
}

func (v *projectVersion) close() {
	if tree, ok := v.files.(*gittree.Tree); ok {
		_ = tree.Close() // All that was needed has been read.
	}
}

// isAbsent reports whether there is no project at the path. A spec that cannot be read is not that.
func (v *projectVersion) isAbsent(mayLackPath bool) bool {
	if mayLackPath && errors.Is(v.err, fs.ErrNotExist) {
		_, err := fs.Stat(v.files, filepath.ToSlash(v.path))
		return errors.Is(err, fs.ErrNotExist)
	}
	return errors.Is(v.err, compiler.ErrNoSpecs)
}

// loadVersions loads two versions at once. Each keeps its own error. The caller calls closeBoth.
func loadVersions(ctx context.Context, a, b *projectVersion) (closeBoth func()) {
	var loader compiler.Loader
	done := make(chan struct{})
	go func() {
		defer close(done)
		a.load(ctx, &loader)
	}()
	b.load(ctx, &loader)
	<-done
	return func() {
		a.close()
		b.close()
	}
}

// check shows why the version cannot be used, if it cannot.
func (v *projectVersion) check(cmd *cobra.Command) error {
	if v.err != nil {
		return fmt.Errorf("%s: %w", v, v.err)
	}
	failures := lint.Errors(v.findings)
	if len(failures) == 0 {
		return nil
	}
	return errors.Join(
		render.Report{Findings: failures}.Write(cmd.ErrOrStderr(), render.Text),
		fmt.Errorf("%s has %s", v, render.Count(len(failures), "error")))
}

// addRefFlag adds a flag that takes a git ref. An empty one, as from an unset variable, is an error and not the work tree.
func addRefFlag(cmd *cobra.Command, ref *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if *ref = text; text == "" {
			return errors.New("it needs a branch, tag or commit")
		}
		return nil
	})
}
