package csvfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"unicode/utf16"

	"gatec/compiler/value"
)

func fileOf(content string, options Options) File {
	return InFS(fstest.MapFS{"t.csv": {Data: []byte(content)}}, "t.csv", options)
}

func textColumns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// readAll spells each row as its cells between bars, with ∅ for null.
func readAll(file File, columns []Column) (rows []string, err error) {
	reader, err := Open(file, columns)
	if err != nil {
		return nil, err
	}
	for reader.Next() {
		var cells []string
		for _, cell := range reader.Row() {
			if cell.Null {
				cell.Text = "∅"
			}
			cells = append(cells, cell.Text)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows, errors.Join(reader.Err(), reader.Close())
}

func wantRows(t *testing.T, file File, columns []Column, want ...string) {
	t.Helper()
	if got, err := readAll(file, columns); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func wantError(t *testing.T, file File, columns []Column, want string) {
	t.Helper()
	if _, err := readAll(file, columns); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v; want %s", err, want)
	}
}

func utf16LE(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestSavedFormsReadAlike(t *testing.T) {
	const clean = "id,name,note\n1,Café,\n2,\"a,b;c\",x\n"
	for name, test := range map[string]struct {
		content string
		options Options
	}{
		"clean":             {content: clean},
		"no last break":     {content: strings.TrimSpace(clean)},
		"BOM":               {content: "\ufeff" + clean},
		"UTF-16":            {content: utf16LE("\ufeff" + clean)},
		"UTF-16 by option":  {utf16LE(clean), Options{Encoding: "utf-16le"}},
		"Windows-1252":      {strings.ReplaceAll(clean, "é", "\xe9"), Options{Encoding: "latin1"}},
		"CRLF":              {content: strings.ReplaceAll(clean, "\n", "\r\n")},
		"CR":                {content: strings.ReplaceAll(clean, "\n", "\r")},
		"semicolons":        {content: "id;name;note\n1;Café;\n2;\"a,b;c\";x\n"},
		"tabs":              {content: "id\tname\tnote\n1\tCafé\t\n2\ta,b;c\tx\n"},
		"bars":              {content: "id|name|note\n1|Café|\n2|a,b;c|x\n"},
		"sep line":          {content: "sep=^\r\nid^name^note\n1^Café^\n2^a,b;c^x\n"},
		"wide delimiter":    {"id¦name¦note\n1¦Café¦£\n2¦a,b;c¦x\n", Options{Delimiter: "¦"}},
		"titles":            {content: "\"Stores, 2024\",,\n\"5 inch\nname,id only\" list\n,,\n\n" + strings.ReplaceAll(clean, "name,", "NAME,")},
		"empty rows":        {content: "\nid,name,note\n\n1,Café,\n,,\n  \n\"\",\"\",\"\"\n2,\"a,b;c\",x\n\n"},
		"empty columns":     {content: "id,name,note,,\n1,Café,,,\n2,\"a,b;c\",x\n"},
		"closing commas":    {content: "id,name,note\n1,Café,,\n2,\"a,b;c\",x,\n"},
		"loose header":      {content: " ID ,\"Name\" ,note\n1,Café,\n2,\"a,b;c\",x\n"},
		"typed with spaces": {content: "id, \"name\", note\n1, Café, \n2, \"a,b;c\", x\n"},
		"joined":            {content: "id,name,note\n1,Café,\n\ufeffid,name,note\n2,\"a,b;c\",x\n"},
		"units":             {content: "id,name,note\n#,,(text)\n1,Café,\n2,\"a,b;c\",x\n"},
		"preamble":          {content: "Account:,12345,EUR\nFrom,2024-01-01,\n\n" + clean},
		"swapped":           {content: "name,Name,id\nCafé,,1\n\"a,b;c\",x,2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			wantRows(t, fileOf(test.content, test.options), textColumns("id", "name"), "1|Café", "2|a,b;c")
		})
	}
}

func TestStringsAndNulls(t *testing.T) {
	const content = "id,s\n1,\n2,\"\"\n3,NULL\n4,NA\n5,\"NA\"\n6, a \n7,\"x\r\n\"\"y\"\n8,5\" nail\n"
	wantRows(t, fileOf(content, Options{}), textColumns("s"), "∅", "", "NULL", "NA", "NA", " a ", "x\r\n\"y", `5" nail`)
	wantRows(t, fileOf(content, Options{NullMarker: "NA"}), textColumns("s"), "∅", "", "NULL", "∅", "NA", " a ", "x\r\n\"y", `5" nail`)
	wantRows(t, fileOf("id, s\n1,a\n2, b\n", Options{}), textColumns("s"), "a", " b")
	wantRows(t, fileOf("s\n\"\"\n\n \na;b\n", Options{}), textColumns("s"), "", " ", "a;b")
}

func TestErrors(t *testing.T) {
	for content, want := range map[string]string{
		"":                                           "t.csv:1: the file is empty",
		"Stores\n\nid;title\n1;a\n":                  `t.csv:3: the header has no column "name"; its columns are "id", "title"`,
		"Stores\na,b\n1,2\n":                         `t.csv:2: the header has no column "id", "name"`,
		"id,Name,NAME\n":                             `t.csv:1: column "name" could be field 2 or field 3`,
		"id,name,name\n":                             `from "name#2"`,
		"id,nmae\n1,a\n2,b\nid,name\n3,c\n":          "t.csv:2: this line looks like a row of data",
		"id,name\n1,a\nname,id\nb,2\n":               "t.csv:3: this row is a second header",
		"caf\xe9,x\nid,name\n":                       "t.csv:1: this row is not UTF-8",
		"id,name\n1,\"a\nb\"\n2\n":                   "t.csv:4: this row has 1 of the 2 fields",
		"id,name\r1,a\r2,a,b\r":                      "t.csv:3: this row has 3 fields, but the header on line 1 names 2",
		"id,name,note\n1,a,\n2,Inn, The,":            "t.csv:3: this row has 4 fields, but the first row has 3",
		"id,name\r\n1,\"a\r\n2,b\r\n":                "t.csv:2: the quote that opens field 2 is never closed",
		"id,name\n1,\"a\n2,\"b\"\n":                  "t.csv:2: text follows the closing quote of field 2",
		"id,name\n1,a\n2,caf\xe9\n":                  "t.csv:3: this row is not UTF-8 text; save the file as UTF-8, or name its encoding",
		"id,name,caf\xe9\n1,a,b\n":                   "t.csv:1: this row is not UTF-8",
		utf16LE("id,name\n1,a\n"):                    "t.csv:1: this row is not UTF-8",
		"id,name\n" + strings.Repeat(",", maxFields): "t.csv:2: this row has more than",
		"id,name\n1,\"" + strings.Repeat("x", maxRecordSize+2*chunkSize): "t.csv:2: this row is longer than 16 MiB",
	} {
		wantError(t, fileOf(content, Options{}), textColumns("id", "name"), want)
	}
	for options, want := range map[Options]string{
		{Delimiter: "||"}:  "one character",
		{DecimalMark: ";"}: "decimal mark",
		{Encoding: "x"}:    "unknown encoding",
	} {
		wantError(t, fileOf("id\n", options), textColumns("id"), want)
	}
}

func TestReadErrorIsNotTheEnd(t *testing.T) {
	file := File{Name: "t.csv", Open: func() (io.ReadCloser, error) {
		rows := strings.NewReader("id\n" + strings.Repeat("1\n", chunkSize))
		return io.NopCloser(io.MultiReader(rows, iotest.ErrReader(io.ErrUnexpectedEOF))), nil
	}}
	wantError(t, file, textColumns("id"), "t.csv: unexpected EOF")
}

func TestHeader(t *testing.T) {
	for _, content := range []string{
		"id,a b\n", "id; a b;\n1;x,y,z;\n", "Stores\nas of today\n\nid\ta b\n1\t\n", "Stores\nid,a b\n",
		"Account:,Example\nBalance:,5\nid,a b\n1,x\n", "Account,Example\nBalance,5\n\nid,a b\n1,x\n",
		"id,a b\nx,y\n\nz,w\n", "id,a b\nx,y\nx,y,z\nz,w\nz,w\n", "id,a b\n1,\"x\ny,z,w\nq,r,s\"\n",
	} {
		if got, err := Header(fileOf(content, Options{})); err != nil || !slices.Equal(got, []string{"id", "a b"}) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestHeaderTellsHeadingsApart(t *testing.T) {
	file := fileOf("Notes\n,note, note,n\n1,a,b,2\n", Options{})
	names, err := Header(file)
	if want := []string{"#1", "note#1", "note#2", "n"}; err != nil || !slices.Equal(names, want) {
		t.Fatalf("got %q, %v; want %q", names, err, want)
	}
	wantRows(t, file, textColumns(names...), "1|a|b|2")
}

func TestDataIsNoHeader(t *testing.T) {
	if _, err := Header(fileOf("7,Wales,2024-01-01\n8,Wales,\n", Options{})); err == nil {
		t.Error("a row of data was taken for the header")
	}
	if _, err := Header(fileOf("region,2023,2024\nWales,1,2\n", Options{})); err != nil {
		t.Error(err)
	}
}

func TestBytesOutsideTheDeclaredEncoding(t *testing.T) {
	file := fileOf("id\n\x82\xa0\n\x82\n", Options{Encoding: "shift_jis"})
	wantError(t, file, textColumns("id"), "t.csv:3: this row is not shift_jis text")
}

// The file is many chunks long, so every kind of token comes to lie across the end of one.
func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "¦", ",", `"`, "\n", " ", "long enough to matter"}
	for _, delimiter := range []rune{',', '¦'} {
		var content strings.Builder
		writer := csv.NewWriter(&content)
		writer.Comma = delimiter
		records, want := [][]string{{"a", "b"}}, []string(nil)
		for range 100_000 {
			record := []string{"x", "y"}
			for range random.IntN(5) {
				record[random.IntN(2)] += pieces[random.IntN(len(pieces))]
			}
			records, want = append(records, record), append(want, strings.Join(record, "|"))
		}
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		options := Options{Delimiter: string(delimiter)}
		if got, err := readAll(fileOf(content.String(), options), textColumns("a", "b")); err != nil || !slices.Equal(got, want) {
			t.Errorf("delimiter %q: the rows differ; error %v", delimiter, err)
		}
		crlf := strings.ReplaceAll(content.String(), "\n", "\r\n")
		wantError(t, fileOf(crlf+"ragged", options), textColumns("a", "b"), fmt.Sprintf("t.csv:%d:", strings.Count(crlf, "\n")+1))
	}
}

func FuzzReader(f *testing.F) {
	f.Add("a,b,c,d\n1,\"1,234.5\",31/01/2024 9:05 PM,1/2/2024\n")
	f.Add("x,1,2\na,b,c,d\n,€,(h),\nx,$1e-2,Wed Jan 31 21:05:00 2024,\nTotal,0.01\na,b,c,d\n")
	f.Add("sep=;\nT\na;b;c;d\r\n\"x\"\"\";(1.234,5);31 Jan 2024;20240131\n")
	layout, _ := value.ParseLayout("DD/MM/YYYY", value.Date)
	columns := []Column{{Name: "a"}, {Name: "b", Type: money}, {Name: "c", Type: timestamp}, {Name: "d", Type: date, Format: layout}}
	f.Fuzz(func(t *testing.T, content string) {
		_, _ = Header(fileOf(content, Options{}))
		_, _, err := readSource(fileOf(content, Options{}), columns, Policy{Totals: SkipTotals})
		if err != nil && !strings.HasPrefix(err.Error(), "t.csv:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	const rows = 100_000
	var content strings.Builder
	content.WriteString("id,product,country,name,amount,opened,modified,active\n")
	for i := range rows {
		fmt.Fprintf(&content, "%d,I%d,England,%032x,%d.%02d,2024-01-31,2026-01-01 10:00:00,true\n", i, i%20, i, i%9999, i%100)
	}
	file := fileOf(content.String(), Options{})
	columns := textColumns("id", "product", "country", "name", "amount", "opened", "modified", "active")
	columns[0].Type, columns[4].Type, columns[5].Type, columns[6].Type, columns[7].Type = integer, money, date, timestamp, boolean
	for b.Loop() {
		count := 0
		_, err := ReadSource(file, columns, Policy{}, func([]Cell, bool) error {
			count++
			return nil
		})
		if err != nil || count != rows {
			b.Fatal(count, err)
		}
	}
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}
