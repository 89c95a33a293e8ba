package lang

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// Statements of each length end at each place near the edge of a window.
func TestAWindowChangesNoTree(t *testing.T) {
	windowed := 0
	for n := windowSize/2 - 140; n < windowSize/2+10; n++ {
		for _, text := range []string{
			"include f { " + strings.Repeat("when a == 1 ", n%64) + "when b" + strings.Repeat(" or b", n) + ` because "x" when c }`,
			"feed f { key id columns { a int private " + strings.Repeat("b int ", n) + "} key id }",
			fmt.Sprintf("feed f { key a%s } set S = [1]", strings.Repeat(", a", n)),
			strings.Repeat("connection a b ", n) + `"c"`,
		} {
			source := &Source{Text: text}
			if file := parseSound(source); file != nil {
				windowed++
				if !reflect.DeepEqual(file, parse(source, false)) {
					t.Fatalf("a window changes the tree of %s", text)
				}
			}
			if errors := Parse(source).Errors; len(errors) > 0 {
				t.Fatalf("%v in %s", errors[0], text)
			}
		}
	}
	if windowed < 300 || windowed == 600 {
		t.Errorf("%d of 600 texts fitted a window; both cases have to be tried", windowed)
	}
}
