package main

import (
	"fmt"
	"strings"
)

type keyShape int

const (
	intKey keyShape = iota
	textKey
	compositeKey
)

// tableShape describes the table of orders that the load cases move.
// A tenth of its rows are excluded, and one in a thousand is trapped.
type tableShape struct {
	rows         int
	key          keyShape
	extraColumns int
	halfTrapped  bool
	incremental  bool
	// isView hides the table, and so its key, behind a view. With oneDatabase the target is a schema beside it.
	isView, oneDatabase bool
}

// orderColumn is a column's name, its types in a spec and in PostgreSQL, and its value in row number g.
type orderColumn struct{ name, gateType, sqlType, value string }

func (s tableShape) keyColumns() []orderColumn {
	switch s.key {
	case textKey:
		return []orderColumn{{"id", "string", "text", "md5('key' || g)"}}
	case compositeKey:
		return []orderColumn{{"region", "string", "text", "'region ' || g % 50"}, {"id", "int", "bigint", "g / 50"}}
	default:
		return []orderColumn{{"id", "int", "bigint", "g"}}
	}
}

// otherColumns may use the psql variable seed, and `later`, which is 1 in a changed row and else 0.
func (s tableShape) otherColumns() []orderColumn {
	trapped := "g % 1000 = 1"
	if s.halfTrapped {
		trapped = "g % 4 in (1, 2) and g % 10 <> 0 or g % 20 = 8"
	}
	columns := []orderColumn{
		{"product", "Product", "text", "case when " + trapped + " then 'NEW' when g % 10 = 0 then 'X' || g / 10 % 20 else 'I' || g / 7 % 20 end"},
		{"country", "string", "text", "(array['England', 'Scotland', 'Wales', 'France'])[1 + g % 4]"},
		{"name", "string", "text", "md5((g + :seed)::text)"},
		{"amount", "decimal(12, 2)", "numeric(12, 2)", "(g * 7919 + :seed) % 1000000 / 100.0 + later"},
		{"opened", "date", "date", "date '2020-01-01' + (g % 2000)::int"},
		{"modified", "timestamp", "timestamp", "timestamp '2026-01-01' + g * interval '1 second' + later * interval '60 days'"},
		{"active", "bool", "bool", "g % 3 > 0"},
	}
	for i := range s.extraColumns {
		kinds := []orderColumn{{"", "string", "text", "left(md5((g + %d)::text), 16)"}, {"", "int", "bigint", "g * %d"}}
		column := kinds[i%len(kinds)]
		column.name, column.value = fmt.Sprint("extra", i), fmt.Sprintf(column.value, i)
		columns = append(columns, column)
	}
	return columns
}

func (s tableShape) columns() []orderColumn { return append(s.keyColumns(), s.otherColumns()...) }

// list spells each column by a pattern that holds NAME, GATE_TYPE, SQL_TYPE or VALUE.
func list(columns []orderColumn, pattern, separator string) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = strings.NewReplacer("NAME", c.name, "GATE_TYPE", c.gateType, "SQL_TYPE", c.sqlType, "VALUE", c.value).Replace(pattern)
	}
	return strings.Join(items, separator)
}

func excludedProducts() []string { return numbered("X", valuesPerHalf) }

func includedProducts() []string { return numbered("I", valuesPerHalf) }

func (s tableShape) source() string {
	switch {
	case s.isView:
		return "orders_view"
	case s.oneDatabase:
		return "public.orders"
	default:
		return "orders"
	}
}

// spec takes its URLs from GATEC_CONN_SRC and GATEC_CONN_DWH.
func (s tableShape) spec(sourceEngine, targetEngine string) string {
	option := ""
	if s.incremental {
		option = "incremental"
	}
	return fmt.Sprintf(`connection src %[1]s
connection dwh %[2]s
domain Product string { %[3]s, %[4]s }
feed orders {
  source src: %[8]s
  target dwh: orders
  columns { %[5]s }
  key %[6]s
  modified modified %[7]s
  exclude { when product in [%[3]s] }
  include { when product in [%[4]s] }
  rule not_negative: amount >= 0 else quarantine
}
`, sourceEngine, targetEngine, quoted(excludedProducts(), `"`), quoted(includedProducts(), `"`),
		list(s.columns(), "NAME GATE_TYPE", "  "), list(s.keyColumns(), "NAME", ", "), option, s.source())
}

func (s tableShape) String() string {
	text := count(s.rows, "row") + [...]string{intKey: "", textKey: ", text key", compositeKey: ", composite key"}[s.key]
	if s.extraColumns > 0 {
		text += ", " + count(len(s.columns()), "column")
	}
	if s.halfTrapped {
		text += ", half trapped"
	}
	if s.isView {
		text += ", from a view"
	}
	if s.oneDatabase {
		text += ", in one database"
	}
	return text
}

// gatecRun runs the spec in the folder gate.
func gatecRun(w *workspace, sourceURL, targetURL string) command {
	run := w.in("gate", w.gatec, "run", "--format", "json")
	run.env = []string{"GATEC_CONN_SRC=" + sourceURL, "GATEC_CONN_DWH=" + targetURL}
	return run
}
