package reconcile_test

import (
	"context"
	"strings"
	"testing"

	"gatec/internal/ops/reconcile"
	"gatec/internal/run/connector"
	"gatec/internal/run/store"
)

// overheard is a session whose queries are written down, as a server's log would have them.
type overheard struct {
	connector.DB
	queries strings.Builder
}

func (o *overheard) Query(ctx context.Context, query string) connector.Rows {
	o.queries.WriteString(query)
	return o.DB.Query(ctx, query)
}

func TestNoKeyOfAnExcludedRowIsSentToTheTarget(t *testing.T) {
	f := newFixture(t, "sqlite", "sqlite")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	f.compile(plainColumns + plainGates)
	f.exec("a", plainTable, "INSERT INTO src SELECT column1, 'in', 1, NULL, '2024-01-01' FROM (VALUES (77001), (77002), (88003))")
	f.run()
	// One row is now excluded, one shares its key with an excluded row, one always was, and the last has only changed.
	f.exec("a", "UPDATE src SET kind = 'out' WHERE id = 77001", "UPDATE src SET amount = 2",
		"INSERT INTO src VALUES (77002, 'out', 1, NULL, '2024-01-01'), (77004, 'out', 1, NULL, '2024-01-01')")
	f.wantDifferences("id = 77001: excluded", "id = 77002: changed amount", "id = 88003: changed amount")

	address, err := f.book.Resolve(f.feed.Source.Connection)
	must(err)
	source, err := connector.OpenSource(t.Context(), address, f.feed)
	must(err)
	defer source.DB.Close()
	target, err := store.OpenTarget(t.Context(), f.feed, f.book)
	must(err)
	session := &overheard{DB: target.DB}
	defer session.Close()
	target.DB = session
	_, err = reconcile.Compare(t.Context(), source, target, 10)
	must(err)
	if queries := session.queries.String(); strings.Contains(queries, "7700") || !strings.Contains(queries, "88003") {
		t.Errorf("the target was asked:\n%s", queries)
	}
}
