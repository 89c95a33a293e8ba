package sqlgen

import (
	"strings"

	sq "github.com/Masterminds/squirrel"
)

// Step is a few statements with one purpose.
type Step struct {
	// Purpose stands above the statements as a comment, and may have several lines.
	Purpose    string
	Statements []string
	// OnlyIf, if not empty, is a condition without which the statements do nothing: see Needed.
	OnlyIf string
}

func step(purpose string, statements ...string) Step {
	return Step{Purpose: purpose, Statements: statements}
}

// Script lays out steps as the text of a file.
func Script(header string, steps ...Step) string {
	var text strings.Builder
	size := 2 * len(header)
	for _, s := range steps {
		size += 2 * len(s.Purpose)
		for _, statement := range s.Statements {
			size += len(statement) + len("\n;\n")
		}
	}
	text.Grow(size)
	writeComment := func(lines string) {
		for line := range strings.Lines(lines) {
			text.WriteString(strings.TrimRight(comment(line), " "))
			text.WriteByte('\n')
		}
	}
	writeComment(header)
	for _, s := range steps {
		if len(s.Statements) == 0 {
			continue
		}
		text.WriteByte('\n')
		writeComment(s.Purpose)
		for _, statement := range s.Statements {
			text.WriteString(statement)
			text.WriteString(";\n")
		}
	}
	return text.String()
}

// squirrel writes one line. A part that ends in clauseEnd makes the next clause start a new one.
// No placeholder format or argument is ever given to it, so a ? in a name or value stays as it is.
const clauseEnd = "\r"

func render(statement sq.Sqlizer) string {
	text, _, err := statement.ToSql()
	if err != nil {
		panic("sqlgen built an incomplete statement: " + err.Error())
	}
	return strings.ReplaceAll(strings.TrimSuffix(text, clauseEnd), clauseEnd+" ", "\n")
}

// query is a SELECT.
type query struct {
	distinct bool
	columns  []string
	from     string
	joins    []string
	where    []string
	groupBy  []string
	having   string
	orderBy  []string
	limit    int
}

func (q query) String() string {
	columns := commas(q.columns)
	if strings.Contains(columns, "\n") && strings.Contains(columns, " AS ") {
		columns = lines(q.columns)
	}
	if q.distinct {
		columns = "DISTINCT " + columns
	}
	builder := sq.Select(indent(columns) + clauseEnd)
	if q.from != "" {
		builder = builder.From(strings.Join(join([]string{q.from}, q.joins), "\n") + clauseEnd)
	}
	if where := allOf(q.where...); where != always {
		builder = builder.Where(indent(where) + clauseEnd)
	}
	if len(q.groupBy) > 0 {
		builder = builder.GroupBy(indent(commas(q.groupBy)) + clauseEnd)
	}
	if q.having != "" {
		builder = builder.Having(q.having + clauseEnd)
	}
	if len(q.orderBy) > 0 {
		builder = builder.OrderBy(indent(commas(q.orderBy)) + clauseEnd)
	}
	if q.limit > 0 {
		builder = builder.Limit(uint64(q.limit))
	}
	return render(builder)
}

// nested is the query in parentheses, on one line if it fits.
func (q query) nested() string {
	text := q.String()
	if len(text) <= lineWidth && !strings.Contains(text, "--") {
		return "(" + strings.ReplaceAll(strings.ReplaceAll(text, "\n  ", " "), "\n", " ") + ")"
	}
	return block(text)
}

// lookup is a subquery for one expression over one table. Most subqueries are such, and a builder would
// only make them slower to write.
type lookup struct {
	expression, from string
	where            []string
}

func (l lookup) nested() string {
	where := allOf(l.where...)
	switch {
	case where == always && isShort(l.expression, l.from):
		return "(SELECT " + l.expression + " FROM " + l.from + ")"
	case where == always:
		return block("SELECT " + indent(l.expression) + "\nFROM " + l.from)
	case isShort(l.expression, l.from, where):
		return "(SELECT " + l.expression + " FROM " + l.from + " WHERE " + where + ")"
	default:
		return block("SELECT " + indent(l.expression) + "\nFROM " + l.from + "\nWHERE " + indent(where))
	}
}

// anyRow is a subquery for use in EXISTS.
func anyRow(from string, where ...string) lookup { return lookup{"1", from, where} }

// scalar is the one value that an expression gives over a table.
func scalar(expression, from string, where ...string) string {
	return lookup{expression, from, where}.nested()
}

func leftJoin(table string, on ...string) string {
	return "LEFT JOIN " + table + " ON " + indent(allOf(on...))
}

func innerJoin(table string, on ...string) string {
	return "JOIN " + table + " ON " + indent(allOf(on...))
}

func insertInto(table string, columns []string, rows string) string {
	return "INSERT INTO " + table + " " + parens(commas(columns)) + "\n" + rows
}

// assignment gives a column, whose name is quoted, a value.
type assignment struct{ column, value string }

// aliased lists assignments as the columns of a SELECT.
func aliased(set []assignment) []string {
	return each(set, func(a assignment) string {
		if strings.HasSuffix(a.value, "."+a.column) && len(a.value) == len(a.column)+2 {
			return a.value
		}
		return a.value + " AS " + a.column
	})
}

func assigned(set []assignment) []string {
	return each(set, func(a assignment) string { return a.column })
}

// insertAssigned inserts one row for each row of q.
func insertAssigned(table string, set []assignment, q query) string {
	q.columns = aliased(set)
	return insertInto(table, assigned(set), q.String())
}

func update(table string, set []assignment, from string, where ...string) string {
	// squirrel would put all assignments on one line, so the rest follow as part of the first.
	rest := each(set[1:], func(a assignment) string { return a.column + " = " + a.value })
	builder := sq.Update(table+clauseEnd).Set(set[0].column, sq.Expr(indent(lines(append([]string{set[0].value}, rest...)))+clauseEnd))
	if from != "" {
		builder = builder.From(from + clauseEnd)
	}
	return render(builder.Where(indent(allOf(where...))))
}

func deleteFrom(table string, where ...string) string {
	if len(where) == 0 {
		return render(sq.Delete(table))
	}
	return render(sq.Delete(table + clauseEnd).Where(indent(allOf(where...))))
}
