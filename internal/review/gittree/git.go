package gittree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// git runs commands in one repository.
type git struct {
	ctx context.Context
	dir string
	env []string
}

// gitIn finds the repository from a folder. A hook's variables describe the folder in which the hook started,
// and would make git take any other for the top of the work tree.
func gitIn(ctx context.Context, dir string) git {
	local := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"}
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(local, name)
	})
	// A replacement would put other files under a commit's name.
	return git{ctx, dir, append(env, "GIT_NO_REPLACE_OBJECTS=1", "GIT_FLUSH=1")}
}

// with adds a variable.
func (g git) with(name, value string) git {
	g.env = append(slices.Clone(g.env), name+"="+value)
	return g
}

func (g git) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(g.ctx, "git", args...)
	command.Dir, command.Env = g.dir, g.env
	return command
}

// output returns what a command printed, without the last line break.
func (g git) output(args ...string) (string, error) {
	output, err := g.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// locate returns git at the top of the work tree that holds a path. For a path in a submodule, that is the
// superproject if the working folder is there, because a ref then names one of its commits.
func locate(ctx context.Context, workingDir, path string) (git, error) {
	dir := path
	for !isFolder(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	g, err := topOf(gitIn(ctx, dir))
	if gitDir := os.Getenv("GIT_DIR"); gitDir != "" && (err != nil || os.Getenv("GIT_WORK_TREE") != "") {
		// The repository is kept apart from its files.
		workTree := absolute(workingDir, os.Getenv("GIT_WORK_TREE"))
		return topOf(gitIn(ctx, workTree).with("GIT_DIR", absolute(workingDir, gitDir)).with("GIT_WORK_TREE", workTree))
	}
	for outer := g; err == nil; {
		if _, isWithin := partsBelow(outer.dir, workingDir); isWithin {
			return outer, nil
		}
		super, _ := outer.output("rev-parse", "--show-superproject-working-tree")
		if super == "" {
			break
		}
		outer = gitIn(ctx, realPath(super))
	}
	return g, err
}

func topOf(g git) (git, error) {
	top, err := g.output("rev-parse", "--show-toplevel")
	g.dir = realPath(filepath.FromSlash(top))
	return g, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// treeOf returns the id of a ref's tree.
func (g git) treeOf(ref string) (string, error) {
	id, err := g.output("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	if err == nil {
		return id, g.refuseAmbiguous(ref)
	}
	if shallow, _ := g.output("rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("%q is not in this shallow clone; fetch it, as with "+
			"`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or set fetch-depth: 0 on actions/checkout", ref)
	}
	if _, err := g.output("rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+ref); err == nil {
		return "", fmt.Errorf("git has no branch, tag or commit %q; did you mean origin/%[1]s?", ref)
	}
	return "", fmt.Errorf("git has no branch, tag or commit %q", ref)
}

// refuseAmbiguous stops a tag named origin/main, which git prefers to the branch, from standing in for it.
func (g git) refuseAmbiguous(ref string) error {
	if end := strings.IndexAny(ref, "~^:"); end >= 0 {
		ref = ref[:end]
	}
	meanings := []string{"refs/" + ref, "refs/tags/" + ref, "refs/heads/" + ref, "refs/remotes/" + ref}
	listed, err := g.output(append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, meanings...)...)
	var names, ids []string
	for line := range strings.SplitSeq(listed, "\n") {
		name, id, _ := strings.Cut(line, " ")
		if slices.Contains(meanings, name) && !slices.Contains(ids, id) {
			names, ids = append(names, name), append(ids, id)
		}
	}
	if len(names) > 1 {
		return fmt.Errorf("%q is ambiguous; write %s", ref, strings.Join(names, " or "))
	}
	return err
}
