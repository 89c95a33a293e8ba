package lang_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gatec/lang"
)

func parse(text string) *lang.File { return lang.Parse(&lang.Source{Path: "test.gate", Text: text}) }

func format(t *testing.T, text string) string {
	t.Helper()
	formatted, err := lang.Format(parse(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return formatted
}

func samples(t testing.TB) (texts []string) {
	archive, err := txtar.ParseFile("testdata/format.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		texts = append(texts, string(file.Data))
	}
	return texts
}

func TestFormat(t *testing.T) {
	for pair := range slices.Chunk(samples(t), 2) {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			text, want := strings.ReplaceAll(pair[0], "\n", lineEnd), strings.ReplaceAll(pair[1], "\n", lineEnd)
			if got := format(t, text); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

func TestFormatRefusesSyntaxErrors(t *testing.T) {
	if text, err := lang.Format(parse("set S = [")); err == nil {
		t.Errorf("got %q", text)
	}
}

// checkFormat requires that formatting keeps every word and comment, and has nothing left to do.
func checkFormat(t *testing.T, text string) {
	t.Helper()
	words := func(text string) string {
		var out strings.Builder
		for _, token := range lang.Tokens(text) {
			out.WriteString(strings.TrimSpace(token.Text) + "\n")
		}
		return strings.ReplaceAll(out.String(), "-\n", "-")
	}
	once := format(t, text)
	if words(once) != words(text) {
		t.Fatalf("tokens differ between\n%s\nand\n%s", text, once)
	}
	if twice := format(t, once); twice != once {
		t.Fatalf("formatting\n%s\ngives\n%s\nand then\n%s", text, once, twice)
	}
}

func TestFormatKeepsTokensAndComments(t *testing.T) {
	gaps := []string{" ", " ", " ", " ", "\t", "\n", "\n\n\n", " # note \n", "\n# own line\n", "\n\n#\n\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range samples(t) {
		for range 200 {
			var text strings.Builder
			for _, token := range lang.Tokens(sample) {
				if token.Kind != lang.CommentToken {
					text.WriteString(gaps[random.IntN(len(gaps))] + token.Text)
				}
			}
			checkFormat(t, text.String())
		}
	}
}
