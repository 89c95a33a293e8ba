// Package gittree reads the files of a git commit without touching the work tree.
package gittree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is the machine's files as they would be with one commit checked out, submodules and filters included.
// Like the disk, it takes paths that are absolute or relative to the working folder.
// What lies outside the repository is read from the disk.
type Tree struct {
	commit     *commit
	workingDir string
}

// Open returns the tree of a ref, in the repository that holds a path. When it reads a folder, it also
// reads the files there whose names end in likelySuffix, which is much faster than asking for each in turn.
func Open(ctx context.Context, path, ref, likelySuffix string) (*Tree, error) {
	workingDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	workingDir = realPath(workingDir)
	g, err := locate(ctx, workingDir, absolute(workingDir, path))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s from git: %w", ref, err)
	}
	tree, err := g.treeOf(ref)
	if err != nil {
		return nil, err
	}
	commit, err := openCommit(g, g.dir, tree, likelySuffix)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s from git: %w", ref, err)
	}
	return &Tree{commit, workingDir}, nil
}

// Close ends the git processes behind the tree.
func (t *Tree) Close() error { return t.commit.close() }

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

func absolute(dir, name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func partsBelow(top, path string) ([]string, bool) {
	relative, err := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(relative) {
		return nil, false
	}
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(relative), "/"), func(part string) bool { return part == "." }), true
}

// inside returns the parts of a path below the top of the work tree. Links on the disk are followed only as
// far as they lead into it, because those within it may not be in the commit.
func (t *Tree) inside(path string) ([]string, bool) {
	if parts, ok := partsBelow(t.commit.top, path); ok {
		return parts, true
	}
	if parent := filepath.Dir(path); parent != path {
		if parts, ok := t.inside(parent); ok {
			return append(parts, filepath.Base(path)), true
		}
	}
	if resolved := realPath(path); resolved != path {
		return t.inside(resolved)
	}
	return nil, false
}

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	const mostLinks = 40
	path := absolute(t.workingDir, name)
	fail := func(err error) (fs.File, error) { return nil, &fs.PathError{Op: "open", Path: name, Err: err} }
	for range mostLinks {
		parts, ok := t.inside(path)
		if !ok {
			return os.Open(path)
		}
		end, err := t.commit.walk(parts)
		if err != nil {
			return fail(err)
		}
		if !end.entry.isLink() {
			found, err := end.open()
			if err != nil {
				return fail(err)
			}
			return found, nil
		}
		if path, err = end.redirection(); err != nil {
			return fail(err)
		}
	}
	return fail(errors.New("too many symbolic links"))
}

// ReadLink returns the text of a symbolic link. The folders above it must be real ones.
func (t *Tree) ReadLink(name string) (string, error) {
	path := absolute(t.workingDir, name)
	parts, ok := partsBelow(t.commit.top, path)
	if !ok {
		return os.Readlink(path)
	}
	end, err := t.commit.walk(parts)
	if err != nil {
		return "", err
	}
	if !end.entry.isLink() || len(end.rest) > 0 {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return end.target()
}
