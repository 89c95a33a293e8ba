package sqlgen

import (
	"strings"
	"sync"

	sq "github.com/Masterminds/squirrel"
)

// form is a statement as squirrel builds it, cut at its placeholders. A project has thousands of statements and
// a dozen forms, so each is built once. Names and values never pass through squirrel, so a ? in one stays as it is.
type form []string

// hole stands for a clause's content. squirrel writes one line, and the mark after the ? ends a line of ours.
const hole = "?\r"

func newForm(statement sq.Sqlizer) form {
	text, _, err := statement.ToSql()
	if err != nil {
		panic("sqlgen built an incomplete statement: " + err.Error())
	}
	return strings.Split(strings.ReplaceAll(strings.TrimSuffix(text, "\r"), "\r ", "\n"), "?")
}

// clauses says which of the optional clauses a SELECT has.
type clauses struct{ distinct, from, where, groupBy, having, orderBy, limit bool }

var selectForms sync.Map

func (has clauses) form() form {
	if built, ok := selectForms.Load(has); ok {
		return built.(form)
	}
	builder := sq.Select(hole)
	if has.distinct {
		builder = builder.Distinct()
	}
	if has.from {
		builder = builder.From(hole)
	}
	if has.where {
		builder = builder.Where(hole)
	}
	if has.groupBy {
		builder = builder.GroupBy(hole)
	}
	if has.having {
		builder = builder.Having(hole)
	}
	if has.orderBy {
		builder = builder.OrderBy(hole)
	}
	if has.limit {
		builder = builder.Suffix("LIMIT " + hole)
	}
	built := newForm(builder)
	selectForms.Store(has, built)
	return built
}

func once(build func() sq.Sqlizer) func() form {
	return sync.OnceValue(func() form { return newForm(build()) })
}

func updating() sq.UpdateBuilder { return sq.Update(hole).Set("?", sq.Expr(hole)) }

var (
	updateForm      = once(func() sq.Sqlizer { return updating().Where(hole) })
	updateFromForm  = once(func() sq.Sqlizer { return updating().From(hole).Where(hole) })
	deleteAllForm   = once(func() sq.Sqlizer { return sq.Delete(hole) })
	deleteWhereForm = once(func() sq.Sqlizer { return sq.Delete(hole).Where(hole) })
)

// content fills one placeholder with its first text and any others, which a separator precedes.
type content struct {
	first     string
	separator string
	others    []string
	// depth is how far its further lines are indented.
	depth int
}

func flush(text string) content { return content{first: text} }

func hanging(text string) content { return content{first: text, depth: 1} }

func hangingList(items []string, separator string) content {
	return content{items[0], separator, items[1:], 1}
}

// frame is what stands around a statement, whose own lines it indents by depth.
type frame struct {
	before, after string
	depth         int
}

var (
	bare    = frame{}
	inBlock = frame{"(\n  ", "\n)", 1}
)

// fill copies each byte once, however it is indented.
func (f form) fill(around frame, contents ...content) string {
	size := len(around.before) + len(around.after)
	for i, c := range contents {
		depth := around.depth + c.depth
		size += indentedSize(f[i], around.depth) + indentedSize(c.first, depth) + len(c.others)*indentedSize(c.separator, depth)
		for _, other := range c.others {
			size += indentedSize(other, depth)
		}
	}
	var text strings.Builder
	text.Grow(size)
	text.WriteString(around.before)
	for i, c := range contents {
		depth := around.depth + c.depth
		writeIndented(&text, f[i], around.depth)
		writeIndented(&text, c.first, depth)
		for _, other := range c.others {
			writeIndented(&text, c.separator, depth)
			writeIndented(&text, other, depth)
		}
	}
	text.WriteString(around.after)
	return text.String()
}
