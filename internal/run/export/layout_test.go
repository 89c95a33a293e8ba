package export_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"gatec/compiler"
	"gatec/compiler/value"
	"gatec/internal/run/export"
)

// written gives the file, or else the error, for rows whose cells stand between bars. ~ is null, and the first column is the key.
func written(t *testing.T, columns, layout string, rows ...string) string {
	t.Helper()
	project, findings := compiler.CompileText("test.gate", fmt.Sprintf(
		`connection db sqlite feed f { source db: s target db: file "f.txt" { %s } columns { %s } key %s }`, layout, columns, strings.Fields(columns)[0]))
	if len(findings) > 0 {
		t.Fatal(findings[0].Message)
	}
	var out strings.Builder
	feed := project.Feeds[0]
	_, err := export.Write(&out, export.Contents{
		Feed: feed, Batch: 7, Sequence: 5, Created: time.Date(2026, 3, 9, 8, 5, 1, 1000, time.UTC), Columns: feed.Columns,
		Rows: func(visit func([]value.Value) error) error {
			for _, row := range rows {
				var cells []value.Value
				for text := range strings.SplitSeq(row, "|") {
					if cells = append(cells, value.Of(text)); text == "~" {
						cells[len(cells)-1] = value.Value{}
					}
				}
				if err := visit(cells); err != nil {
					return err
				}
			}
			return nil
		},
	})
	if err != nil {
		return err.Error()
	}
	return out.String()
}

