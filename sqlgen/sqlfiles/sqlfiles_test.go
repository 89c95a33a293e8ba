package sqlfiles

import (
	"testing"

	"gatec/compiler"
)

func TestFolderNamesStayInside(t *testing.T) {
	for name, want := range map[string]string{"orders": "orders", "a.b é": "a.b é", "..": "%2E.", `a/b\c`: "a%2Fb%5Cc", "a%2Fb": "a%252Fb"} {
		if got := folderName(&compiler.Feed{Name: name}); got != want {
			t.Errorf("the folder of %q is %q, not %q", name, got, want)
		}
	}
}
