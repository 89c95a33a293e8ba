package compiler_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"gatec/compiler"
	"gatec/compiler/finding"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

const (
	// expectation starts the lines of a case that list its findings.
	expectation = "#! "
	// feedHead stands for the usual start of a feed, so that a case shows only its fault.
	feedHead = "HEAD"
	usual    = `connection db sqlite domain Country string { "England", "Wales" } feed f { source db: s target db: t ` +
		`columns { id int country Country name string? amount decimal(5, 2) ratio float paid bool day date at timestamp ` +
		`due date format "DD/MM/YYYY" blob bytes } key id`
)

func summary(findings []finding.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "%s%d «%s» %s: %s", expectation, f.Range.Position().Line, f.Range.Text(), f.Code, f.Message)
		if f.Help != "" {
			fmt.Fprintf(&out, " | %s", f.Help)
		}
		for _, related := range f.Related {
			fmt.Fprintf(&out, " | see %d «%s»", related.Range.Position().Line, related.Range.Text())
		}
		for _, fix := range f.Fixes {
			fmt.Fprintf(&out, " | fix «%s»", fix.Edits[0].Text)
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Each file in testdata/findings holds small specs, each followed by exactly the findings that it gives.
func TestFindings(t *testing.T) {
	paths, _ := filepath.Glob("testdata/findings/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, file := range archive.Files {
			spec, _, _ := strings.Cut(string(file.Data), expectation)
			project, findings := compiler.CompileText("case.gate", strings.Replace(spec, feedHead, usual, 1))
			got := spec + summary(findings)
			if !*update && (got != string(file.Data) || len(findings) == 0) {
				t.Errorf("%s: %s: got\n%s\nwant\n%s", path, file.Name, got, file.Data)
			}
			for _, f := range findings {
				for _, feed := range project.Feeds {
					if feed.Name == f.Feed && !feed.Broken && feed.Extent.Start <= f.Range.Start && f.Range.End <= feed.Extent.End {
						t.Errorf("%s: %s: feed %s has a finding but is not broken", path, file.Name, feed.Name)
					}
				}
			}
			archive.Files[i].Data = []byte(got)
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func FuzzCompile(f *testing.F) {
	paths, _ := filepath.Glob("testdata/findings/*.txtar")
	for _, path := range paths {
		archive, _ := txtar.ParseFile(path)
		for _, file := range archive.Files {
			spec, _, _ := strings.Cut(string(file.Data), expectation)
			f.Add(strings.Replace(spec, feedHead, usual, 1))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		project, findings, err := compiler.LoadFS(fstest.MapFS{"a.gate": {Data: []byte(text)}}, ".")
		if err != nil {
			t.Fatal(err)
		}
		summary(findings) // It reads every range.
		for _, feed := range project.Feeds {
			if feed.Broken && len(findings) == 0 {
				t.Fatalf("feed %s is broken without a finding", feed.Name)
			}
			if !feed.Broken && (len(feed.Key) == 0 || feed.Source.Connection == nil || feed.Target.Connection == nil) {
				t.Fatalf("feed %s is incomplete but not broken", feed.Name)
			}
		}
	})
}
