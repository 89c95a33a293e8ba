package decide

import (
	"errors"

	"gatec/compiler/prove"
)

var errTooComplex = errors.New("the feed is too complex to edit with a proof; edit it by hand")

// proof asks the many questions that one edit takes. Once one has no answer, err is set and the edit is void.
type proof struct {
	*prove.Space
	err error
}

func (p *proof) isFound(answer prove.Answer) bool {
	if answer == prove.Unknown {
		p.err = errTooComplex
	}
	return answer == prove.Found
}

func (p *proof) hasRow(rows *prove.Rows) bool { return p.isFound(p.Search(rows)) }

func (p *proof) differ(a, b *prove.Rows) bool { return p.isFound(p.Differ(a, b)) }
