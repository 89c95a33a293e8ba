package compiler_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"gatec/compiler"
)

func tree(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func TestRoots(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree(map[string]string{
		"p/project.gate": "", "p/sub/a.gate": "", "p/.git/b.gate": "", "p/.#c.gate": "", "p/notes.txt": "", "loose/a.gate": "", "loose/deep/b.gate": "", "empty/x.txt": "",
	})); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{".", "p", "p [p/project.gate p/sub/a.gate]"},
		{".", "p/sub/a.gate", "p [p/project.gate p/sub/a.gate]"},
		{"p/sub", ".", ".. [../project.gate ../sub/a.gate]"},
		{".", "loose/", "loose [loose/a.gate loose/deep/b.gate]"},
		{"loose", "a.gate", ". [a.gate]"},
		{".", "empty", "no .gate files under empty"},
		{".", "p/notes.txt", "p/notes.txt is not a .gate file"},
		{".", "missing", "cannot read missing"},
	} {
		t.Chdir(filepath.Join(dir, c[0]))
		root, paths, err := compiler.FindSpecs(compiler.Disk{}, c[1])
		got := filepath.ToSlash(fmt.Sprint(root, " ", paths))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s in %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
	if _, _, err := compiler.Load(filepath.Join(dir, "empty")); !errors.Is(err, compiler.ErrNoSpecs) {
		t.Errorf("got %v", err)
	}
}

func TestProjectOfSeveralFiles(t *testing.T) {
	const half = "\xef\xbb\xbfinclude f {\r\n  when code == \"NA\"\r\n}\r\n"
	files := map[string]string{
		"specs/project.gate": `connection db sqlite "a.db"  domain Code string from "../data/codes.csv" column "code"`,
		"specs/a/half.gate":  half,
		"specs/feed.gate":    "feed f { source db: s  target db: t  columns { id int  code Code }  key id }",
		"data/codes.csv":     "name;code\nNamibia;NA\nNowhere;\nBritain;GB\nWales;GB\n",
	}
	project, findings, err := compiler.LoadFS(tree(files), "specs/a")
	if err != nil || len(findings) > 0 {
		t.Fatal(err, summary(findings))
	}
	feed, domain := project.Feeds[0], project.Domains[0]
	if len(domain.Values) != 2 || !domain.Has("NA") || len(feed.Include.Clauses) != 1 || feed.Exclude.Range != feed.Range || feed.Source.Connection.Dir != "specs" {
		t.Errorf("got %+v and %+v", domain, feed)
	}

	// However the half is damaged, the feed is not judged without it.
	for _, damaged := range []string{"include f { when code == }", "include f when true", "includ f { when true }", "include ff { }", "include { when true }", "\xff", "include f { when true"} {
		files["specs/a/half.gate"] = damaged
		if project, findings, _ := compiler.LoadFS(tree(files), "specs"); len(findings) != 1 || !project.Feeds[0].Broken {
			t.Errorf("%s: broken is %t after\n%s", damaged, project.Feeds[0].Broken, summary(findings))
		}
	}
}
