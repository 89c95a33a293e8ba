package gittree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const submoduleHelp = "run `git submodule update --init --recursive`, " +
	"or set `submodules: recursive` and `fetch-depth: 0` on actions/checkout"

// submodule returns the commit that a submodule has in this one.
func (c *commit) submodule(path, id string) (*commit, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if opened := c.submodules[path]; opened != nil {
		return opened, nil
	}
	top := filepath.Join(c.top, filepath.FromSlash(path))
	for _, g := range c.clonesOf(path, top) {
		tree, err := g.output("rev-parse", "--verify", "--quiet", id+"^{tree}")
		if err != nil {
			continue
		}
		opened, err := openCommit(g, top, tree, c.objects.likelySuffix)
		if err == nil {
			c.submodules[path] = opened
		}
		return opened, err
	}
	return nil, fmt.Errorf("this clone lacks commit %s of submodule %s; fetch it there, or %s", id, path, submoduleHelp)
}

// clonesOf lists where a submodule's objects may be: in the work tree, or where git keeps them once it has left that.
func (c *commit) clonesOf(path, top string) (clones []git) {
	if isCheckedOut(top) {
		clones = append(clones, gitIn(c.git.ctx, top))
	}
	// A commit without .gitmodules has no names.
	settings, _ := c.git.output("config", "--null", "--blob", c.root.id+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if value != path || !filepath.IsLocal(name) {
			continue
		}
		kept, err := c.git.output("rev-parse", "--git-path", "modules/"+name)
		if kept = absolute(c.git.dir, kept); err == nil && isFolder(kept) {
			clones = append(clones, gitIn(c.git.ctx, kept).with("GIT_DIR", kept).with("GIT_WORK_TREE", kept))
		}
	}
	return clones
}

func isCheckedOut(top string) bool {
	_, err := os.Stat(filepath.Join(top, ".git"))
	return err == nil
}

// RequireSubmodules fails if a submodule in a folder of a work tree is not checked out, as its specs would go unseen.
// Like the compiler, it passes over hidden folders.
func RequireSubmodules(ctx context.Context, folder string) error {
	workingDir, err := os.Getwd()
	if err != nil {
		return err
	}
	folder = realPath(absolute(workingDir, folder))
	g, err := locate(ctx, folder, folder)
	if err != nil {
		return err
	}
	g.dir = folder
	listed, err := g.output("ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(listed, "\x00") {
		_, path, _ := strings.Cut(line, "\t")
		top := filepath.Join(folder, filepath.FromSlash(path))
		if !strings.HasPrefix(line, submoduleMode) || top != folder && strings.Contains("/"+path, "/.") || !isFolder(top) {
			continue
		}
		if !isCheckedOut(top) {
			return fmt.Errorf("submodule %s is not checked out, and may hold specs; %s", top, submoduleHelp)
		}
		if err := RequireSubmodules(ctx, top); err != nil {
			return err
		}
	}
	return nil
}
