package csvfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatec/compiler/value"
)

// readSource joins the first cells of the rows with spaces, and marks a short row with a star.
func readSource(file File, columns []Column, policy Policy) (rows string, summary Summary, err error) {
	var firsts []string
	summary, err = ReadSource(file, columns, policy, func(row []Cell, isShort bool) error {
		firsts = append(firsts, row[0].Text+map[bool]string{true: "*"}[isShort])
		return nil
	})
	return strings.Join(firsts, " "), summary, err
}

func TestTotalsAreSums(t *testing.T) {
	for _, test := range []struct {
		rows, want string
		skipped    int64
	}{
		{"Shell,5|Total,7|BP,9|Grand total,21", "Shell Total BP", 1},
		{"Shell,5|Total,7|BP,9|Total EMEA,21", "Shell Total BP", 1},
		{"a,1|b,2|Subtotal,3|c,4|Subtotal,4|EMEA total,7|d,5|Subtotal,5|Total,12", "a b c d", 5},
		{`a,"1,000.50"|b,-0.25|Summe:,"$1,000.25"`, "a b", 1},
		{`a,"1,5"|b,2|Total,2`, "a b Total", 0},
		{"a,0.1|b,0.2|Total,0.30000000000000004", "a b", 1},
		{"a,1.00|b,2.00|Total,3.01", "a b Total", 0},
		{"a,1|b,2|c,3", "a b c", 0},
		{"a,1|b,1|c,2|d,4|e,8", "a b c d e", 0},
		{"a,0|b,0|c,0", "a b c", 0},
		{"a,101|b,202|c,404|Jumla,707", "a b c", 1},
		{"a,101|b,202|c,404|d,707|e,1", "a b c d e", 0},
		{"a,5|b,9|,14", "a b", 1},
		{"Shell,5|Total Oil,5|All Saints,10|b,1", "Shell Total Oil All Saints b", 0},
		{"Wales,5|Wales Total,5|Grand Total,5", "Wales", 2},
		{"Total,0", "", 1},
	} {
		file := fileOf("name,n\n"+strings.ReplaceAll(test.rows, "|", "\n")+"\n", Options{})
		// The column of numbers is not declared, and counts all the same.
		got, summary, err := readSource(file, textColumns("name"), Policy{Totals: SkipTotals})
		if err != nil || got != test.want || summary.Skipped.Count() != test.skipped {
			t.Errorf("%s: got %q and %d skipped, %v", test.rows, got, summary.Skipped.Count(), err)
		}
		_, _, err = readSource(file, textColumns("name"), Policy{})
		if hasCause(err, UndeclaredTotals) != (test.skipped > 0) {
			t.Errorf("%s, with no option: %v", test.rows, err)
		}
	}
}

