package csvfile

import (
	"slices"
	"strings"
	"unicode"
)

// totalsWords are what spreadsheets and reports write beside sums, in lower case. loneWords count only with
// no other word beside them, as they are also found in names.
const (
	totalsWords = " total totals subtotal subtotals grandtotal summe gesamt insgesamt gesamtergebnis gesamtsumme " +
		"zwischensumme ergebnis totaal subtotaal eindtotaal totale totali totales totaux totalt razem ogółem celkem " +
		"összesen yhteensä toplam σύνολο итого всего итог 合計 合计 小計 小计 総計 总计 합계 "
	loneWords = " sum sums all overall somme suma soma somma summa "
	modifiers = " grand sub general général générale geral "
)

// cutTotalsWords reports whether a label speaks of totals, and returns its other words.
func cutTotalsWords(label string) (others []string, found bool) {
	isIn := func(list string) func(string) bool {
		return func(word string) bool { return strings.Contains(list, " "+word+" ") }
	}
	all := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	all = slices.DeleteFunc(all, isIn(modifiers))
	if len(all) == 1 && isIn(loneWords)(all[0]) {
		return nil, true
	}
	found = slices.ContainsFunc(all, isIn(totalsWords))
	return slices.DeleteFunc(all, isIn(totalsWords)), found
}

// hasTotalsLabel looks for a word such as "Total" ahead of the row's numbers. Where those only repeat one row's,
// the label may name nothing but that row's group: "Wales total" is a subtotal, and "Total Oil" is a company.
func (s *sums) hasTotalsLabel(fields []field, terms int) bool {
	for place, cell := range s.cells {
		if cell.sort == number {
			break
		}
		if cell.sort != words {
			continue
		}
		others, found := cutTotalsWords(fields[place].text)
		isNew := func(word string) bool { return !strings.Contains(strings.ToLower(s.lastRecord), word) }
		if found && (terms > 1 || !slices.ContainsFunc(others, isNew)) {
			return true
		}
	}
	return false
}
