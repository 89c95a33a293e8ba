package csvfile

import (
	"slices"
	"strings"
)

// totalsLabels are what spreadsheets and reports write before a row of sums, in lower case.
var totalsLabels = []string{
	"total", "totals", "grand total", "subtotal", "sub-total", "sub total", "sum",
	"summe", "gesamt", "gesamtergebnis", "totaal", "totale", "totales", "total général", "total general", "合計", "合计",
}

// TotalsLabel returns the label of a row that looks like totals, and "" for any other row.
// Such a row has a word like "Total" in its first filled field, and then numbers and nothing else.
func (r *Reader) TotalsLabel() string {
	label, hasNumber := "", false
	for _, f := range r.in.fields {
		switch text := strings.TrimSpace(f.text); {
		case text == "" || text == r.file.Options.NullMarker:
		case label == "":
			if label = text; !isTotalsLabel(label) {
				return ""
			}
		case isFigure(text):
			hasNumber = true
		default:
			return ""
		}
	}
	if !hasNumber {
		return ""
	}
	return label
}

func isTotalsLabel(text string) bool {
	// Most rows start with a number, and are told apart by one byte.
	if text[0] <= '9' {
		return false
	}
	text = strings.TrimSuffix(text, ":")
	return slices.ContainsFunc(totalsLabels, func(label string) bool { return len(label) == len(text) && strings.EqualFold(label, text) })
}

func isFigure(text string) bool {
	text = strings.Trim(text, "$£€¥% ")
	return readNumber(text, '.') != "" || readNumber(text, ',') != ""
}
