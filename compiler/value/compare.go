package value

import (
	"cmp"
	"strings"
)

// Compare orders two canonical texts of one type, which is not a float. Strings go by their bytes.
func (t Type) Compare(a, b string) int {
	switch {
	case !t.Kind.IsExactNumber():
		return strings.Compare(a, b)
	case a[0] == '-' && b[0] == '-':
		a, b = b[1:], a[1:]
	case a[0] == '-' || b[0] == '-':
		return strings.Compare(a, b)
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
