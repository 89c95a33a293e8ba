package finding_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gatec/compiler/finding"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryCodeIsDescribed(t *testing.T) {
	manual := read(t, "../../docs/lint.md")
	paths, _ := filepath.Glob("*.go")
	declared := 0
	for _, path := range paths {
		for _, match := range regexp.MustCompile(`\bCode += "([a-z-]+)"`).FindAllStringSubmatch(read(t, path), -1) {
			declared++
			code := match[1]
			kind := finding.Code(code).Kind()
			if kind.Severity == "" || !strings.HasSuffix(kind.Summary, ".") || !strings.HasSuffix(kind.Help, ".") {
				t.Errorf("%s needs a severity, a summary and help in finding.Kinds", code)
			}
			if !regexp.MustCompile("(?m)^\\|[^|]*`" + code + "`").MatchString(manual) {
				t.Errorf("%s has no row in docs/lint.md", code)
			}
		}
	}
	if declared != len(finding.Kinds) {
		t.Errorf("%d codes are declared, and finding.Kinds has %d rows", declared, len(finding.Kinds))
	}
}