func TestRowNumbersAreNoSums(t *testing.T) {
	got, _, err := readSource(fileOf("id,name\n1,Shell\n2,BP\n3,Total\n", Options{}), textColumns("name"), Policy{})
	if err != nil || got != "Shell BP Total" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTotalsAtTheEndOfALongFile(t *testing.T) {
	const rows = 30_000
	var content strings.Builder
	content.WriteString("id,name,n\n")
	for i := range rows {
		fmt.Fprintf(&content, "%d,x,0.01\n", i)
	}
	file := fileOf(content.String()+",Jumla,300\n\n", Options{})
	got, summary, err := readSource(file, textColumns("id"), Policy{Totals: SkipTotals})
	if err != nil || len(strings.Fields(got)) != rows || summary.Skipped.FirstTotals != rows+2 {
		t.Errorf("got %d rows, %+v, %v", len(strings.Fields(got)), summary.Skipped, err)
	}
}

func TestSkippedAndShortRows(t *testing.T) {
	const content = "Weights\n\nid,kg,note\n,kg,\n1,\"1,5\",\n2,2.5\nid,kg,note\n3,\"2,5\",x\nTotal,4,\nThe end\n"
	columns := []Column{{Name: "id"}, {Name: "kg", Type: weight}}
	got, summary, err := readSource(fileOf(content, Options{}), columns, Policy{Totals: SkipTotals})
	want := Skipped{Titles: 1, Headers: 1, Units: 4, Totals: 1, FirstTotals: 9}
	if err != nil || got != "1 2* 3 The end*" || summary.Skipped != want {
		t.Errorf("got %q, %+v, %v", got, summary.Skipped, err)
	}
	// A size is no unit.
	got, _, err = readSource(fileOf("id,kg\nm,-\ns,1\n", Options{}), columns, Policy{})
	if err != nil || got != "m s" {
		t.Errorf("got %q, %v", got, err)
	}
}

// Each file is read with what the one before it left, through the text that a target stores.
func TestRemembersTheLastFile(t *testing.T) {
	monthFirst, _ := value.ParseLayout("MM/DD/YYYY", value.Date)
	type step struct {
		rows, want string
		options    Options
		format     *value.Layout
		allowsCut  bool
	}
	for name, test := range map[string]struct {
		of    value.Type
		steps []step
	}{
		"order of dates": {date, []step{
			{rows: "31/01/2024;\n", want: "2024-01-31"},
			{rows: "2024-05-06;\n", want: "2024-05-06"},
			{rows: "03/04/2024;\n", want: "2024-04-03"},
			{rows: "03/04/2024;\n01/31/2024;\n", want: `t.csv:3: "01/31/2024" in column "v" has the month first, but the feed's earlier`},
			{rows: "3/4/2024;\n", format: monthFirst, want: "2024-03-04"},
			{rows: "03/04/2024;\n", want: "2024-03-04"},
		}},
		"plain numbers": {weight, []step{
			{rows: "1.5;\n", want: "1.5"},
			{rows: "1.250;\n", want: "1.250"},
			{rows: "1.250;\n7,5;\n8,5;\n", want: "overrides what the target remembers"},
			{rows: "7,5;\n", options: Options{DecimalMark: ","}, want: "7.5"},
			{rows: "7.5;\n", want: "has a decimal point"},
		}},
		"currency": {money, []step{
			{rows: "£5;\n", want: "5"},
			{rows: "£5;\n$6;\n", want: "5 $6"},
			{rows: "$6;\n", want: "is not in £"},
		}},
		"ending": {integer, []step{
			{rows: "1;x", want: "1"},
			{rows: "1;x\n2", want: "t.csv:3: the file ends in the middle of a row"},
			{rows: "1;x\n", want: "1"},
			{rows: "1;x\n2;\"y\"", want: "t.csv:3: the file ends in mid-line"},
			{rows: "1;x\n2;y", allowsCut: true, want: "1 2"},
			{rows: "1;x", want: "1"},
		}},
	} {
		remembered := ""
		for i, s := range test.steps {
			last, err := ParseReading(remembered)
			if err != nil {
				t.Fatal(err)
			}
			columns := []Column{{Name: "v", Type: test.of, Format: s.format}}
			got, summary, err := readSource(fileOf("v;w\n"+s.rows, s.options), columns, Policy{Last: last, AllowsCut: s.allowsCut})
			if err == nil {
				remembered = summary.Reading.String()
			}
			if err == nil && got != s.want || err != nil && (len(s.want) < len("is not in") || !strings.Contains(err.Error(), s.want)) {
				t.Errorf("%s, file %d: got %q, %v; want %s", name, i+1, got, err, s.want)
			}
		}
	}
}

func TestRowsAboveTheHeaderNeedConsentOnce(t *testing.T) {
	file, columns := fileOf("name,m\na,1\n\nname,n\nb,2\n", Options{}), textColumns("name", "n")
	if _, _, err := readSource(file, columns, Policy{}); err == nil || !strings.Contains(err.Error(), "t.csv:2: this line looks") {
		t.Fatal(err)
	}
	_, summary, err := readSource(file, columns, Policy{AllowsCut: true})
	if err != nil || summary.Skipped.Count() != 2 {
		t.Fatal(summary, err)
	}
	if _, _, err := readSource(file, columns, Policy{Last: &summary.Reading}); err != nil {
		t.Error(err)
	}
}

func TestFileThatChangesWhileRead(t *testing.T) {
	const content = "id\n1\n2\n"
	for name, change := range map[string]func(path string) error{
		"grows":      func(path string) error { return os.WriteFile(path, []byte(content+"3\n"), 0o600) },
		"shrinks":    func(path string) error { return os.Truncate(path, 5) },
		"disappears": os.Remove,
		"keeps its size and time": func(path string) error {
			before, err := os.Stat(path)
			if err != nil {
				return err
			}
			return errors.Join(os.WriteFile(path, []byte("id\n1\n3\n"), 0o600), os.Chtimes(path, before.ModTime(), before.ModTime()))
		},
	} {
		path := filepath.Join(t.TempDir(), "t.csv")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := ReadSource(OnDisk(path, Options{}), textColumns("id"), Policy{}, func(row []Cell, _ bool) error {
			if row[0].Text == "1" {
				return change(path)
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), "changed while it was being read") {
			t.Errorf("a file that %s: got %v", name, err)
		}
	}
}

func TestRedactedErrorsHoldNoCell(t *testing.T) {
	columns := []Column{{Name: "id"}, {Name: "v", Type: date}, {Name: "n", Type: weight}}
	last := &Reading{Columns: map[string]ColumnReading{"n": {Currency: "£"}}}
	for _, content := range []string{
		"1971,secret,1971\n",
		"id,v,n\n1,03/04/1971,\n",
		"id,v,n\n1,13/04/1971,\n2,04/13/1971,\n",
		"id;v;n\n1;;1.971\n",
		"id,v,n\n1,,$971\n",
		"id,v,n\na,,1970\nb,,1\nsecret total,,1971\n",
	} {
		_, _, err := readSource(fileOf(content, Options{}), columns, Policy{Last: last})
		found, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%q: got %v", content, err)
		}
		holdsCell := func(text string) bool { return strings.Contains(text, "971") || strings.Contains(text, "secret") }
		if !holdsCell(found.Error()) || holdsCell(found.Redacted()) || !strings.HasPrefix(found.Redacted(), "t.csv:") {
			t.Errorf("got %q, redacted to %q", found.Error(), found.Redacted())
		}
	}
}
