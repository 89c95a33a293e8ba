package export_test

import (
	"strings"
	"testing"
)

func TestGroups(t *testing.T) {
	const columns, plain = "id int shop string? till int amount decimal(6, 2)?", "newline lf headings off "
	rows := []string{"4|~|1|~", "1|a|9|1.50", "3|a|9|-0.25", "2|a|10|7", "5|b|1|2"}
	for _, c := range []struct {
		name, layout string
		rows         []string
		want         string
	}{
		{"trailers", plain + `record { group field id } trailer { groups count total amount }
			group by shop { header { text "H" field shop } trailer { text "T" group count total amount total id } }`, rows,
			"H, 1,4 T,1,1,0.00,4 H,a 2,1 2,3 2,2 T,2,3,8.25,6 H,b 3,5 T,3,1,2.00,5 3,5,10.25"},
		{"figures in headers", plain + `header { groups } record { field id } group by shop, till { header { field till count total amount } }`, rows,
			"4 1,1,0.00 4 9,2,1.25 1 3 10,1,7.00 2 1,1,2.00 5"},
		{"no rows", plain + `group by shop { header { count } trailer { count } } trailer { groups }`, nil, "0"},
		{"nulls last", plain + `record { field id } group by shop { trailer { text "T" } }`, []string{"1|a|1|~", "2|~|1|~"}, "1 T 2 T"},
		{"a group that comes back", `group by shop { }`, []string{"1|a|1|~", "2|b|1|~", "3|a|1|~"},
			"column shop of the row with key id = 3: the pool gave this row out of order, which would split its group"},
		{"nulls on both sides", `group by shop { }`, []string{"1|~|1|~", "2|b|1|~", "3|~|1|~"},
			"column shop of the row with key id = 3: the pool gave this row out of order, which would split its group"},
		{"a total that is too wide", `format fixed record { field id width 1 } group by shop { trailer { total till width 1 } }`, rows,
			`total till in the trailer of the group with shop = "a": it takes 2 bytes, and the field has 1`},
	} {
		got := strings.Join(strings.Fields(written(t, columns, c.layout, c.rows...)), " ")
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFormulasInAFile(t *testing.T) {
	const columns = "id int s string n int"
	rows := []string{"1|-5|-5", `2|=A1&"x"|-1`, "3|@SUM(A1)|0"}
	for layout, want := range map[string]string{
		"formulas keep":   "id,s,n\r\n1,-5,-5\r\n2,\"=A1&\"\"x\"\"\",-1\r\n3,@SUM(A1),0\r\n",
		"formulas escape": "id,s,n\r\n1,-5,-5\r\n2,\"'=A1&\"\"x\"\"\",-1\r\n3,'@SUM(A1),0\r\n",
		"":                "column s of the row with key id = 2: a spreadsheet would run it",
		`record { field id text "=1" } headings off`:                            "1,=1\r\n2,=1\r\n3,=1\r\n",
		"record { field id } group by s { header { field s } }":                 "column s of the row with key id = 2: a spreadsheet would run it",
		"record { field id } group by s { header { field s } } formulas escape": "id\r\n-5\r\n1\r\n\"'=A1",
		"format fixed record { field s width 8 }":                               "-5      \n=A1&\"x\" \n@SUM(A1)\n",
	} {
		if got := written(t, columns, layout, rows...); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", layout, got, want)
		}
	}
}
