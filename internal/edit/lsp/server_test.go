package lsp_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	projectFile = `connection crm postgres
domain Country string { "🏴", "England", "Wales", "Scotland" }
set Served = ["England", "Wales"]
`
	feedFile = `feed invoices {
  source crm: invoices
  target crm: copy
  columns {
    id      int
    country Country
    amount  decimal(12, 2)
  }
  key id
  exclude {
    when country in ["🏴", "Scotland"] because "taxed elsewhere"
    when amount < 0
  }
  rule positive: amount > 0 else flag
  rule small after positive: amount < 100 else flag
}
`
	halfFile = "include invoices {\r\n  when country in Served and amount >= 0\r\n}\r\n"
)

func startInvoices(t *testing.T) *editor {
	e := startEditor(t, map[string]string{"project.gate": projectFile, "invoices.gate": feedFile, "finance/half.gate": halfFile})
	for name := range e.texts {
		e.open(name)
		e.await(name)
	}
	return e
}

// fix applies the quick fix whose title holds some text.
func (e *editor) fix(name, piece, title string) {
	e.Helper()
	var actions []struct {
		Title string
		Edit  struct{ Changes map[string][]textEdit }
	}
	e.call("textDocument/codeAction", e.at(name, piece), &actions)
	for _, action := range actions {
		if strings.Contains(action.Title, title) {
			for uri, edits := range action.Edit.Changes {
				for i := len(edits) - 1; i >= 0; i-- {
					e.apply(e.name(uri), edits[i])
				}
			}
			return
		}
	}
	e.Fatalf("no fix %q among %v", title, actions)
}

func TestFindingsAndFixes(t *testing.T) {
	e := startInvoices(t)
	// A value that is added in one file is a gap in another, and either half can take it.
	for _, half := range []string{"include", "exclude"} {
		e.change("project.gate", strings.Replace(e.texts["project.gate"], ` }`, `, "new `+half+`" }`, 1))
		if gap := e.await("finance/half.gate", "gap")[0]; !strings.Contains(gap.Message, "new "+half) || e.text("finance/half.gate", gap.Range) != "include" {
			t.Errorf("got %+v", gap)
		}
		e.fix("project.gate", `"new| `+half, "to the "+half+" half")
		e.await("finance/half.gate")
	}

	e.change("invoices.gate", strings.Replace(e.texts["invoices.gate"], `"Scotland"`, `"Scotland", "Peru"`, 1))
	if unknown := e.await("invoices.gate", "unknown-value")[0]; e.text("invoices.gate", unknown.Range) != `"Peru"` {
		t.Errorf("got %+v", unknown)
	}
	e.fix("invoices.gate", `"Pe|ru"`, "to domain Country")
	e.await("invoices.gate")

	e.change("invoices.gate", strings.NewReplacer("amount < 0", "amount = 0", "key id", "key idd").Replace(e.texts["invoices.gate"]))
	e.await("invoices.gate", "undefined", "syntax")
	e.fix("invoices.gate", "amount |= 0", "==")
	e.await("invoices.gate", "undefined")

	// Closing a document without saving it brings back what is on the disk.
	e.change("finance/half.gate", halfFile)
	e.change("project.gate", projectFile)
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("invoices.gate")}})
	e.await("invoices.gate")
}

func TestChangesOnTheDisk(t *testing.T) {
	e := startEditor(t, map[string]string{
		"project.gate": strings.Replace(projectFile, `{ "🏴", "England", "Wales", "Scotland" }`, `from "c.csv" column "c"`, 1),
		"c.csv":        "c\n🏴\nEngland\nWales\nScotland\n", "invoices.gate": feedFile + halfFile,
	})
	e.open("invoices.gate")
	e.await("invoices.gate")
	for !e.watching {
		e.receive()
	}
	e.save("c.csv", e.texts["c.csv"]+"Peru\n")
	e.save("new.gate", "set S = [")
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{}})
	e.await("invoices.gate", "gap")
	e.await("new.gate", "syntax")
}

func TestCompletion(t *testing.T) {
	e := startInvoices(t)
	const values = `"🏴" "England" "Wales" "Scotland"`
	for _, c := range []struct{ old, typed, want string }{
		{"when amount < 0", "when |", "id country amount"},
		{"when amount < 0", "when id > 0 and cou|", "id country amount"},
		{"when amount < 0", "when country == |", values},
		{"when amount < 0", `when country not in ["🏴", "Wa|`, values},
		{"when amount < 0", `when country != "W|"`, values},
		{"when amount < 0", "when country in |", "Served"},
		{"when amount < 0", "wh|", "when owner deployed"},
		{"when amount < 0", "# when |", ""},
		{"id      int", "id      Cou|", "string int decimal bool date timestamp float bytes instant uuid json Country"},
		{"source crm: invoices", "source c|", "crm"},
		{"after positive:", "after pos|:", "positive small"},
		{"amount > 0 else", "exists(id in invoices.|) else", "id country amount"},
		{"amount < 100 else flag\n}\n", "amount < 100 else |", "flag quarantine fail"},
	} {
		e.change("invoices.gate", strings.Replace(feedFile, c.old, strings.Replace(c.typed, "|", "", 1)+" ", 1))
		var list struct {
			Items []struct {
				Label    string
				TextEdit textEdit
			}
		}
		context := c.typed
		if c.typed == "when |" || c.typed == "wh|" || c.typed == "when country in |" {
			context += " \n"
		}
		e.call("textDocument/completion", e.at("invoices.gate", context), &list)
		var labels []string
		for _, item := range list.Items {
			labels = append(labels, item.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.typed, got, c.want)
		} else if strings.HasSuffix(c.typed, `"Wa|`) && e.text("invoices.gate", list.Items[0].TextEdit.Range) != `"Wa` {
			t.Errorf("%s: got %+v", c.typed, list.Items[0])
		}
	}
}

