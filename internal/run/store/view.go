package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gatec/compiler"
	"gatec/internal/run/connector"
	"gatec/sqlgen"
	"gatec/sqlgen/dialect"
)

// viewColumns gives those that the view shows and should keep, in its order, and those that it lacks.
func (t *Target) viewColumns(found Existing) (kept, added []string) {
	view, places := found.Tables[sqlgen.ViewRole], map[string]int{}
	for _, name := range t.SQL.ViewColumns() {
		column, has := view.Find(name)
		if has && !found.isNull(column) {
			kept, places[name] = append(kept, name), slices.Index(view.Columns, column)
		} else {
			added = append(added, name)
		}
	}
	slices.SortFunc(kept, func(a, b string) int { return places[a] - places[b] })
	return kept, added
}

func (found Existing) isNull(column compiler.CatalogColumn) bool {
	view := found.Tables[sqlgen.ViewRole]
	return slices.ContainsFunc(found.Nulls, func(name string) bool {
		null, _ := view.Find(name)
		return null == column
	})
}

// others lists a table's columns that have none of the names.
func others(table compiler.Catalog, names []string) []compiler.CatalogColumn {
	named := map[compiler.CatalogColumn]bool{}
	for _, name := range names {
		column, _ := table.Find(name)
		named[column] = true
	}
	return slices.DeleteFunc(slices.Clone(table.Columns), func(column compiler.CatalogColumn) bool { return named[column] })
}

// fitView returns the step that gives the view the columns.
func (t *Target) fitView(ctx context.Context, found Existing, columns []string, meanwhile ...sqlgen.Step) (sqlgen.Step, error) {
	view, err := t.surveyView(ctx, found, t.SQL.LiveView(columns, meanwhile...))
	return t.SQL.EnsureView(view), err
}

// surveyView reads what a view must keep of the one that is there.
func (t *Target) surveyView(ctx context.Context, found Existing, view dialect.LiveView) (_ dialect.LiveView, err error) {
	old := found.Tables[sqlgen.ViewRole]
	if !old.Exists() {
		return view, nil
	}
	view.Found.Leaving = others(old, view.Columns)
	survey := t.DB.Dialect().SurveyView(view)
	for answer, query := range map[*[]string]string{
		&view.Found.Definition: survey.Definition, &view.Found.Readers: survey.Readers, &view.Found.Attachments: survey.Attachments,
	} {
		if *answer, err = t.texts(ctx, query); err != nil {
			return view, err
		}
	}
	return view, nil
}

// texts reads the first cell of each row. An empty query has no rows.
func (t *Target) texts(ctx context.Context, query string) (texts []string, err error) {
	if query == "" {
		return nil, nil
	}
	err = t.DB.Query(ctx, query)(func(row connector.Row) error {
		texts = append(texts, row[0].Text)
		return nil
	})
	return texts, err
}

// NarrowView takes the columns that have left the spec out of the view, whatever then becomes of the batch.
// It returns a notice if some of them had to stay as nulls.
func (t *Target) NarrowView(ctx context.Context, found *Existing) (notices []string, err error) {
	view, d := found.Tables[sqlgen.ViewRole], t.DB.Dialect()
	kept, _ := t.viewColumns(*found)
	if found.IsNew || len(kept)+len(found.Nulls) >= len(view.Columns) {
		return nil, nil
	}
	fit, err := t.fitView(ctx, *found, kept)
	if err != nil {
		return nil, err
	}
	if err := connector.RunPolitely(ctx, t.DB, sqlgen.Begin(d), fit, sqlgen.Commit(d)); err != nil {
		return nil, err
	}
	*found, err = t.Inspect(ctx)
	if err != nil || len(found.Nulls) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("other objects depend on %s, so these columns stay in it as nulls: %s",
		t.NameOf(t.SQL.View()), strings.Join(found.Nulls, ", "))}, nil
}
