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
}

func step(purpose string, statements ...string) Step { return Step{purpose, statements} }

// Script lays out steps as the text of a file.
func Script(header string, steps ...Step) string {
	var text strings.Builder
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
		columns = "\n" + lines(q.columns)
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
	return strings.Replace(render(builder), "SELECT \n", "SELECT\n", 1)
}

// nested is the query in parentheses, on one line if it fits.
func (q query) nested() string {
	text := q.String()
	if len(text) <= lineWidth && !strings.Contains(text, "--") {
		return "(" + strings.ReplaceAll(strings.ReplaceAll(text, "\n  ", " "), "\n", " ") + ")"
	}
	return block(text)
}

// anyRow is a query for use in EXISTS.
func anyRow(from string, where ...string) query {
	return query{columns: []string{"1"}, from: from, where: where}
}

// scalar is the one value that an expression gives over a table.
func scalar(expression, from string, where ...string) string {
	return query{columns: []string{expression}, from: from, where: where}.nested()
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
	builder := sq.Update(table + clauseEnd)
	for i, a := range set {
		if i > 0 {
			a.column = clauseEnd + "   " + a.column
		}
		if i == len(set)-1 {
			a.value += clauseEnd
		}
		builder = builder.Set(a.column, sq.Expr(indent(a.value)))
	}
	if from != "" {
		builder = builder.From(from + clauseEnd)
	}
	return strings.ReplaceAll(render(builder.Where(indent(allOf(where...)))), ", \n", ",\n")
}

func deleteFrom(table string, where ...string) string {
	if len(where) == 0 {
		return render(sq.Delete(table))
	}
	return render(sq.Delete(table + clauseEnd).Where(indent(allOf(where...))))
}