func TestLayouts(t *testing.T) {
	const money, text = "id int amount decimal(30, 2)?", "id int s string?"
	for _, c := range []struct {
		name, columns, layout string
		rows                  []string
		want                  string
	}{
		{"the default", "id int d decimal(5, 2) b bool at timestamp f float raw bytes", "", []string{"1|2.5|t|2026-01-02 03:04:05.5|1e+20|\x00\xff"},
			"id,d,b,at,f,raw\r\n1,2.50,true,2026-01-02 03:04:05.500000,1e+20,\\x00ff\r\n"},
		{"no rows", money, "trailer { count total amount }", nil, "id,amount\r\n0,0.00\r\n"},
		{"a null marker", text, `delimiter ";" null "NA" newline lf headings off`, []string{"1|~", "2|NA", "3|", "4|a;b", "5|a,b"}, "1;NA\n2;\"NA\"\n3;\"\"\n4;\"a;b\"\n5;a,b\n"},
		{"a delimiter that numbers hold", money, `delimiter "." newline lf record { field amount as "a.b" field id }`, []string{"1|-2"}, "\"a.b\".id\n\"-2.00\".1\n"},
		{"figures in the header", money, `newline lf header { batch sequence created } header { count total amount }`, []string{"1|0.1", "2|0.2", "3|~"},
			"7,5,2026-03-09 08:05:01\n3,0.30\nid,amount\n1,0.10\n2,0.20\n3,\n"},
		{"totals past 64 bits", money, `format fixed record { text "x" } trailer { total id width 21 total amount width 31 }`,
			append(slices.Repeat([]string{"999999999999999999|-0.01"}, 20), "-9223372036854775808|1234567890123456789012345678.01"),
			strings.Repeat("x\n", 21) + " 107766279631452241721234567890123456789012345677.81\n"},
		{"numbers", money, `format fixed record { field amount width 6 pad "0" implied text "/" field amount width 7 signed text "/" field amount width 4 left implied }`,
			[]string{"1|12.3", "2|-0.05", "3|0", "4|~"}, "001230/ +12.30/1230\n-00005/  -0.05/-5  \n000000/  +0.00/0   \n      /       /    \n"},
		{"dates and bools", "at timestamp b bool", `format fixed newline crlf record { field at format "DDMONYY HH:MI:SS" field b values ["Y", "N"] }`,
			[]string{"2026-11-02 03:04:05|0"}, "02Nov26 03:04:05N\r\n"},
		{"widths in bytes", text, `format fixed record { field s width 4 field s width 4 right pad "0" }`, []string{"1|-é"}, "-é 0-é\n"},
		{"too wide", text, "format fixed record { field s width 4 }", []string{"1|abcd", "2|abcé"}, "column s of the row with key id = 2: it takes 5 bytes, and the field has 4"},
		{"no room for the sign", money, "format fixed record { field amount width 3 implied }", []string{"1|-1"}, "column amount of the row with key id = 1: it takes 4 bytes, and the field has 3"},
		{"a line break", "s string", "format fixed record { field s width 9 }", []string{"a\nb"},
			`column s of the row with key s = "a\nb": it holds a line break or a control character, which would break a fixed-width record`},
		{"a total that is too wide", money, `format fixed record { field id width 1 } trailer { total id width 1 }`, []string{"5|0", "6|0"},
			"total id in the trailer: it takes 2 bytes, and the field has 1"},
	} {
		if got := written(t, c.columns, c.layout, c.rows...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

var awkward = []string{"", "NULL", "NA", `\N`, `\.`, "a\n\\.\nb", " ", " a ", "a,b", `"`, `""`, "a\r\nb", "\r", "d'or", `x\`, "é", "Z", "z", "\t", "sep=;"}

// awkwardProject has a file with a column of each type, and one with a single column.
func awkwardProject(t *testing.T, engine string) *project {
	p := newProject(t, engine, `
		feed wide { source src: wide  target db: file "out/wide.csv"  key id  include { when true }
		  columns { id int  s string?  d decimal(24, 6)?  m decimal(9, 2)?  b bool?  day date?  at timestamp?  f float? } }
		feed single { source src: single  target db: file "out/single.csv"  columns { s string }  key s  include { when true } }`)
	wide, single := "id,s,d,m,b,day,at,f\n9007199254740993,,,,,,,\n", "s\n"
	for i, s := range awkward {
		quoted := `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
		wide += fmt.Sprintf("%d,%s,123456789012345678.000001,-0.1,true,0001-01-01,2026-01-31 10:00:00.000600,0.1e-7\n", 10-i, quoted)
		single += quoted + "\n"
	}
	p.write("data/wide.csv", wide)
	p.write("data/single.csv", single)
	p.run(nil, "ok ok")
	return p
}

func TestFilesAreTheSameOnEveryEngineAndReadBack(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		p, again := awkwardProject(t, engine), awkwardProject(t, "sqlite")
		for _, name := range []string{"wide.csv", "single.csv"} {
			again.write("data/"+name, p.read("out/"+name))
			if got, want := p.read("out/"+name), again.read("out/"+name); got != want {
				t.Errorf("got\n%q\nand on SQLite\n%q", got, want)
			}
		}
		for i, result := range again.run(nil, "ok ok") {
			if want := int64(len(awkward) + 1 - i); result.Extracted != want || result.Unchanged != want {
				t.Errorf("read back, the file gives %+v", result.Batch)
			}
		}
		records, err := csv.NewReader(strings.NewReader(p.read("out/single.csv"))).ReadAll()
		if err != nil || !slices.IsSorted(slices.Concat(records[1:]...)) {
			t.Errorf("the keys are %q: %v", records, err)
		}
	})
}

func TestFilesLoadThroughCopy(t *testing.T) {
	t.Parallel()
	p := awkwardProject(t, "postgres")
	conn, err := pgconn.Connect(t.Context(), p.book["db"])
	must(t, err)
	defer conn.Close(t.Context())
	for table, columns := range map[string]string{"wide": "id, s, d, m, b, day, at, f", "single": "s"} {
		p.sql("CREATE TABLE back_" + table + " AS SELECT " + columns + " FROM " + table + " LIMIT 0")
		file, err := os.Open(p.path("out/" + table + ".csv"))
		must(t, err)
		defer file.Close()
		_, err = conn.CopyFrom(t.Context(), file, "COPY back_"+table+" FROM STDIN CSV HEADER")
		must(t, err)
		got, want := p.sql("SELECT * FROM back_"+table+" ORDER BY 1"), p.sql("SELECT "+columns+" FROM "+table+" ORDER BY 1")
		if len(got) < len(awkward) || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: got %v, want %v", table, got, want)
		}
	}
	if rows := p.sql("SELECT DISTINCT s FROM back_wide WHERE s IS NULL OR s IN ('', 'NULL', 'NA')"); len(rows) != 4 {
		t.Errorf("null and its lookalikes came back as %v", rows)
	}
}