func TestHover(t *testing.T) {
	e := startInvoices(t)
	const wales = "invoices: country == \"Wales\" is included where amount >= 0.00\ninvoices: country == \"Wales\" is excluded where amount < 0.00"
	for _, c := range [][3]string{
		{"invoices.gate", `"Scot|land"`, `invoices: country == "Scotland" is excluded, because "taxed elsewhere"`},
		{"project.gate", `"Wa|les", "Scotland"`, wales},
		{"project.gate", `"Wa|les"]`, wales},
		{"invoices.gate", "when am|ount", "amount: decimal(12, 2)"},
		{"invoices.gate", "country Cou|ntry", "Country: domain of string, 4 values"},
		{"invoices.gate", `"taxed| elsewhere"`, ""},
	} {
		var hover struct{ Contents struct{ Value string } }
		if e.call("textDocument/hover", e.at(c[0], c[1]), &hover); hover.Contents.Value != c[2] {
			t.Errorf("%s: got %q, want %q", c[1], hover.Contents.Value, c[2])
		}
	}
}

func TestDefinition(t *testing.T) {
	e := startInvoices(t)
	for _, c := range [][3]string{
		{"finance/half.gate", "include inv|oices", "invoices.gate:1 invoices"},
		{"finance/half.gate", "when |country", "invoices.gate:6 country"},
		{"finance/half.gate", "Served|", "project.gate:3 Served"},
		{"invoices.gate", "target c|rm", "project.gate:1 crm"},
		{"invoices.gate", "country Cou|ntry", "project.gate:2 Country"},
		{"invoices.gate", `"Scot|land"`, `project.gate:2 "Scotland"`},
		{"invoices.gate", "after pos|itive", "invoices.gate:14 positive"},
	} {
		var places []struct {
			URI   string
			Range span
		}
		if e.call("textDocument/definition", e.at(c[0], c[1]), &places); len(places) != 1 {
			t.Errorf("%s: got %v", c[1], places)
		} else if name := e.name(places[0].URI); fmt.Sprintf("%s:%d %s", name, places[0].Range.Start.Line+1, e.text(name, places[0].Range)) != c[2] {
			t.Errorf("%s: got %v, want %s", c[1], places, c[2])
		}
	}
}

func TestFormatting(t *testing.T) {
	e := startInvoices(t)
	params := object{"textDocument": object{"uri": e.uri("finance/half.gate")}, "options": object{"tabSize": 8, "insertSpaces": true}}
	var edits []textEdit
	e.change("finance/half.gate", strings.ReplaceAll(halfFile, " ", "   "))
	e.call("textDocument/formatting", params, &edits)
	if e.apply("finance/half.gate", edits[0]); e.texts["finance/half.gate"] != halfFile {
		t.Errorf("got %q", e.texts["finance/half.gate"])
	}
	e.change("finance/half.gate", "include   {")
	if e.call("textDocument/formatting", params, &edits); len(edits) > 0 {
		t.Errorf("got %v for a syntax error", edits)
	}
}

// An editor sends every unfinished form of a spec, and asks about any place in it.
func TestEveryPrefixOfASpec(t *testing.T) {
	e := startInvoices(t)
	for end := range feedFile {
		e.change("invoices.gate", feedFile[:end])
		params := e.at("invoices.gate", feedFile[:end]+"|")
		for _, method := range []string{"completion", "hover", "definition", "codeAction"} {
			var result any
			if e.call("textDocument/"+method, params, &result); strings.Contains(fmt.Sprint(result), "code:-32") {
				t.Fatalf("%s after %q: %v", method, feedFile[:end], result)
			}
		}
	}
}

func TestBadRequests(t *testing.T) {
	e := startInvoices(t)
	var failure struct{ Code int }
	if e.call("textDocument/rename", object{}, &failure); failure.Code != -32601 {
		t.Errorf("an unknown method gives %d", failure.Code)
	}
	if e.call("textDocument/hover", object{"position": "here"}, &failure); failure.Code != -32602 {
		t.Errorf("bad parameters give %d", failure.Code)
	}
	e.notify("$/cancelRequest", object{"id": 7})
	e.notify("textDocument/didChange", object{"textDocument": 1})
	for _, name := range []string{"invoices.gate", "closed.gate"} {
		var hover any
		if e.call("textDocument/hover", object{"textDocument": object{"uri": e.uri(name)}, "position": position{999, 999}}, &hover); hover != nil {
			t.Errorf("got %v past the end of %s", hover, name)
		}
	}
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:Untitled-1", "languageId": "gate", "version": 1, "text": "set S = ["}})
	e.await("untitled:Untitled-1", "syntax")
}
