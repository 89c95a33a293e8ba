package lint

import (
	"fmt"
	"strings"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/lang"
)

// addToHalf makes a half match more rows: by a longer list where it has one for the column, and else by a new clause.
func (p *pass) addToHalf(h *half, when compiler.Predicate) finding.Fix {
	text := compiler.Format(when)
	edits := lengthenList(h, when)
	if clause := "when " + text; edits == nil && h.Range == p.feed.Range {
		edits = lang.AddInside(h.Range, h.keyword+" { "+clause+" }")
	} else if edits == nil {
		edits = lang.AddInside(h.Range, clause)
	}
	return finding.Fix{Title: fmt.Sprintf("Add %s to the %s half", shorten(text), h.keyword), Edits: edits}
}

func lengthenList(h *half, when compiler.Predicate) []finding.Edit {
	added, ok := when.(*compiler.In)
	if !ok {
		return nil
	}
	for _, c := range h.Clauses {
		// A clause's reason may not be true of the new values, and a set may have other users.
		if in, ok := c.When.(*compiler.In); ok && in.Column == added.Column && c.Because == "" && strings.HasSuffix(in.Text(), "]") {
			constants := make([]string, len(added.Values))
			for i, literal := range added.Values {
				constants[i] = compiler.Spell(in.Column.Type, literal.Text)
			}
			return lang.AddItems(in.Range, constants)
		}
	}
	return nil
}
