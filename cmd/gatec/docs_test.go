package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDocs replays each page that has a block marked `console tested`, from top to bottom in an empty folder.
// A block marked `LANGUAGE file=NAME` is saved under that name. In a tested block each line that starts with $
// is run by sh, and the lines after it are what it must print. GATEC_UPDATE=1 rewrites them.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, _ := os.ReadFile(page)
		if !strings.Contains(string(text), "```console tested\n") {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			replayed := replay(t, string(text))
			if os.Getenv("GATEC_UPDATE") == "1" {
				if err := os.WriteFile(page, []byte(replayed), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if withoutTimes(replayed) != withoutTimes(string(text)) {
				t.Errorf("the page should read:\n%s", replayed)
			}
		})
	}
}

// withoutTimes hides the times in tables, which follow the clock.
func withoutTimes(page string) string {
	return regexp.MustCompile(`  \d{4}-\d\d-\d\d \d\d:\d\d:\d\d  `).ReplaceAllString(page, "  TIME  ")
}

func replay(t *testing.T, page string) string {
	t.Helper()
	dir, opening := t.TempDir(), regexp.MustCompile("(?m)^(```+)(?:console tested|\\w+ file=(\\S+))\n")
	if strings.Contains(page, " specs/data/") {
		if err := os.CopyFS(filepath.Join(dir, "specs", "data"), os.DirFS("../../specs/data")); err != nil {
			t.Fatal(err)
		}
	}
	var replayed strings.Builder
	for {
		at := opening.FindStringSubmatchIndex(page)
		if at == nil {
			return replayed.String() + page
		}
		body, _, _ := strings.Cut(page[at[1]:], "\n"+page[at[2]:at[3]]+"\n")
		shown := body + "\n"
		if at[4] >= 0 {
			save(t, filepath.Join(dir, page[at[4]:at[5]]), shown)
		} else {
			shown = transcript(dir, shown)
		}
		replayed.WriteString(page[:at[1]] + shown)
		page = page[at[1]+len(body)+1:]
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func transcript(dir, block string) (shown string) {
	for line := range strings.Lines(block) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			shell := exec.Command("sh", "-c", command)
			shell.Dir, shell.Env = dir, append(os.Environ(), plainGit()...)
			output, _ := shell.CombinedOutput() // A failure shows in what it prints.
			shown += line + string(output)
		}
	}
	return shown
}
