package compiler_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatec/compiler"
	"gatec/lang"
)

// fragmentHomes are the places where a fragment, which stands for the @, may belong.
var fragmentHomes = []string{
	"@", "feed f {\n@}", "include f {\n@}", "feed f { columns {\n@} }", "feed f { test \"t\" {\n@} }",
	"feed f { source c: t {\n@} }", "feed f { target c: file \"f\" {\n@} }",
}

// A ```gate block that declares a connection and a feed is a whole project, and has to compile.
// Any other is a fragment, and has to parse in one of fragmentHomes. An example of an error goes in a ```text block.
func TestExamplesInTheDocs(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	readme, _ := filepath.Glob("../README.md")
	fence, declares := regexp.MustCompile("(?ms)^ *```gate\n(.*?)^ *```"), regexp.MustCompile(`(?m)^\s*(connection|feed) `)
	count := 0
	for _, page := range append(pages, readme...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range fence.FindAllStringSubmatch(string(text), -1) {
			count++
			example, declared := block[1], strings.Join(declares.FindAllString(block[1], -1), "")
			if strings.Contains(declared, "connection") && strings.Contains(declared, "feed") {
				if _, findings := compiler.CompileText("example.gate", example); len(findings) > 0 {
					t.Errorf("%s:\n%s%s", page, example, summary(findings))
				}
			} else if !slices.ContainsFunc(fragmentHomes, func(home string) bool {
				return len(lang.Parse(&lang.Source{Text: strings.Replace(home, "@", example, 1)}).Errors) == 0
			}) {
				t.Errorf("%s: this does not parse:\n%s", page, example)
			}
		}
	}
	if count == 0 {
		t.Error("the docs have no examples")
	}
}
