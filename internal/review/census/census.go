// Package census counts a source's rows for `diff --live`. It reads no value.
package census

import (
	"context"
	"errors"
	"strconv"

	"gatec/compiler"
	"gatec/internal/review/diff"
	"gatec/internal/run/address"
	"gatec/internal/run/connector"
)

// Counter counts at the sources that a book gives. Its errors quote no cell, since reviewers read them.
func Counter(book address.Book) diff.Counter {
	return func(ctx context.Context, feed *compiler.Feed, predicates []compiler.Predicate) (int64, []int64, error) {
		counts, err := count(ctx, book, feed, predicates)
		if err != nil {
			return 0, nil, errors.New(connector.Redacted(err))
		}
		return counts[0], counts[1:], nil
	}
}

func count(ctx context.Context, book address.Book, feed *compiler.Feed, predicates []compiler.Predicate) (counts []int64, err error) {
	at, err := book.Resolve(feed.Source.Connection)
	if err != nil {
		return nil, err
	}
	source, err := connector.OpenSource(ctx, at, feed)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.DB.Close()) }()
	if err := source.Snapshot(ctx); err != nil {
		return nil, err
	}
	err = source.DB.Query(ctx, source.SQL.CountWhere(predicates))(func(row connector.Row) error {
		for _, cell := range row {
			n, err := strconv.ParseInt(cell.Text, 10, 64)
			if err != nil {
				return err
			}
			counts = append(counts, n)
		}
		return nil
	})
	return counts, err
}
