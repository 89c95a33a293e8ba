package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"gatec/compiler"
	"gatec/internal/render"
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
	err error
}

func (v *projectVersion) String() string {
	if v.ref != "" {
		return fmt.Sprintf("the %s version (%s at %s)", v.role, v.path, v.ref)
	}
	return fmt.Sprintf("the %s version (%s)", v.role, v.path)
}

func (v *projectVersion) load(ctx context.Context, loader *compiler.Loader) {
	var files fs.FS = compiler.Disk{}
	if v.ref != "" {
		var tree *gittree.Tree
		if tree, v.err = gittree.Open(ctx, v.path, v.ref, compiler.Extension); v.err != nil {
			return
		}
		defer func() { _ = tree.Close() }() // All that was needed has been read.
		files = tree
	}
	v.project, v.findings, v.err = loader.Load(files, v.path)
}

// loadVersions loads two versions at once. Each keeps its own error.
func loadVersions(ctx context.Context, a, b *projectVersion) {
	var loader compiler.Loader
	done := make(chan struct{})
	go func() {
		defer close(done)
		a.load(ctx, &loader)
	}()
	b.load(ctx, &loader)
	<-done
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
