package dbt

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// rendered is what Jinja makes of a template whose only markup is the escape for a brace.
func rendered(t *testing.T, template string) string {
	t.Helper()
	parts := strings.SplitAfter(template, "{{ '{' }}")
	for i, part := range parts {
		text, isEscaped := strings.CutSuffix(part, "{{ '{' }}")
		if regexp.MustCompile(`\{[{%#]`).MatchString(text) || isEscaped && strings.HasSuffix(text, "{") {
			t.Fatalf("%q has live markup", template)
		}
		if isEscaped {
			parts[i] = text + "{"
		}
	}
	return strings.Join(parts, "")
}

func TestTextStaysTextInJinjaAndYAML(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 1)), []rune("{{{}%#'\"\\:-&*! \n\t\x00\x7f\u0085\u2028\ufeffé😀")
	for range 2000 {
		text := make([]rune, random.IntN(8))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		var read map[string]string
		if err := yaml.Unmarshal([]byte("name: "+scalar(string(text))), &read); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := rendered(t, read["name"]); got != string(text) {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func TestIdentifiersStayApart(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a_b", "a b", "a.b", "a'b", "aéb"} {
		got := identifier(name)
		if seen[got] || !regexp.MustCompile(`^\w+$`).MatchString(got) {
			t.Errorf("%q becomes %q", name, got)
		}
		seen[got] = true
	}
}
