package lsp_test

import (
	"strings"
	"testing"
)

const salesFile = `feed invoices {
  source crm: invoices
  lookup store: geo.stores on store_id == store.id
  target crm: out
  columns {
    id      int
    country Country from store.country
    sku     string private
    family  string = upper(left(sku, 3))
    amount  int
  }
  key id
  allow "unused" because "soon"
}
feed lines {
  source crm: lines
  target crm: lines
  columns { id int }
  key id
  follows invoices on id
}
`

func TestInputsAreUnderstood(t *testing.T) {
	e := startInvoices(t)
	e.change("invoices.gate", salesFile)
	for at, want := range map[string]string{
		"from st|ore.country": "store: lookup in geo.stores",
		"== st|ore.id":        "store: lookup in geo.stores",
		"left(s|ku":           "sku: string private",
		"fam|ily":             "family: string = upper(left(sku, 3))",
		"follows inv|oices":   "invoices: feed",
		"on i|d\n":            "id: int",
		`allow "un|used"`:     "unused: A declaration or a waiver does nothing. Use it or remove it.",
	} {
		var hover struct{ Contents struct{ Value string } }
		e.call("textDocument/hover", e.at("invoices.gate", at), &hover)
		if hover.Contents.Value != want {
			t.Errorf("hover at %s: got %q, want %q", at, hover.Contents.Value, want)
		}
	}
	for at, line := range map[string]int{"from st|ore.country": 3, "left(s|ku": 8, "follows inv|oices": 1} {
		var places []struct{ Range span }
		e.call("textDocument/definition", e.at("invoices.gate", at), &places)
		if len(places) != 1 || places[0].Range.Start.Line+1 != line {
			t.Errorf("definition of %s: got %v, want line %d", at, places, line)
		}
	}
	for at, want := range map[string]string{
		"from st|ore.country": "store",
		"string pri|vate":     "private from format was",
		"follows inv|oices":   "invoices lines",
		"left(s|ku":           "concat hash today now id country family amount sku",
		"key i|d\n  allow":    "id country family amount",
	} {
		var list struct{ Items []struct{ Label string } }
		e.call("textDocument/completion", e.at("invoices.gate", at), &list)
		var labels []string
		for _, item := range list.Items {
			labels = append(labels, item.Label)
		}
		if got := strings.Join(labels, " "); !strings.HasSuffix(got, want) {
			t.Errorf("completion at %s: got %q, want %q", at, got, want)
		}
	}
}
