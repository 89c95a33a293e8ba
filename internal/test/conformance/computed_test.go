package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gatec/compiler"
	"gatec/compiler/evaluate"
	"gatec/compiler/value"
)

// computedCase has two private inputs, a and b. Each pair of their values is a row.
type computedCase struct {
	aType, bType string
	a, b         []string
	// columns are named c1, c2 and so on.
	columns []string
}

var computedCases = map[string]computedCase{
	"strings": {
		"string", "string", []string{"∅", "", " a B ", "Éé😀ßİ\tx", `'\%_`, "abcdef"}, []string{"∅", "", "é ", "abcdef", "ABCDEF"},
		[]string{
			"string? = left(a, 3)", "string? = right(a, 2)", "string? = right(a, 0)", "string? = left(a, 0)", "string? = right(a, 99)",
			"string? = substring(a, 2, 3)", "string? = substring(a, 7, 1)", `string? = concat(a, "\\-", b)`, "string? = upper(trim(a))",
			"string? = lower(coalesce(a, b))", "int? = length(a)", "bool = a == b", `bool = not (a like "a%")`, "bool = a is null",
			`string = "x"`, "string? = right(concat(c1, c2), 4)", `bool = c16 == "bcef" or c12`,
		},
	},
	"whole quotient": {
		"int", "int", []string{"∅", "0", "-7", "6", "9223372036854775807", "-9223372036854775808", "x"}, []string{"∅", "0", "2", "-3", "1"},
		[]string{"int? = a / b"},
	},
	"whole numbers": {
		"int", "int", []string{"∅", "0", "-7", "6", "9223372036854775806", "-9223372036854775807"}, []string{"∅", "0", "2", "-3", "1"},
		[]string{"int? = a + b", "int? = a % b", "int? = abs(a)", "int? = coalesce(a, b)", "int = -5", "int? = c1 - b"},
	},
	"decimals": {
		"decimal(8, 2)", "decimal(4, 1)", []string{"∅", "0.00", "-0.01", "1.10", "-12.50", "999999.99", "1.005"}, []string{"∅", "0.0", "2.0", "-0.5", "999.9"},
		[]string{"decimal(9, 3)? = a * b", "decimal(20, 4)? = a - b", "decimal(8, 2)? = a", "float? = a", "bool = a > b"},
	},
	"decimal quotient": {
		"decimal(8, 2)", "decimal(4, 1)", []string{"∅", "0.00", "-0.01", "1.10", "-12.50", "999999.99"}, []string{"∅", "0.0", "2.0", "-0.5", "3.0", "0.1"},
		[]string{"decimal(8, 3)? = a / b"},
	},
	"narrowing": {
		"decimal(8, 2)", "int", []string{"∅", "0.00", "-3.00", "1.10", "1000.00"}, []string{"∅", "1", "3"},
		[]string{"decimal(3, 0)? = a * b", "int? = a", "decimal(18, 0)? = b"},
	},
	"floats": {
		"float", "decimal(8, 2)", []string{"∅", "0", "0.1", "-2.5", "1e+300"}, []string{"∅", "0.00", "1.10", "20.00"},
		[]string{"float? = a * b", "float? = a + a", "float? = b / 3"},
	},
	"times": {
		"date", "timestamp", []string{"∅", "0001-01-01", "2024-02-28", "9999-12-31", "2024-02-30"},
		[]string{"∅", "0001-01-01 00:30:00", "2024-03-31 00:30:00.000001", "9999-12-31 23:59:59.999999"},
		[]string{
			"date? = a + 2 days", "timestamp? = b - 1 hour", "bool = a >= today - 90 days", "bool = b < now", "bool = now == now",
			"date? = coalesce(a, a)",
		},
	},
}

func TestComputedColumns(t *testing.T) {
	cases := map[string]func(*rig){}
	for name, c := range computedCases {
		cases[name] = c.check
	}
	runCases(t, cases)
}

// check compares each row's values with those that Go works out.
func (c computedCase) check(r *rig) {
	columns := fmt.Sprintf("id int  a %s private  b %s private\n", c.aType, c.bType)
	for i, column := range c.columns {
		columns += fmt.Sprintf("c%d %s\n", i+1, column)
	}
	r.declare(project("", "columns { "+columns+" } key id include { when true }"))
	if !r.isHeldExactly() {
		r.t.Skip("the engine cannot compute this exactly")
	}
	a, b := r.feed.Private[0], r.feed.Private[1]
	r.fields = []field{{"id", r.feed.Key[0].Type}, {"a", a.Type}, {"b", b.Type}}
	if slices.ContainsFunc(c.a, func(text string) bool { return text != "∅" && a.Type.Read(text).State == value.Misfit }) {
		r.fields[1].typ = stringType
	}
	r.source.createTable(r.t, r.feed.Source.Table, r.fields)
	var rows, live, quarantined []string
	for i := range len(c.a) * len(c.b) {
		rows = append(rows, strings.Join([]string{fmt.Sprint(i), c.a[i/len(c.b)], c.b[i%len(c.b)]}, "|"))
		cells, hasFailed := evaluated(r.feed, parseRow(rows[i]))
		if hasFailed {
			quarantined = append(quarantined, withRules(cells, "expression"))
		} else {
			live = append(live, show(cells))
		}
	}
	r.has(rows...).runs().hasLive(live...).hasQuarantined(quarantined...).reconciles(int64(len(rows)))
}

// evaluated gives the outputs for an id and the private inputs. One that fails is null.
func evaluated(feed *compiler.Feed, inputs row) (outputs row, hasFailed bool) {
	model := evaluate.Row{Values: make([]value.Value, len(feed.Declared())), Now: time.Now()}
	for i, c := range append([]*compiler.Column{feed.Key[0]}, feed.Private...) {
		if inputs[i].State != value.Null {
			model.Values[c.Index] = c.Type.Read(inputs[i].Text)
		}
	}
	for _, c := range feed.Computed {
		model.Values[c.Index] = model.Column(c)
	}
	outputs = model.Values[:len(feed.Columns)]
	for i, cell := range outputs {
		if cell.State == value.Misfit {
			outputs[i], hasFailed = value.Value{}, true
		}
	}
	return outputs, hasFailed
}
