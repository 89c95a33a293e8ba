package dialect

import (
	"slices"
	"strings"
	"unicode"

	"gatec/compiler"
	"gatec/sqlgen/sql"
)

// LiveView is the view of a target's live rows.
type LiveView struct {
	Table, Base compiler.Table
	Columns     []string
	Where       sql.Cond
	// Meanwhile are statements that the view would be in the way of, and Changed the tables that they alter.
	Meanwhile []string
	Changed   []compiler.Table
	// Was is its name before a migration, and otherwise nil. Renamed are the old names of the columns that get new ones.
	Was     compiler.Table
	Renamed []string
	// Found is empty in a script.
	Found FoundView
}

// FoundView is what a run has read of a view, for an engine whose statements cannot look for themselves.
type FoundView struct {
	// Leaving are the columns that it has and should not.
	Leaving []compiler.CatalogColumn
	// The answers to the queries of a ViewSurvey.
	Definition, Readers, Attachments []string
}

// ViewSurvey has queries for one column of text each. An engine leaves empty those that it does not need.
type ViewSurvey struct {
	// Definition gives the statement that made the view.
	Definition string
	// Readers gives the text of each other view that may read it.
	Readers string
	// Attachments gives statements that restore what is lost when it is replaced.
	Attachments string
}

// The columns of a query of the catalog.
const (
	CatalogName sql.Name = "column_name"
	CatalogType sql.Name = "column_type"
)

// Views keeps the view of a target's live rows in step with the spec.
type Views interface {
	// EnsureView makes the view, or gives it just the wanted columns, and keeps all else that was said of it.
	// A column that is not wanted, but that another view needs, stays as a null.
	EnsureView(view LiveView) []string
	SurveyView(view LiveView) ViewSurvey
	// NullColumns is the part of Columns that stayed in that way.
	NullColumns(view compiler.Table) sql.Select
}

// Setup is what a script needs to change tables that it has not seen.
type Setup interface {
	// Columns is a query for the CatalogName and CatalogType of each column. A missing table has none.
	// The type is that of a Definition, as ListedType spells it, and the name is in lower case if the engine FoldsNames.
	Columns(table compiler.Table) sql.Select
	// IfMissing guards statements that make a table, where they would wait for its readers although it is there.
	IfMissing(table compiler.Table, statements []string) []string
	// Politely surrounds statements that may need a table to themselves, so that readers do not queue behind their wait.
	Politely(statements []string) []string
	// Refuse fails with a reason, unless that is null, and then undoes the transaction.
	Refuse(reason sql.Value) []string
}

func (standard) SurveyView(LiveView) ViewSurvey { return ViewSurvey{} }

func (standard) IfMissing(_ compiler.Table, statements []string) []string { return statements }

func (standard) Politely(statements []string) []string { return statements }

// rest is the view's query after its columns.
func (v LiveView) rest(d Dialect) string {
	return sql.Statementf(" FROM ? WHERE ?", TableName(d, v.Base), v.Where)
}

// query has a null for each leaving column that one of the readers may name.
func (v LiveView) query(d Dialect, null func(compiler.CatalogColumn) sql.Value) sql.Select {
	columns := each(v.Columns, func(name string) sql.Column { return sql.Column{Value: d.Quote(name).Value()} })
	for _, column := range v.Found.Leaving {
		spelled := strings.ToLower(strings.ReplaceAll(column.Name, `"`, `""`))
		mayRead := func(reader string) bool {
			return strings.Contains(strings.ToLower(reader), spelled) || strings.Contains(strings.ReplaceAll(reader, "(*)", ""), "*")
		}
		// A null in place of a renamed column would give its readers a wrong answer, where an error tells them.
		if slices.ContainsFunc(v.Found.Readers, mayRead) && !slices.Contains(v.Renamed, column.Name) {
			columns = append(columns, null(column).As(d.Quote(column.Name)))
		}
	}
	return sql.Select{Columns: columns, From: sql.Table(TableName(d, v.Base)), Where: v.Where}
}

func bareNull(compiler.CatalogColumn) sql.Value { return sql.Null }

func ownName(table compiler.Table) string { return table[len(table)-1] }

// catalogColumns selects a name and a type, the latter in lower case and without spaces.
func catalogColumns(name, kind string) []sql.Column {
	return []sql.Column{sql.Literal(name).As(CatalogName), sql.Valuef("lower(replace(?, ' ', ''))", sql.Word(kind)).As(CatalogType)}
}

func (v LiveView) old() compiler.Table {
	if v.Was == nil {
		return v.Table
	}
	return v.Was
}

// ListedType spells the type of a Definition as Columns does.
func ListedType(definition string) string {
	definition, _, _ = strings.Cut(definition, " COLLATE ")
	return strings.ToLower(strings.ReplaceAll(definition, " ", ""))
}

// ListedName spells a column's name, and some plain text after it, as Columns does.
func ListedName(d Dialect, name, suffix string) sql.Value {
	switch {
	case !d.Capabilities().FoldsNames:
		return d.Text(name + suffix)
	case strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }):
		// Engines differ on which other letters have a case.
		return sql.Call("lower", d.Text(name+suffix))
	default:
		return d.Text(strings.ToLower(name) + suffix)
	}
}

// HasColumn holds when the catalog has the column.
func HasColumn(d Dialect, table compiler.Table, column string) sql.Cond {
	q := d.Columns(table)
	return sql.Any(q.From, q.Where, sql.Equal(q.Columns[0].Value, ListedName(d, column, "")))
}
