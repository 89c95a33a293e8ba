package lang_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"testing"

	"gatec/lang"
)

func TestEditorsKnowEveryKeyword(t *testing.T) {
	grammar, err := os.ReadFile("../editors/vscode/gate.tmLanguage.json")
	if err != nil || !json.Valid(grammar) {
		t.Fatalf("the TextMate grammar is not JSON: %v", err)
	}
	var check func(within ...string)
	check = func(within ...string) {
		for _, keyword := range lang.Keywords(within...) {
			if !regexp.MustCompile(`[(|]` + keyword + `[|)]`).Match(grammar) {
				t.Errorf("editors/vscode/gate.tmLanguage.json lacks %s", keyword)
			}
			check(append(slices.Clip(within), keyword)...)
		}
	}
	check()
}
