package sqlgen

import (
	"slices"
	"strings"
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

func (q query) String() string { return q.within(bare) }

// block is the query in parentheses, on lines of its own.
func (q query) block() string { return q.within(inBlock) }

func (q query) within(around frame) string {
	where := conjunction(q.where)
	has := clauses{q.distinct, q.from != "", where.first != always, len(q.groupBy) > 0, q.having != "", len(q.orderBy) > 0, q.limit > 0}
	contents := append(make([]content, 0, 7), q.selection())
	if has.from {
		contents = append(contents, content{first: q.from, separator: "\n", others: q.joins})
	}
	if has.where {
		contents = append(contents, where)
	}
	if has.groupBy {
		contents = append(contents, hanging(commas(q.groupBy)))
	}
	if has.having {
		contents = append(contents, flush(q.having))
	}
	if has.orderBy {
		contents = append(contents, hanging(commas(q.orderBy)))
	}
	if has.limit {
		contents = append(contents, flush(number(q.limit)))
	}
	return has.form().fill(around, contents...)
}

// selection gives each column a line if some are computed and they do not all fit on one.
func (q query) selection() content {
	anyHas := func(part string) bool {
		return slices.ContainsFunc(q.columns, func(column string) bool { return strings.Contains(column, part) })
	}
	if (!fillOneLine(q.columns) || anyHas("\n")) && anyHas(" AS ") {
		return hangingList(q.columns, ",\n")
	}
	return hanging(commas(q.columns))
}

// conjunction is allOf, as the content of a WHERE.
func conjunction(terms []string) content {
	terms, separator := linked(fold(terms, always, never), andOperator)
	return hangingList(terms, separator)
}

// nested is the query in parentheses, on one line if it fits.
func (q query) nested() string {
	text := q.String()
	if len(text) <= lineWidth && !strings.Contains(text, "--") {
		return "(" + strings.ReplaceAll(strings.ReplaceAll(text, "\n  ", " "), "\n", " ") + ")"
	}
	return block(text)
}

// lookup is a subquery for one expression over one table.
type lookup struct {
	expression, from string
	where            []string
}

func (l lookup) nested() string {
	where := allOf(l.where...)
	switch {
	case where == always && isShort(l.expression, l.from):
		return "(SELECT " + l.expression + " FROM " + l.from + ")"
	case where != always && isShort(l.expression, l.from, where):
		return "(SELECT " + l.expression + " FROM " + l.from + " WHERE " + where + ")"
	default:
		return query{columns: []string{l.expression}, from: l.from, where: []string{where}}.block()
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
	return q.within(frame{before: insertInto(table, assigned(set), "")})
}

func update(table string, set []assignment, from string, where ...string) string {
	// squirrel would put all assignments on one line, so the rest follow as part of the first.
	rest := each(set[1:], func(a assignment) string { return a.column + " = " + a.value })
	column, values := flush(set[0].column), content{set[0].value, ",\n", rest, 1}
	if from == "" {
		return updateForm().fill(bare, flush(table), column, values, conjunction(where))
	}
	return updateFromForm().fill(bare, flush(table), column, values, flush(from), conjunction(where))
}

func deleteFrom(table string, where ...string) string {
	if len(where) == 0 {
		return deleteAllForm().fill(bare, flush(table))
	}
	return deleteWhereForm().fill(bare, flush(table), conjunction(where))
}
