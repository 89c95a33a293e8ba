package dbt

import (
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/sqlgen"
	"gatec/sqlgen/sql"
)

// asText keeps Jinja from taking any of a text for an expression, a statement or a comment.
func asText(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		if text[i] == '{' && i+1 < len(text) && strings.IndexByte("{%#", text[i+1]) >= 0 {
			escaped.WriteString("{{ '{' }}")
		} else {
			escaped.WriteByte(text[i])
		}
	}
	return escaped.String()
}

func ref(model string) string { return "{{ ref('" + model + "') }}" }

// relations is a dialect in which a table's name is a call of ref or source, so that dbt knows what a model reads.
type relations struct {
	sqlgen.Queries
	project Project
	feed    *compiler.Feed
}

// callMark stands around such a call. No name, literal or comment in gatec's SQL holds a control character.
const callMark = "\x00"

func (r *relations) Qualify(table compiler.Table) compiler.Table {
	if strings.HasPrefix(table[0], callMark) {
		return table
	}
	return compiler.Table{callMark + r.call(table) + callMark}
}

func (r *relations) Quote(name string) sql.Name {
	if strings.HasPrefix(name, callMark) {
		return sql.Name(name)
	}
	return r.Queries.Quote(name)
}

func (r *relations) call(table compiler.Table) string {
	table = r.Queries.Qualify(table)
	for _, parent := range sqlgen.Parents(r.feed) {
		if slices.Equal(table, sqlgen.ViewTable(r.Queries, parent, sqlgen.ViewRole)) {
			return ref(modelName(parent, sqlgen.ViewRole))
		}
	}
	if maker := r.project.makerOf(table); maker != nil {
		return ref(modelName(maker, sqlgen.ViewRole))
	}
	return fmt.Sprintf("{{ source('%s', '%s') }}", sourceName(table), identifier(table[len(table)-1]))
}

// template makes a query text to Jinja, but for the calls.
func (*relations) template(query string) string {
	parts := strings.Split(query, callMark)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = asText(parts[i])
	}
	return strings.Join(parts, "")
}

func (p Project) makerOf(table compiler.Table) *compiler.Feed {
	return sqlgen.MakerOf(table, p.connection, p.d, p.feeds)
}

// sourceName has a prefix, so that it is none of the sources of a project that the models are added to.
func sourceName(table compiler.Table) string {
	if len(table) == 1 {
		return "gatec"
	}
	return "gatec_" + identifier(strings.Join(table[:len(table)-1], "."))
}
