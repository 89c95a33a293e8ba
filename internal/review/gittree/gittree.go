// Package gittree reads the files of a git commit without touching the work tree.
package gittree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is the machine's files as they would be with one commit checked out. Like the disk, it takes paths that are
// absolute or relative to the working folder. What lies outside the repository is read from the disk.
type Tree struct {
	objects *objects
	root    entry
	// top is the work tree's real path, and workingDir the process's.
	top, workingDir string
}

// Open returns the tree of a ref, in the repository that holds a path. When it reads a folder, it also
// reads the files there whose names end in likelySuffix, which is much faster than asking for each in turn.
func Open(ctx context.Context, path, ref, likelySuffix string) (*Tree, error) {
	workingDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	t := &Tree{workingDir: realPath(workingDir)}
	dir := t.absolute(path)
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	lines, err := git(ctx, dir, "rev-parse", "--show-toplevel", "--is-shallow-repository", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	switch {
	case len(lines) < 2:
		return nil, fmt.Errorf("cannot read %s from git: %w", ref, err)
	case err != nil && lines[1] == "true":
		return nil, fmt.Errorf("%q is not in this shallow clone; fetch it, as with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or set fetch-depth: 0 on actions/checkout", ref)
	case err != nil:
		return nil, unknownRef(ctx, dir, ref)
	}
	t.top, t.root = realPath(filepath.FromSlash(lines[0])), entry{name: ".", mode: fs.ModeDir, id: lines[2]}
	t.objects, err = startObjects(ctx, dir, likelySuffix)
	return t, err
}

func unknownRef(ctx context.Context, dir, ref string) error {
	if _, err := git(ctx, dir, "rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+ref); err == nil {
		return fmt.Errorf("git has no branch, tag or commit %q; did you mean origin/%[1]s?", ref)
	}
	return fmt.Errorf("git has no branch, tag or commit %q", ref)
}

// git returns the lines that a command printed, even if it failed.
func git(ctx context.Context, dir string, args ...string) ([]string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n"), err
}

// Close ends the git process behind the tree.
func (t *Tree) Close() error { return t.objects.close() }

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

func (t *Tree) absolute(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.workingDir, name)
}

// inside returns the parts of a path below the top of the work tree. Links on the disk are followed only as
// far as they lead into it, because those within it may not be in the commit.
func (t *Tree) inside(absolute string) ([]string, bool) {
	if relative, err := filepath.Rel(t.top, absolute); err == nil && filepath.IsLocal(relative) {
		return slices.DeleteFunc(strings.Split(filepath.ToSlash(relative), "/"), func(part string) bool { return part == "." }), true
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		if parts, ok := t.inside(parent); ok {
			return append(parts, filepath.Base(absolute)), true
		}
	}
	if resolved := realPath(absolute); resolved != absolute {
		return t.inside(resolved)
	}
	return nil, false
}

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	const mostLinks = 40
	absolute := t.absolute(name)
	for range mostLinks {
		parts, ok := t.inside(absolute)
		if !ok {
			return os.Open(absolute)
		}
		found, link, err := t.walk(parts)
		if absolute = link; link != "" {
			continue
		}
		if err != nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
		return found, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("too many symbolic links")}
}

// walk returns the file at a path, or else the path that a symbolic link on the way makes of it.
func (t *Tree) walk(parts []string) (found *file, link string, err error) {
	at := t.root
	for i, part := range parts {
		if !at.IsDir() {
			return nil, "", fs.ErrNotExist
		}
		entries, err := t.objects.folder(at.id)
		if err != nil {
			return nil, "", err
		}
		n, ok := slices.BinarySearchFunc(entries, part, func(e entry, name string) int { return strings.Compare(e.name, name) })
		if !ok {
			return nil, "", fs.ErrNotExist
		}
		switch at = entries[n]; at.mode {
		case fs.ModeIrregular:
			return nil, "", fmt.Errorf("%s is a submodule, whose files are not in the commit", path.Join(parts[:i+1]...))
		case fs.ModeSymlink:
			target, err := t.objects.content(at.id)
			if err != nil {
				return nil, "", err
			}
			if link = filepath.FromSlash(string(target)); !filepath.IsAbs(link) {
				link = filepath.Join(t.top, filepath.Join(parts[:i]...), link)
			}
			return nil, filepath.Join(link, filepath.Join(parts[i+1:]...)), nil
		}
	}
	found = &file{entry: at}
	if at.IsDir() {
		found.unread, err = t.objects.folder(at.id)
	} else {
		var content []byte
		content, err = t.objects.content(at.id)
		found.Reader = *bytes.NewReader(content)
	}
	return found, "", err
}
