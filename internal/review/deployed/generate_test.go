package deployed_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The values of the sample rows, by column. They are also the constants of the random conditions.
var sampleValues = []struct {
	column string
	values []string
}{
	{"country", []string{"'England'", "'Wales'", "'Scotland'", "'France'"}},
	{"code", []string{"'a'", "'ab'", "'abc'", "'A'", "'b%'", "'b_'", "''", "'a '", "'it''s'"}},
	{"city", []string{"'york'", "'York'", "'leeds'"}},
	{"n", []string{"-3", "0", "1", "2", "7"}},
	{"amount", []string{"-0.01", "0", "1.5", "1.51", "7"}},
	{"due", []string{"'2023-12-31'", "'2024-01-01'", "'2024-01-02'"}},
	{"seen", []string{"'2023-12-31 23:59:59'", "'2024-01-01 00:00:00'", "'2024-01-01 12:00:00'", "'2024-01-02 00:00:00'"}},
	{"active", []string{"TRUE", "FALSE"}},
}

// The places of some columns in sampleValues.
const (
	lastText    = 2
	wholeNumber = 3
	amount      = 4
	day         = 5
	moment      = 6
	flagged     = 7
)

// generator writes conditions that one engine runs without an error.
type generator struct {
	*rand.Rand
	engine string
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) isMySQL() bool { return g.engine == "mysql" || g.engine == "mariadb" }

// spell chooses by engine.
func (g generator) spell(standard, mysql string) string {
	if g.isMySQL() {
		return mysql
	}
	return standard
}

func (g generator) condition(depth int) string {
	if depth == 0 {
		return g.test(0)
	}
	inner := func() string { return g.condition(g.IntN(depth)) }
	switch g.IntN(12) {
	case 0, 1:
		return inner() + " AND " + inner()
	case 2, 3:
		return inner() + " OR " + inner()
	case 4:
		return "(" + inner() + ") " + g.pick("AND", "OR", "=", "<>", g.spell("IS DISTINCT FROM", "XOR")) + " (" + inner() + ")"
	case 5:
		return "NOT (" + inner() + ")"
	case 6:
		return "NOT " + g.test(0)
	case 7:
		return "((" + inner() + ") IS " + g.pick("", "NOT ") + g.pick("TRUE", "FALSE", "NULL") + ")"
	case 8:
		return "CASE WHEN " + inner() + " THEN " + inner() + g.pick("", " ELSE "+inner()) + " END"
	case 9:
		return "COALESCE(" + inner() + ", " + g.pick("TRUE", "FALSE") + ")"
	}
	return g.test(depth)
}

func (g generator) constant(column int) string {
	text := g.pick(sampleValues[column].values...)
	switch chance := g.IntN(16); {
	case chance == 0:
		return "NULL"
	case chance == 1 && (column == wholeNumber || column == amount):
		return g.pick("1.505", "-0.5", "99999999999999999999", "-100000")
	case chance == 2 && column == wholeNumber:
		return "'" + text + "'"
	case chance == 3 && column == amount:
		return "CAST(" + g.pick(text, "'"+text+"'") + " AS DECIMAL(8, " + g.pick("1", "3") + "))"
	case chance < 6 && column == day && g.engine != "sqlite":
		return g.pick("DATE "+text, "CAST("+text+" AS DATE)", "TIMESTAMP "+g.pick(sampleValues[moment].values...))
	case chance < 6 && column == moment:
		return g.pick(sampleValues[day].values...)
	}
	return text
}

// operand is an expression of the column's type.
func (g generator) operand(column, depth int) string {
	name := sampleValues[column].column
	switch chance := g.IntN(14); {
	case chance == 0:
		return "COALESCE(" + name + ", " + g.pick(sampleValues[column].values...) + ")"
	case chance == 1:
		return "NULLIF(" + name + ", " + g.pick(sampleValues[column].values...) + ")"
	case chance == 2 && depth > 0:
		return "CASE WHEN " + g.condition(depth-1) + " THEN " + g.operand(column, depth-1) + g.pick("", " ELSE "+g.pick(sampleValues[column].values...)) + " END"
	case chance == 3:
		return "CASE n WHEN 1 THEN " + g.pick(sampleValues[column].values...) + " WHEN NULL THEN NULL ELSE " + name + " END"
	case chance == 4 && column <= lastText:
		return "CAST(" + name + " AS " + g.spell("text", g.pick("CHAR", "BINARY")) + ")"
	case chance == 4 && column == wholeNumber:
		return "CAST(n AS " + g.pick(g.spell("bigint", "SIGNED"), "DECIMAL(30, 2)") + ")"
	case chance == 4 && column == amount:
		return "CAST(amount AS " + g.pick("DECIMAL(12, 4)", "DECIMAL(12, 1)") + ")"
	case chance == 5 && column == lastText:
		return g.pick("LOWER", "UPPER") + "(city)"
	case chance == 5 && column == day:
		return "CAST(seen AS DATE)"
	}
	return name
}

func (g generator) test(depth int) string {
	column := g.IntN(len(sampleValues))
	subject, not := g.operand(column, depth), g.pick("", "NOT ")
	left, right := subject, g.constant(column)
	if g.IntN(3) == 0 {
		left, right = right, left
	}
	switch chance := g.IntN(12); {
	case chance == 0:
		return subject + " IS " + not + "NULL"
	case chance == 1:
		return "(" + left + g.spell(" IS "+not+"DISTINCT FROM ", " <=> ") + right + ")"
	case chance < 4:
		return fmt.Sprintf("%s %sIN (%s, %s)", subject, not, g.constant(column), g.constant(column))
	case chance < 7 && column <= lastText:
		pattern := g.pick("'a%'", "'ab%'", "'%'", "'a'", "'b!%' ESCAPE '!'", "'b!_%' ESCAPE '!'", "'Eng%'", "'y%'", "'%b'", "'a_'")
		return subject + " " + not + "LIKE " + pattern
	case chance < 6 && column != flagged:
		return fmt.Sprintf("%s %sBETWEEN %s AND %s", subject, not, g.constant(column), g.constant(column))
	case chance < 7 && column == flagged:
		return subject
	case chance == 7 && column == day && g.engine != "sqlite":
		return g.spell("EXTRACT(YEAR FROM due)", "YEAR(seen)") + " " + g.pick("=", "<", ">=", "<>") + " 2024"
	case column <= lastText:
		return left + g.pick(" = ", " <> ", " != ") + right
	}
	return left + g.pick(" = ", " <> ", " < ", " <= ", " > ", " >= ") + right
}

func (g generator) row() string {
	var cells []string
	for _, sample := range sampleValues {
		cells = append(cells, g.pick(append([]string{"NULL"}, sample.values...)...))
	}
	return strings.Join(cells, ", ")
}
