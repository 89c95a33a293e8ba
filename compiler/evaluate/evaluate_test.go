package evaluate_test

import (
	"testing"
	"time"

	"gatec/compiler"
	"gatec/compiler/evaluate"
	"gatec/compiler/value"
)

func TestColumn(t *testing.T) {
	for declaration, want := range map[string]string{
		`string = upper(left(s, 3))`:          `"AéB"`,
		`string = right(s, 99)`:               `"aéb_c"`,
		`string = right(s, 0)`:                `""`,
		`string = substring(s, 2, 2)`:         `"éb"`,
		`string = substring(s, 9, 2)`:         `""`,
		`string = concat(s, none)`:            `null`,
		`string = coalesce(none, trim(" x"))`: `"x"`,
		`int = length(s) % -3`:                `2`,
		`int = n / 2`:                         `"?"`,
		`int = n / 3 * 3`:                     `7`,
		`int = n / 0`:                         `null`,
		`int = n * 9223372036854775807`:       `"?"`,
		`int = bad + 1`:                       `"?"`,
		`decimal(4, 2) = abs(-n / 2)`:         `3.50`,
		`float = n / 2`:                       `3.5`,
		`date = today - 1 week`:               `"2024-02-23"`,
		`date = "9999-12-31" + 1 day`:         `"?"`,
		`timestamp = now - 90 minutes`:        `"2024-02-29 23:30:00"`,
		`bool = none == "x"`:                  `false`,
		`bool = lower(none) != "x"`:           `true`,
		`bool = n * 2 >= 14 and n < 8`:        `true`,
		`bool = n + 0 > 7`:                    `false`,
		`bool = s like "a_b\\_%"`:             `true`,
		`bool = s like "a\\_%"`:               `false`,
	} {
		project, findings := compiler.CompileText("case.gate", `connection db sqlite feed f { source db: s target db: t key n
			columns { n int s string none string? bad int x `+declaration+` } }`)
		if len(findings) > 0 {
			t.Fatalf("%s: %s", declaration, findings[0].Message)
		}
		row := evaluate.Row{
			Values: []value.Value{value.Of("7"), value.Of("aéb_c"), {}, {State: value.Misfit, Text: "secret"}},
			Now:    time.Date(2024, 2, 29, 20, 0, 0, 0, time.FixedZone("", -5*3600)),
		}
		column := project.Feeds[0].Column("x")
		if got := compiler.FormatValue(column.Type, row.Column(column)); got != want {
			t.Errorf("%s: got %s, want %s", declaration, got, want)
		}
	}
}
