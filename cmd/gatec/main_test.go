package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gatec/internal/test/testdb"
)

func TestMain(m *testing.M) {
	testscript.Main(testdb.Wrap(m), map[string]func(){"gatec": main})
}

// TestScripts runs testdata/script. With GATEC_UPDATE=1, a failing cmp rewrites the script's expected file.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("GATEC_UPDATE") == "1",
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			root, err := filepath.Abs("../..")
			env.Vars = append(append(env.Vars, plainGit()...), "SCRIPTS="+filepath.Join(root, "scripts"))
			return err
		},
	})
}

// plainGit is an environment in which git can commit, and ignores the machine's settings.
func plainGit() []string {
	return []string{
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	}
}

// exits runs a program and requires an exit code, as in `exits 2 gatec lint missing`.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARGUMENT...]")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		var exit *exec.ExitError
		if !errors.As(err, &exit) {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		if cmd.Short == "" || !strings.Contains(cmd.Example, "gatec "+cmd.Name()) {
			t.Errorf("the help of %s lacks a summary or an example", cmd.Name())
		}
	}
}
